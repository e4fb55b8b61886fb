"""How much a client's export tells of another client's rows, and what the mask costs.

    python -m benchmarks.privacy.exports FOLDER CACHE

A store holds the starter and some lenders. A borrower of 30 labels is learned and exported. An
attacker scores a lender's rows, and others of the same domain, by how much likelier their labels
are under the export than under the starter: as a log probability, and as log odds. The figure is
the area under that score's ROC curve, where 0.5 is chance. `past` is the same before the borrower
has trained, which it could work back to. With `--own-labels` it is the past alone, under the
stronger mask of a borrower that keeps it as it is. Only training rows are used.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy.domains import Pool, chances, load_pool, mean_scores, score
from benchmarks.harness import print_result
from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import PRESETS
from l2pg.learning.cnn.average import Lender, average, masked_average
from l2pg.learning.merge import Merge
from l2pg.learning.task import Task, draw_rows

#: The rows of each lender. The first is attacked.
STORES = {
    "10": [10],
    "30": [30],
    "100": [100],
    "300": [300],
    "500": [500],
    "900": [900],
    "30 beside 200": [30, 200],
    "four of 100": [100] * 4,
    "two of 400": [400] * 2,
    "nine of 30": [30] * 9,
    "nine of 100": [100] * 9,
}
BORROWER_LABELS = 30


class Study:
    def __init__(self, pool: Pool, scored: int, own_labels: bool) -> None:
        self.own_labels = own_labels
        self.shuffled = [task.take(draw_rows(task.labels, 0)) for task in pool.tasks.values()]
        self.scored, self.starter = scored, pool.lender(pool.starter)
        self.lender = cache(lambda domain, rows: pool.lender(self.rows(domain, np.arange(rows))))

    def rows(self, domain: int, places: Array) -> Task:
        return self.shuffled[domain % len(self.shuffled)].take(places)

    def run(self, sizes: list[int], domain: int) -> dict[str, dict[str, float]]:
        """The domain before the attacked one borrows."""
        lenders: list[Lender] = [self.starter]
        lenders += [self.lender((domain + i) % len(self.shuffled), n) for i, n in enumerate(sizes)]
        unseen = np.arange(-self.scored, 0)
        spare = len(self.shuffled[domain]) - sizes[0]
        places = np.concatenate([np.arange(min(sizes[0], self.scored)), unseen[-spare:]])
        candidates = self.rows(domain, places)
        labelled, held = (
            self.rows(domain - 1, each) for each in (np.arange(BORROWER_LABELS), unseen)
        )
        reference, merge = evidence(self.starter.contribution, candidates), Merge()
        if self.own_labels:
            past = masked_average(
                lenders, np.ones(3, bool), SENTIMENT, merge.settings.for_bare_past()
            )
            gain, _ = evidence(past, candidates) - reference
            return {"masked": {"past_log_probability": float(roc_auc_score(places >= 0, gain))}}

        def measure(combine: str) -> Iterator[tuple[str, float]]:
            merged = masked_average if combine == "masked" else average
            past = merged(lenders, np.array(labelled.counts) > 0, SENTIMENT, merge.settings)
            export = merge.transfer(past, labelled)
            yield "accuracy", score(export, held)["accuracy"]
            for name, network in {"export": export, "past": past}.items():
                gains = evidence(network, candidates) - reference
                for kind, gain in zip(("log_probability", "log_odds"), gains, strict=True):
                    yield f"{name}_{kind}", float(roc_auc_score(places >= 0, gain))

        return {combine: dict(measure(combine)) for combine in ("plain", "masked")}


def evidence(network: Tensors, rows: Task) -> Array:
    """The log probability and the log odds of each row's label."""
    right = chances(network, rows)[np.arange(len(rows)), rows.labels]
    return np.log([right, right / np.maximum(1 - right, 1e-12)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--scored", type=int, default=400, help="Unseen rows of each domain.")
    parser.add_argument("--stores", nargs="+", choices=STORES, default=list(STORES))
    parser.add_argument("--own-labels", action="store_true")
    given = parser.parse_args()
    study, result = (
        Study(
            load_pool(given.folder, PRESETS["default"], given.cache), given.scored, given.own_labels
        ),
        {},
    )
    for store in given.stores:
        runs = [study.run(STORES[store], domain) for domain in range(len(study.shuffled))]
        result[store] = {case: mean_scores([run[case] for run in runs]) for case in runs[0]}
    print_result(result)
