"""Time our settings, the peers and another install's default encoder in one run, and draw them.

    python -m benchmarks.speed.peers WORK MIX16_FOLDER SENTENCES10_FOLDER OUT_FOLDER
        STORES cascade.json OTHER_PYTHON [--peers-python PYTHON]

Run `peer_accuracy.py` and `cascade.py` first. This needs an idle machine. After an interruption
it goes on from `WORK/speeds.json`; delete that to time everything afresh.

All are warm and use every core. Each gets the test texts, or an even sample of them by length if
they would take it more than a few seconds. The second round takes other texts, in reverse turns.
"""

import argparse
import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Any

import numpy as np
from peer_accuracy import studied
from peer_frontier import DATA, OTHER, write_frontier

from benchmarks.data import stamped, test_texts
from benchmarks.harness import Install, Model, Worker

ROUNDS = 2
PILOT_SECONDS = 0.3


@dataclass(frozen=True)
class Entry:
    """`facts` has `data`, then `peer` or else `store` and `effort`, and `accuracy` if known."""

    facts: dict[str, Any]
    model: Model
    install: Install

    @property
    def key(self) -> str:
        return json.dumps([self.facts.get(name) for name in ("data", "peer", "store", "effort")])


def entries(given: argparse.Namespace) -> Iterator[Entry]:
    this, other = Install.this(), Install.other(given.other_python, given.work)
    for row in json.loads(given.cascade.read_text()):
        folder = given.stores / row["data"] / row["store"]
        model = Model("L2PG", str(folder), {"domain": row["domain"], "effort": row["effort"]})
        yield Entry({key: row[key] for key in ("data", "store", "effort", "accuracy")}, model, this)
    peers = replace(this, python=given.peers_python or this.python)
    for row in studied(given.work):
        facts = {key: value for key, value in row.items() if key in ("data", "peer", "accuracy")}
        yield Entry(facts, Model(*row["model"]), peers)
    for data in DATA:
        yield Entry({"data": data, "peer": OTHER}, Model("L2PG", "", {"starter": True}), other)


def even_sample(by_length: list[str], count: int, turn: int = 0) -> list[str]:
    count = min(max(count, 1), len(by_length))
    places = (np.arange(count) + (turn + 0.5) / ROUNDS) * len(by_length) / count
    return [by_length[i] for i in np.random.default_rng(0).permutation(places.astype(int))]


def speed(worker: Worker, model: Model, texts: list[str], every: list[str]) -> float:
    """Texts a second, as if these were as long on average as `every` text."""
    if model.kind == "Int8":  # OpenVINO compiles for each new shape, which a long job pays once.
        worker.predict(model, texts)
    return sum(map(len, texts)) / mean(map(len, every)) / worker.predict(model, texts)[1]


def pilot(worker: Worker, model: Model, texts: list[str]) -> float:
    """A rough speed. It also loads the stages that few rows reach."""
    count = 16
    while True:
        rough = speed(worker, model, even_sample(texts, count), texts)
        if count >= min(rough * PILOT_SECONDS, len(texts)):
            return rough
        count *= 3


def batchings(model: Model, data: str) -> list[Model]:
    """The fastest batches depend on the processor, so they are tried here."""
    sizes = (1, 2, 4, 8) if data == "mix16" else (8, 16, 32, 64)
    return [
        model._replace(settings={**model.settings, "batch_size": size, "by_tokens": by_tokens})
        for size, by_tokens in product(sizes, (False, True))
        if size > 1 or not by_tokens
    ]


def plan(worker: Worker, entry: Entry, texts: list[str], seconds: float) -> dict[str, Any]:
    model, rough = entry.model, pilot(worker, entry.model, texts)
    if model.kind == "Int8":
        trial = even_sample(texts, round(rough * seconds / 3))
        tried = [(speed(worker, m, trial, texts), m) for m in batchings(model, entry.facts["data"])]
        rough, model = max(tried, key=lambda pair: pair[0])
    return {"model": model, "texts": min(round(rough * seconds), len(texts)), "rounds": []}


def time_all(given: argparse.Namespace) -> list[dict[str, Any]]:
    saved, everyone = given.work / "speeds.json", list(entries(given))
    timings = json.loads(saved.read_text()) if saved.exists() else {}
    pools = {data: sorted(test_texts(getattr(given, data)), key=len) for data in DATA}
    with ExitStack() as stack:
        workers: dict[tuple[str, str], Worker] = {}
        for turn in range(ROUNDS):
            for entry in everyone[:: -1 if turn % 2 else 1]:
                if entry.key in timings and len(timings[entry.key]["rounds"]) > turn:
                    continue
                # A process for each library, so that no two share a pool of threads.
                if (home := (entry.install.python, entry.model.kind)) not in workers:
                    workers[home] = stack.enter_context(entry.install.worker())
                worker, texts = workers[home], pools[entry.facts["data"]]
                timing = timings.get(entry.key) or plan(worker, entry, texts, given.seconds)
                sample = even_sample(texts, timing["texts"], turn)
                timing["rounds"].append(speed(worker, Model(*timing["model"]), sample, texts))
                timings[entry.key] = timing
                saved.write_text(json.dumps(timings))
    return [result(entry, timings[entry.key]) for entry in everyone]


def result(entry: Entry, timing: dict[str, Any]) -> dict[str, Any]:
    settings = Model(*timing["model"]).settings
    return {
        **entry.facts,
        **{key: settings[key] for key in ("batch_size", "by_tokens") if "by_tokens" in settings},
        "texts_per_second": harmonic_mean(timing["rounds"]),
        "rounds": timing["rounds"],
        "texts_each_round": timing["texts"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("work", *DATA, "out", "stores", "cascade", "other_python"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peers-python", help="If the peers have an environment of their own.")
    parser.add_argument("--seconds", type=float, default=3, help="For each entry in each round.")
    given = parser.parse_args()
    rows = time_all(given)
    (given.out / "speed.json").write_text(stamped({"entries": rows}) + "\n")
    write_frontier(rows, given.out)


if __name__ == "__main__":
    main()
