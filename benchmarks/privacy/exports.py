"""How much a client's export tells of another client's rows.

A new store has some lenders, and a borrower of 30 labels is exported. An attacker scores the first
lender's rows, and 250 test rows of the same domain, by how much likelier their labels are under the
export than under the starter: as a log probability, and as log odds. The figure is the area under
that score's ROC curve, where 0.5 is chance. `past` is the same before the borrower has trained,
which it could work back to. The attacked domains are every second one. The mask
was tuned on the others, which `--development` attacks.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.accuracy import clients
from benchmarks.harness import Run, arguments
from l2pg.arrays import Array
from l2pg.bench.experiment import Split
from l2pg.learning import changes
from l2pg.learning.kinds.sentiment import past
from l2pg.learning.lesson import Lesson
from l2pg.learning.snapshot import STARTER
from l2pg.learning.task import draw_rows
from l2pg.models.cascade import Cascade

#: The rows of each lender.
STORES = {
    "one of 300": [300],
    "one of all": [2000],
    "19 of 30": [30] * 19,
    "six of 100": [100] * 6,
    "nine of 100": [100] * 9,
    "three of 300": [300] * 3,
    "two of 500": [500] * 2,
}
UNSEEN = 250
BORROWER_LABELS = 30


@cache
def client(split: Split, rows: int, number: int = 0) -> Lesson:
    """The `number`th client that is cut from a domain."""
    order = draw_rows(split.past.labels, 0)[number * rows :][:rows]
    return replace(split.past.take(order), name=f"{split.past.name} {number}")


def attack(domains: list[Split], sizes: list[int]) -> dict[str, float]:
    """On the first domain. The last one borrows."""
    *others, last = domains
    lenders = [client(others[i % len(others)], n, i // len(others)) for i, n in enumerate(sizes)]
    store, borrower = clients.after(lenders), client(last, BORROWER_LABELS)
    members = lenders[0].take(np.arange(min(len(lenders[0]), UNSEEN)))
    unseen = domains[0].scored.take(np.flatnonzero(domains[0].fresh)[:UNSEEN])
    exports = {
        "export": clients.learn(store, borrower),
        "past": changes.with_new_domain(store, borrower.name),
    }
    rows, starter = members.join(unseen), clients.cascade(store, STARTER)
    context = clients.METHOD.context(exports["export"], starter.stages[0].name, borrower.name)
    found = {"lent": float(bool(past(context, borrower.tasks[context.encoder.name].counts)))}
    for name, snapshot in exports.items():
        gains = evidence(clients.cascade(snapshot, borrower.name), rows) - evidence(starter, rows)
        for kind, gain in zip(("log probability", "log odds"), gains, strict=True):
            found[f"{name}, {kind}"] = auc(*np.split(gain, [len(members)]))
    return found


def evidence(judge: Cascade, rows: Lesson) -> Array:
    """The log probability and the log odds of each row's label."""
    chances = rows.answers(judge.among(rows.classes)).probabilities
    right = np.clip(chances[np.arange(len(rows)), rows.labels], 1e-12, 1 - 1e-12)
    return np.log([right, right / (1 - right)])


def auc(members: Array, others: Array) -> float:
    return float((np.sign(members[:, None] - others).mean() + 1) / 2)


def measure(domains: list[Split], sizes: list[int], first: int) -> dict[str, float]:
    turns = range(first, len(domains), 2)
    return clients.mean([attack(domains[i:] + domains[:i], sizes) for i in turns])


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Attack the other domains.")
    run = Run(parser)
    for data in ("sentences10", "mix16"):
        domains = list(clients.splits(run, data).values())
        for store, sizes in STORES.items():
            run.measure(f"{data}, {store}", measure, domains, sizes, int(not run.given.development))
