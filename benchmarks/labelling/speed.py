"""How long the workbench keeps its user waiting. Run it on an idle machine.

The files hold 5,000 and 50,000 of the reviews in `themes5`, each made distinct by a number. Times
are seconds, from the start of the command or of a key's request, and for keys the median.
"""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks.data import write_csv
from benchmarks.harness import L2PG, Install, Run, arguments

KEYS = 15


def reviews(data: Path, folder: Path, rows: int) -> Path:
    """In an empty folder."""
    with (data / "themes5" / "fabsa.jsonl").open(encoding="utf-8") as lines:
        texts = [row["text"] for row in map(json.loads, lines) if row["split"] == "dev"][:5000]
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return write_csv(folder / "in.csv", [f"{texts[row % 5000]} {row}" for row in range(rows)])


@contextmanager
def workbench(file: Path) -> Iterator[httpx.Client]:
    command = [*L2PG, "label", file.name, "--domain", "new", "--store", "store"]
    with subprocess.Popen(
        command, cwd=file.parent, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().strip()
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.kill()


def until(client: httpx.Client, wanted: Callable[[Any], bool], pause: float) -> Any:
    while not wanted(state := client.get("themes").raise_for_status().json()):
        if state["fault"]:
            raise RuntimeError(state["fault"])
        time.sleep(pause)
    return state


def waits(data: Path, folder: Path, rows: int) -> dict[str, float]:
    file, start = reviews(data, folder, rows), time.perf_counter()
    keys, counts, labels = [], [], []
    with workbench(file) as client:
        until(client, lambda state: state["themes"], 0.2)  # As often as the page asks.
        appear, settled = (
            time.perf_counter() - start,
            partial(until, client, lambda s: not s["busy"]),
        )
        for turn in range(KEYS):
            opened, start = settled(0.01)["open"], time.perf_counter()
            place = {key: opened["question"][key] for key in ("key", "clause")}
            answer = place | {"theme": opened["name"], "answer": ("yes", "no")[turn % 2]}
            client.post("themes/answer", json=answer).raise_for_status()
            keys.append(time.perf_counter() - start)
            settled(0.01)
            counts.append(time.perf_counter() - start)
        review = client.get("state").json()["review"]
        for _ in range(5):  # While the model loads.
            start, answer = time.perf_counter(), {"key": review["key"], "label": "negative"}
            review = client.post("label", json=answer | {"was": None}).json()["review"]
            labels.append(time.perf_counter() - start)
    return {
        "themes appear": appear,
        "a yes or no": median(keys),
        "the counts after it": median(counts),
        "a label": median(labels),
    }


def beside_the_report(data: Path, folder: Path) -> dict[str, float]:
    file, install = reviews(data, folder, 5000), Install.this().setting(L2PG_STORE="")
    install.run("predict", "-", given="It warms the caches.")
    report = install.run("report", file, "-o", folder / "report.html")
    small, large = (waits(data, folder, rows) for rows in (5000, 50_000))
    return {
        "report, 5,000": report.seconds,
        **{f"{key}, 5,000": value for key, value in small.items()},
        **{f"{key}, 50,000": value for key, value in large.items()},
        "themes appear / report": small["themes appear"] / report.seconds,
        "counts, 50,000 / 5,000": large["the counts after it"] / small["the counts after it"],
    }


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    run.measure("waits", beside_the_report, run.data, run.work / "workbench")
