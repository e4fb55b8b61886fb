"""Temperature scaling: how sharp a classifier's probabilities should be."""

import numpy as np

from l2pg.arrays import Array
from l2pg.learning.settings import Settings
from l2pg.models.classifier import softmax


def surprise(chances: Array, targets: Array) -> float:
    """The cross-entropy, summed over the rows."""
    return float(-(targets * np.log(np.maximum(chances, 1e-30))).sum(dtype=float))


def best_sharpness(
    logits: Array, targets: Array, present: Array | bool, logs: Array, settings: Settings
) -> tuple[float, float]:
    """The least loss of held-out `logits` times a sharpness, and that sharpness.

    `logs` are the logarithms to try, and a grid is exact enough. A prior around one keeps a few
    dozen rows from swinging it far.
    """
    prior = 2 * settings.temperature_spread**2
    return min(
        (surprise(softmax(logits * np.exp(x), present), targets) + x**2 / prior, float(np.exp(x)))
        for x in logs
    )


def fit_temperature(chances: Array, targets: Array, current: float, settings: Settings) -> float:
    """The likeliest temperature, given held-out `chances` that were made at the `current` one."""
    logits, logs = np.log(np.maximum(chances, 1e-300)), -np.arange(-1.5, 4, 0.02)
    return current / best_sharpness(logits, targets, True, logs, settings)[1]
