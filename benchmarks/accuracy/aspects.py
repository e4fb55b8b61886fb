"""Sentiment towards a given aspect, on aspects19 and on its sentences with opposed opinions.

A new store learns the 19 domains one after another, in name order, and each is scored on its test
rows. For the opposed opinions, `laptop` and `rest` are also learned without their aspects. Both
are scored on the test rows whose sentence has a positive and a negative aspect.
"""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import clients
from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.bench.experiment import Split
from l2pg.learning.assessment.baselines import domain_alone
from l2pg.tables import ReadOptions, read_labelled


def in_turn(splits: dict[str, Split]) -> dict[str, Any]:
    store, found, alone = clients.NEW_STORE, {}, []
    for name, split in splits.items():
        store = clients.learn(store, split.new)
        found[name] = clients.score(clients.cascade(store, name), split.scored)
        own = domain_alone(clients.METHOD, store, split.new)
        assert own
        alone.append(clients.score(store.cascade(own), split.scored))
    both = {name: found[name] for name in ("laptop", "rest")}
    return {"mean": clients.mean(list(found.values())), "alone": clients.mean(alone), **both}


def opposed(folder: Path, name: str, part: str) -> dict[str, float]:
    options = ReadOptions(("text",), aspect_column="aspect")
    train, test = (
        read_labelled(folder / f"{name}.{each}.tsv", options) for each in ("train", part)
    )
    opinions = defaultdict(set)
    for text, label in zip(test.texts, test.labels, strict=True):
        opinions[text].add(label)
    rows = [{"positive", "negative"} <= opinions[text] for text in test.texts]
    texts, labels, terms = (np.array(each)[rows] for each in (test.texts, test.labels, test.terms))
    with tempfile.TemporaryDirectory() as work:
        store = Store(Path(work, "store"))
        store.learn("aspects", train, private=True)
        store.learn("sentences", train.texts, train.labels, private=True)
        return {
            "rows": len(texts),
            "towards the aspect": 100
            * store.evaluate(texts, labels, "aspects", terms=terms).accuracy,
            "the sentence's own": 100 * store.evaluate(texts, labels, "sentences").accuracy,
        }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Score development rows.")
    run = Run(parser)
    run.measure(
        "aspects19", lambda: in_turn(clients.splits(run, "aspects19", run.given.development))
    )
    for name in ("laptop", "rest"):
        part = "dev" if run.given.development else "test"
        run.measure(f"opposed, {name}", opposed, run.data / "aspects19", name, part)
