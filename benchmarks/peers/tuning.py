"""Choose the settings of fastText and TF-IDF for `peers.py`, without the test rows.

    python -m benchmarks.peers.tuning SENTENCES10_FOLDER

A quarter of each domain's training rows is held out. A setting's score is its mean accuracy
there over the domains, after learning 30, 100 and all of the other rows.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import print_result
from benchmarks.peers.few_labels import DOMAINS
from benchmarks.peers.models import FastText, Tfidf
from l2pg.bench.data import Rows, load_folder
from l2pg.data.labels import SENTIMENT
from l2pg.learning.task import draw_rows

GRIDS: dict[str, list[FastText | Tfidf]] = {
    "fastText": [
        FastText(epochs, rate, *grams)
        for epochs, rate in itertools.product((10, 50, 200), (0.2, 1.0))
        for grams in ((2, 0), (1, 5), (2, 5))  # With single words alone, it can stop on a NaN.
    ],
    "TF-IDF": [
        Tfidf(*each)
        for each in itertools.product((1, 3, 10, 30), (False, True), (1, 2), (False, True))
    ],
}


def accuracy(peer: FastText | Tfidf, rows: Rows, count: int | None) -> float:
    order = draw_rows(rows.labels, 1)
    cut = len(order) * 3 // 4
    kept, held = rows.take(order[:cut][:count]), rows.take(order[cut:])
    with tempfile.TemporaryDirectory() as folder:
        peer.learn(kept.texts, [SENTIMENT[label] for label in kept.labels], Path(folder))
        guesses = peer.load(Path(folder))(held.texts)
    return 100 * float(np.mean(np.array(SENTIMENT)[held.labels] == guesses))


def ranking(grid: list[FastText | Tfidf], domains: list[Rows]) -> dict[str, float]:
    cases = list(itertools.product(domains, (30, 100, None)))
    scores = {str(peer): float(np.mean([accuracy(peer, *case) for case in cases])) for peer in grid}
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences10", type=Path)
    everything = load_folder(parser.parse_args().sentences10)
    training = [everything[name].train for name in DOMAINS]
    print_result({name: ranking(grid, training) for name, grid in GRIDS.items()})
