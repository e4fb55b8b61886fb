"""Temperature scaling."""

import numpy as np

from l2pg.arrays import Array
from l2pg.inference import softmax

_SPREAD = 0.3  # Of the prior over the temperature's logarithm.


def fit_temperature(probabilities: Array, labels: Array, current: float) -> float:
    """The likeliest temperature, given held-out `probabilities` made at the `current` one.

    A prior around `current` keeps a few dozen rows from swinging it far.
    """
    from scipy.optimize import minimize_scalar

    logits = np.log(np.maximum(probabilities, 1e-300))

    def loss(shift: float) -> float:
        chosen = softmax(logits / np.exp(shift))[np.arange(len(labels)), labels]
        return float(-np.log(np.maximum(chosen, 1e-12)).sum() + shift**2 / (2 * _SPREAD**2))

    return float(current * np.exp(minimize_scalar(loss, bounds=(-1.5, 4), method="bounded").x))
