"""This l2pg beside the last release, in turns, on an idle machine.

    python -m benchmarks.speed.release DATA --release PYTHON

PYTHON has the release installed, with what `serve` needs. Each side has its own default store, with
a domain of 30 sentences. Commands are timed whole; the library and the server are warm. Texts are
seeded samples of Mix-16's reviews and Sentences-10's sentences. A `ratio` is the release's median
time over ours, and for themes the time with them over the time without.
"""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.data import classes, test_texts, write_csv
from benchmarks.harness import Install, Run, arguments, seconds
from benchmarks.peers.worker import Model, Worker, started
from benchmarks.speed.inputs import ASPECTS, DOMAIN, SETS, THEMES, lesson, post
from l2pg.bench.data import Rows

LINE = "It works well.\n"
PREDICTED = {"reviews": 200, "sentences": 1500}
REPORTED = {"reviews": 400, "sentences": 2500}
LESSONS = (("sentences", 30, 2), ("reviews", 30, 1), ("reviews", 1400, 1))  # Rows, and repeats.


@dataclass(frozen=True)
class Side:
    """One install, with its library and its server running. Each method gives seconds."""

    install: Install
    store: Path
    worker: Worker
    port: int

    def library(self, texts: list[str], domain: str = DOMAIN) -> float:
        return self.worker.seconds(Model("L2PG", str(self.store), {"domain": domain}), texts)

    def http(self, texts: list[str]) -> float:
        return seconds(partial(post, self.port, texts))

    def aspects(self, texts: list[str]) -> float:
        return self._on_file(texts, "out.csv", "predict", "--aspects", ASPECTS)

    def report(self, texts: list[str]) -> float:
        return self._on_file(texts, "out.html", "report")

    def line(self) -> float:
        options = ("--store", self.store, "--domain", DOMAIN)
        return self.install.run("predict", "-", *options, given=LINE).seconds

    def first_answer(self) -> float:
        """With no store and an empty cache. Offline, so that no download can count."""
        with TemporaryDirectory() as folder:
            install = self.install.setting(L2PG_CACHE=folder, HF_HUB_OFFLINE=1)
            return install.run("predict", "-", given=LINE).seconds

    def learn(self, rows: Rows) -> float:
        with TemporaryDirectory() as folder:
            return learn(self.install, rows, Path(folder, "store"))

    def _on_file(self, texts: list[str], name: str, *command: str) -> float:
        with TemporaryDirectory() as folder:
            source, output = write_csv(Path(folder, "in.csv"), texts), Path(folder, name)
            options = ("--store", self.store, "--domain", DOMAIN, "-o", output)
            return self.install.run(*command, source, *options).seconds


def learn(install: Install, rows: Rows, store: Path, domain: str = DOMAIN) -> float:
    source = write_csv(store.with_suffix(".csv"), rows.texts, classes(rows))
    return install.run("learn", source, "--domain", domain, "--store", store).seconds


def in_turns(ways: Mapping[str, Callable[[], float]], repeats: int) -> dict[str, Any]:
    """Each way's seconds, and the first's median over the second's."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    for repeat in range(repeats):
        for name in sorted(ways, reverse=bool(repeat % 2)):
            times[name].append(ways[name]())
    first, second = map(median, times.values())
    return {"ratio": first / second, **times}


def cases(data: Path, scale: float) -> Iterator[tuple[str, int, Callable[[Side], float]]]:
    """Each case's name, its repeats, and how to time it."""
    yield "One line, with a warm cache", 5, Side.line
    yield "The first answer, with an empty cache", 1, Side.first_answer
    for kind, folder in SETS.items():
        every = test_texts(data / folder)
        texts, more = (every[: round(scale * counts[kind])] for counts in (PREDICTED, REPORTED))
        amount = f"{len(texts):,} {kind}"
        yield f"The library, {amount}", 2, partial(Side.library, texts=texts)
        yield f"HTTP, {amount}", 2, partial(Side.http, texts=texts)
        yield f"`predict --aspects`, {amount}", 1, partial(Side.aspects, texts=texts)
        yield f"`report`, {len(more):,} {kind}", 1, partial(Side.report, texts=more)
    for kind, count, repeats in LESSONS:
        rows = lesson(data / SETS[kind], max(round(scale * count), 30))
        yield f"`learn`, {len(rows.texts):,} {kind}", repeats, partial(Side.learn, rows=rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--release", default=os.environ.get("L2PG_RELEASE"), metavar="PYTHON")
    parser.add_argument("--scale", type=float, default=1, help="Of the numbers of rows.")
    run = Run(parser)
    if not run.given.release:
        sys.exit("Name the release's Python, with --release or in L2PG_RELEASE.")
    installs = {"release": Install.release(run.given.release, run.work), "this": Install.this()}
    first = lesson(run.data / SETS["sentences"], 30)

    @cache
    def side(name: str) -> Side:
        install, store = installs[name], Path(stack.enter_context(TemporaryDirectory()), "store")
        learn(install, first, store)
        port, _ = stack.enter_context(install.server(store))
        worker = stack.enter_context(started(install.python, install.environment))
        made = Side(install, store, worker, port)
        made.library([LINE])
        made.http([LINE])
        return made

    def compare(work: Callable[[Side], float], repeats: int) -> dict[str, Any]:
        return in_turns({name: partial(work, side(name)) for name in installs}, repeats)

    @cache
    def themed() -> Callable[[list[str]], float]:
        ours = side("this")
        learn(ours.install, first, ours.store, "themed")
        ours.install.run("themes", "--domain", "themed", "--names", THEMES, "--store", ours.store)
        return partial(ours.library, domain="themed")

    def with_themes(texts: list[str]) -> dict[str, Any]:
        ways = {"themes": partial(themed(), texts), "none": partial(side("this").library, texts)}
        return in_turns(ways, 2)

    with ExitStack() as stack:
        for name, repeats, work in cases(run.data, run.given.scale):
            run.measure(name, compare, work, repeats)
        for kind, folder in SETS.items():
            texts = test_texts(run.data / folder, round(run.given.scale * PREDICTED[kind]))
            run.measure(f"30 themes, {len(texts):,} {kind}", with_themes, texts)


if __name__ == "__main__":
    main()
