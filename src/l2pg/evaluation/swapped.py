"""Notice labels that run against what is already known, before they are learned."""

import numpy as np

from l2pg.errors import InputError
from l2pg.evaluation.metrics import class_probabilities
from l2pg.methods import Memory, Task

_NEGATIVE, _POSITIVE = 0, 2
_SAMPLE = 500
_SURE = 0.9
_FEW_CORRECTIONS = 50


def refuse_swapped(memory: Memory, task: Task, *, adding: bool = False) -> None:
    """Compare the positive and negative labels with the store's own guesses.

    Corrections contradict their domain by nature, but mostly where it was unsure. So a few
    added rows count against it only where it is sure.
    """
    from scipy.stats import binomtest

    judge = memory.domains.get(task.name) if adding else memory.general or memory.latest
    polar = np.flatnonzero(np.isin(task.labels, (_NEGATIVE, _POSITIVE)))
    if judge is None or not (judge.counts[_NEGATIVE] and judge.counts[_POSITIVE] and len(polar)):
        return
    rows = task.take(np.random.default_rng(0).permutation(polar)[:_SAMPLE])
    chances = class_probabilities(memory.classifier(judge), rows.features)
    every = np.arange(len(rows))
    given, opposite = chances[every, rows.labels], chances[every, _POSITIVE - rows.labels]
    against = int((opposite > given).sum())
    if adding and len(rows) < _FEW_CORRECTIONS:
        clear = (opposite > _SURE * (given + opposite)).mean() > 0.5
    else:
        clear = against >= 2 / 3 * len(rows)
    if clear and binomtest(against, len(rows), alternative="greater").pvalue < 0.02:
        raise InputError(
            f"The labels run against what the store knows: {against} of {len(rows)} positive and "
            "negative rows checked read as the opposite. Nothing was learned. If the labels are "
            "swapped, say what they mean with --label-map. If they are right, confirm them with "
            "--trust-labels."
        )
