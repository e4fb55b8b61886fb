"""Time this install beside another install of l2pg, in turns.

    python -m benchmarks.speed.release prepare|time OTHER_PYTHON WORK MIX16 SENTENCES10

Both need the `serve` extra. `prepare` fills the caches and makes a store for each. `time` needs an
idle machine, and after an interruption goes on from what `WORK` holds. A `ratio` is the other
install's median time over ours. Commands are timed whole; the library and the server are warm.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.data import classes, test_texts, write_csv
from benchmarks.harness import Install, Model, Worker, print_result, seconds
from l2pg.bench.data import load_folder
from l2pg.encoders import PRESETS
from l2pg.encoders.download import model_folder
from l2pg.learning.task import draw_rows
from l2pg.server import Limits

DOMAIN = "electronics"  # Both benchmarks have it, and its reviews are of about the median length.
SMALL, LARGE = 10, {"reviews": 300, "sentences": 2000}
LESSONS = (("sentences", 30, 3), ("reviews", 30, 1), ("reviews", 1400, 1))  # Rows, and repeats.
LINE = "It works well.\n"


@dataclass(frozen=True)
class Side:
    """One install, with its library and its server running. Each method gives seconds."""

    install: Install
    store: Path
    worker: Worker
    port: int

    def library(self, texts: list[str]) -> float:
        return self.worker.predict(Model("L2PG", str(self.store), {"domain": DOMAIN}), texts)[1]

    def http(self, texts: list[str]) -> float:
        size = Limits().texts
        parts = [texts[start : start + size] for start in range(0, len(texts), size)]
        return sum(seconds(partial(self._post, part)) for part in parts)

    def command(self, texts: list[str]) -> float:
        with TemporaryDirectory() as folder:
            source = write_csv(Path(folder, "in.csv"), texts)
            return self._predict(source, "-o", Path(folder, "out.csv"))

    def line(self) -> float:
        return self._predict("-", given=LINE)

    def first_answer(self) -> float:
        """With no store and an empty cache. Offline, so that no download can count."""
        with TemporaryDirectory() as folder:
            install = self.install.setting(L2PG_CACHE=folder, HF_HUB_OFFLINE=1)
            return install.run("predict", "-", given=LINE)[0]

    def learn(self, source: Path) -> float:
        with TemporaryDirectory() as folder:
            return self.install.run("learn", source, "--domain", DOMAIN, "--store", folder)[0]

    def _predict(self, *arguments: object, given: str = "") -> float:
        options = ("--store", self.store, "--domain", DOMAIN)
        return self.install.run("predict", *arguments, *options, given=given)[0]

    def _post(self, texts: list[str]) -> None:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            body = json.dumps({"texts": texts, "domain": DOMAIN})
            connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
            if "results" not in (answer := json.load(connection.getresponse())):
                raise RuntimeError(answer)


def cases(work: Path, data: dict[str, Path]) -> Iterator[tuple[str, int, Callable[[Side], float]]]:
    """Each case's name, its repeats, and how to time it."""
    yield "one line", 7, Side.line
    for kind, folder in data.items():
        texts = test_texts(folder, LARGE[kind])
        for count, repeats in ((SMALL, 3), (len(texts), 2)):
            for way in (Side.command, Side.library, Side.http):
                name = f"predict {count} {kind}: {way.__name__}"
                yield name, repeats, partial(way, texts=texts[:count])
    for kind, count, repeats in LESSONS:
        source = work / f"{kind}-{count}.csv"
        yield f"learn {count} {kind}", repeats, partial(Side.learn, source=source)
    yield "first answer", 1, Side.first_answer


def prepare(installs: dict[str, Install], work: Path, data: dict[str, Path]) -> None:
    model_folder(PRESETS["default"])
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    for kind, count, _ in LESSONS:
        train = load_folder(data[kind])[DOMAIN].train
        rows = train.take(draw_rows(train.labels, 0)[:count])
        write_csv(work / f"{kind}-{count}.csv", rows.texts, classes(rows))
    for name, install in installs.items():
        install.run("learn", work / "sentences-30.csv", "--domain", DOMAIN, "--store", work / name)


def time_all(installs: dict[str, Install], work: Path, data: dict[str, Path]) -> dict[str, Any]:
    saved = work / "times.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}
    with ExitStack() as stack:
        sides = {}
        for name, install in installs.items():
            port, _ = stack.enter_context(install.server(work / name))
            sides[name] = Side(install, work / name, stack.enter_context(install.worker()), port)
            sides[name].library([LINE])
            sides[name].http([LINE])
        for case, repeats, run in cases(work, data):
            if case in results:
                continue
            times: dict[str, list[float]] = {name: [] for name in sides}
            for repeat in range(repeats):
                for name in sorted(sides, reverse=bool(repeat % 2)):
                    times[name].append(run(sides[name]))
            results[case] = {"ratio": median(times["other"]) / median(times["this"]), **times}
            saved.write_text(json.dumps(results))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "time"])
    for name in ("other_python", "work", "mix16", "sentences10"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    installs = {"this": Install.this(), "other": Install.other(given.other_python, given.work)}
    data = {"reviews": given.mix16, "sentences": given.sentences10}
    if given.step == "prepare":
        prepare(installs, given.work / "installs", data)
    else:
        print_result(time_all(installs, given.work / "installs", data))


if __name__ == "__main__":
    main()
