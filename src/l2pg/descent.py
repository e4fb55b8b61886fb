"""Minimise a smooth function."""

from collections.abc import Callable, Sequence

import numpy as np

from l2pg.arrays import Array

_MEMORY = 8  # Of L-BFGS.


def minimise(loss: Callable[[Array], tuple[float, Array]], point: Array, steps: int) -> Array:
    """L-BFGS with backtracking (Nocedal 1980). SciPy's would add 150 MB to the install."""
    value, gradient = loss(point)
    history: list[tuple[Array, Array, float]] = []
    for _ in range(steps):
        direction = _direction(gradient, history)
        slope = float(np.vdot(gradient, direction))
        for size in 0.5 ** np.arange(20, dtype=np.float32):
            new_value, new_gradient = loss(point - size * direction)
            if new_value <= value - 1e-4 * size * slope:
                break
        move, change = -size * direction, new_gradient - gradient
        curvature = float(np.vdot(move, change))
        if new_value > value or curvature <= 0:
            break
        history = [*history[1 - _MEMORY :], (move, change, curvature)]
        point, gain, value, gradient = point + move, value - new_value, new_value, new_gradient
        if gain < 1e-5 * value:
            break
    return point


def _direction(gradient: Array, history: Sequence[tuple[Array, Array, float]]) -> Array:
    direction, shares = gradient.copy(), []
    for move, change, curvature in reversed(history):
        shares.append(np.vdot(move, direction) / curvature)
        direction -= shares[-1] * change
    if history:
        direction *= history[-1][2] / np.vdot(history[-1][1], history[-1][1])
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / curvature) * move
    return direction
