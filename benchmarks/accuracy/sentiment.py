"""Sentiment by the number of labels: in a new store, and after earlier clients.

Each domain in turn is the new client, and is scored on its test rows among its own classes. The
earlier clients are all the other domains, masked as in any store. The figures are means over the
domains. A new store has five draws of 10, 20 and 30 labels, and the other cases have two.
"""

from functools import cache

import numpy as np

from benchmarks.accuracy import clients
from benchmarks.harness import Run, arguments
from l2pg.arrays import Array
from l2pg.bench.experiment import Split
from l2pg.learning import changes
from l2pg.learning.assessment.baselines import probe
from l2pg.learning.fitting import fit_and_assess
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings
from l2pg.models.metrics import Scores

DRAWS, FEWER_DRAWS = 5, 2
#: The rows of each earlier client, and the labels of the new one. None stands for all.
CASES: dict[int | None, tuple[int | None, ...]] = {
    0: (0, 10, 20, 30, 100, None),
    100: (0, 30),
    None: (0, 30, None),
}


@cache
def lent(split: Split, rows: int | None) -> Lesson:
    return clients.drawn(split.past, rows, DRAWS)


def measure(splits: dict[str, Split], lenders: int | None, labels: int | None) -> dict[str, float]:
    found, draws = [], DRAWS if lenders == 0 and labels in (10, 20, 30) else FEWER_DRAWS
    for name, split in splits.items():
        others = [] if lenders == 0 else [each for each in splits.values() if each is not split]
        past = clients.after(lent(each, lenders) for each in others)
        if labels is None:  # As `learn` does it, with the calibration.
            stores = [fit_and_assess(clients.METHOD, past, split.new, Settings())[0]]
        elif labels:
            stores = [
                clients.learn(past, clients.drawn(split.new, labels, i)) for i in range(draws)
            ]
        else:
            stores = [changes.with_new_domain(past, name)]
        for store in stores:
            judge = clients.cascade(store, name).among(split.scored.classes)
            found.append(scores(split, split.scored.answers(judge)[0]))
    return clients.mean(found)


def linear(splits: dict[str, Split], labels: int | None) -> dict[str, float]:
    found = []
    for split in splits.values():
        for draw in range(FEWER_DRAWS if labels else 1):
            [(encoder, task)] = clients.drawn(split.new, labels, draw).tasks.items()
            chances = probe(task, split.scored.tasks[encoder], Settings())
            found.append(scores(split, chances))
    return clients.mean(found)


def scores(split: Split, chances: Array) -> dict[str, float]:
    """`unseen` leaves out the test texts that are also in a training file."""
    labels = split.scored.labels
    found, right = Scores.of(split.scored.label_set, chances, labels), chances.argmax(1) == labels
    return {
        "accuracy": 100 * found.accuracy,
        "macro_f1": 100 * found.macro_f1,
        "unseen": 100 * float(np.mean(right[split.fresh])),
        "calibration_error": found.ece,
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Score development rows.")
    run = Run(parser)
    for data in ("sentences10", "mix16"):
        splits = clients.splits(run, data, run.given.development)
        for lenders, sizes in CASES.items():
            store = "a new store" if lenders == 0 else f"lenders of {lenders or 'all'} rows"
            for labels in sizes:
                case = f"{data}, {store}, {'all' if labels is None else labels} labels"
                run.measure(case, measure, splits, lenders, labels)
        for labels in (30, 100, None):
            run.measure(f"{data}, linear probe, {labels or 'all'} labels", linear, splits, labels)
