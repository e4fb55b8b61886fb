"""Sentences that praise one aspect and blame another.

    python -m benchmarks.accuracy.opposed ASPECTS19

A new store learns `laptop` or `rest`, once with its aspects and once without. Both are scored on
the test rows whose sentence has a positive and a negative aspect.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.harness import print_result
from l2pg import Store
from l2pg.tables import ReadOptions, read_labelled


def measure(folder: Path, name: str, store: Store) -> dict[str, float]:
    options = ReadOptions(("text",), aspect_column="aspect")
    train, test = (
        read_labelled(folder / f"{name}.{part}.tsv", options) for part in ("train", "test")
    )
    store.learn("aspects", train, private=True)
    store.learn("sentences", train.texts, train.labels, private=True)
    opinions = defaultdict(set)
    for text, label in zip(test.texts, test.labels, strict=True):
        opinions[text].add(label)
    rows = [{"positive", "negative"} <= opinions[text] for text in test.texts]
    texts, labels, terms = (np.array(each)[rows] for each in (test.texts, test.labels, test.terms))
    return {
        "rows": len(texts),
        "towards the aspect": 100 * store.evaluate(texts, labels, "aspects", terms=terms).accuracy,
        "the sentence's own": 100 * store.evaluate(texts, labels, "sentences").accuracy,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as work:
        print_result(
            {name: measure(folder, name, Store(Path(work, name))) for name in ("laptop", "rest")}
        )
