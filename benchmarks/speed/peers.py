"""l2pg's library beside other libraries, in turns, on an idle machine.

    python -m benchmarks.speed.peers DATA --peers PYTHON

PYTHON has the `peers` extra. The first run makes the peers' models, under `--work`. All are warm
and may use every core. Each gets an even sample of the test texts by length, as many as it reads in
`--seconds`. The second round takes other texts, in reverse turns. The int8 peer gets the fastest of
several sizes of batch, and reads each sample once untimed, since OpenVINO compiles for each shape.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from statistics import harmonic_mean, mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.data import classes, test_texts
from benchmarks.harness import ROOT, Run, arguments
from benchmarks.peers.models import L2PG, FastText, Int8, Model2Vec, SetFit, Tfidf
from benchmarks.peers.sentiment import INT8, exported
from benchmarks.peers.worker import Model, Worker, started
from benchmarks.speed.inputs import SETS, lesson

OURS = "l2pg"
ROUNDS = 2
BATCHES = {"reviews": (2, 4, 8), "sentences": (32, 64, 128)}


def peers(kind: str, data: Path, work: Path) -> dict[str, tuple[Any, int]]:
    """With the settings that development rows chose, and how many rows each learns to be timed."""
    long = kind == "reviews"
    return {
        INT8: (Int8(exported(INT8, data, work), batch_size=BATCHES[kind][1]), 30),
        "SetFit": (SetFit(tuned=False), 30),
        "TF-IDF": (Tfidf(30, False, 2, False) if long else Tfidf(1), 2000),
        "fastText": (FastText(25, 1.0, 2, 0) if long else FastText(10), 2000),
        "model2vec": (Model2Vec(exported("model2vec", data, work)), 300),
    }


def learned(peer: Any, count: int, source: Path, folder: Path) -> Model:
    rows = lesson(source, count)
    folder.mkdir(parents=True, exist_ok=True)
    peer.learn(rows.texts, classes(rows), folder)
    return Model(type(peer).__name__, str(folder), asdict(peer))


def prepare(data: Path, work: Path) -> None:
    """In the peers' environment."""
    models = {
        kind: {
            name: learned(peer, count, data / source, work / "peers" / kind / name)
            for name, (peer, count) in peers(kind, data, work).items()
        }
        for kind, source in SETS.items()
    }
    (work / "peers" / "timed.json").write_text(json.dumps(models))


def even_sample(by_length: list[str], count: float, turn: int = 0) -> list[str]:
    count = min(max(round(count), 1), len(by_length))
    places = (np.arange(count) + (turn + 0.5) / ROUNDS) * len(by_length) / count
    return [by_length[i] for i in np.random.default_rng(0).permutation(places.astype(int))]


def speed(worker: Worker, model: Model, texts: list[str], every: list[str]) -> float:
    """Texts a second, as if these were as long on average as `every` text."""
    if model.kind == "Int8":
        worker.seconds(model, texts)
    return sum(map(len, texts)) / mean(map(len, every)) / worker.seconds(model, texts)


def plan(worker: Worker, model: Model, kind: str, texts: list[str], seconds: float) -> Any:
    """The model at its fastest, and how many texts it reads in so many seconds."""
    count = 8
    while count < len(texts) and worker.seconds(model, even_sample(texts, count)) < seconds / 4:
        count *= 3
    sample, ways = even_sample(texts, count), [model]
    if model.kind == "Int8":
        sample = even_sample(texts, max(count, 2 * BATCHES[kind][-1]))
        ways = [model._replace(settings={**model.settings, "batch_size": n}) for n in BATCHES[kind]]
    rough, fastest = max(((speed(worker, m, sample, texts), m) for m in ways), key=lambda p: p[0])
    return fastest, rough * seconds


def race(
    models: dict[str, Model], worker: Callable[[str], Worker], kind: str, run: Run
) -> dict[str, Any]:
    texts = sorted(test_texts(run.data / SETS[kind]), key=len)
    plans = {n: plan(worker(n), m, kind, texts, run.given.seconds) for n, m in models.items()}
    rounds: dict[str, list[float]] = {name: [] for name in models}
    for turn in range(ROUNDS):
        for name, (model, count) in list(plans.items())[:: -1 if turn % 2 else 1]:
            rounds[name].append(speed(worker(name), model, even_sample(texts, count, turn), texts))
    return {
        name: {
            "texts_per_second": harmonic_mean(rounds[name]),
            "rounds": rounds[name],
            "texts_each_round": min(round(count), len(texts)),
            **{key: value for key, value in model.settings.items() if key != "export"},
        }
        for name, (model, count) in plans.items()
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peers", default=os.environ.get("L2PG_PEERS"), metavar="PYTHON")
    parser.add_argument("--seconds", type=float, default=3, help="For each in each round.")
    parser.add_argument("--prepare", action="store_true", help="Only make the peers' models.")
    run = Run(parser)
    if run.given.prepare:
        return prepare(run.data, run.work)
    if not run.given.peers:
        sys.exit("Name the peers' Python, with --peers or in L2PG_PEERS.")
    if not (saved := run.work / "peers" / "timed.json").exists():
        module = [run.given.peers, "-m", "benchmarks.speed.peers"]
        subprocess.run([*module, run.data, "--work", run.work, "--prepare"], cwd=ROOT, check=True)

    @cache
    def worker(name: str) -> Worker:
        """A process for each library, so that no two share a pool of threads."""
        python = sys.executable if name == OURS else run.given.peers
        return stack.enter_context(started(python, os.environ))

    def measure(kind: str) -> dict[str, Any]:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        models = {OURS: learned(L2PG(), 30, run.data / SETS[kind], folder)}
        models |= {name: Model(*each) for name, each in json.loads(saved.read_text())[kind].items()}
        return race(models, worker, kind, run)

    with ExitStack() as stack:
        for kind in SETS:
            run.measure(kind, measure, kind)
    return None


if __name__ == "__main__":
    main()
