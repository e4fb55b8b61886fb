"""The inner loops of training on a CPU, compiled.

Texts lie end to end: text `t` is positions `starts[t]` to `starts[t + 1]`, and `index` gives
each position's row among the batch's distinct tokens.
"""

import numba
import numpy as np

from l2pg.arrays import Array
from l2pg.models.cnn import FILTERS, WIDTHS

_WIDTHS = np.array(WIDTHS)


@numba.njit(cache=True, nogil=True)
def pool_windows(products: Array, index: Array, starts: Array) -> tuple[Array, Array]:
    """Add shifted slices of `products` into windows; keep each filter's best and its start.

    The widths 3, 4 and 5 are spelled out, so that each sum compiles to one vector loop.
    """
    shape = (len(starts) - 1, len(_WIDTHS), FILTERS)
    best = np.full(shape, -np.inf, dtype=np.float32)
    where = np.zeros(shape, dtype=np.int32)
    p = products
    for text in range(shape[0]):
        end = starts[text + 1]
        for start in range(starts[text], end - 2):
            a, b, c = index[start], index[start + 1], index[start + 2]
            for f in range(FILTERS):
                _keep(best, where, (text, 0, f), start, p[a, 0, f] + p[b, 1, f] + p[c, 2, f])
            if start + 3 < end:
                d = index[start + 3]
                for f in range(FILTERS):
                    total = p[a, 3, f] + p[b, 4, f] + p[c, 5, f] + p[d, 6, f]
                    _keep(best, where, (text, 1, f), start, total)
            if start + 4 < end:
                e = index[start + 4]
                for f in range(FILTERS):
                    total = p[a, 7, f] + p[b, 8, f] + p[c, 9, f] + p[d, 10, f] + p[e, 11, f]
                    _keep(best, where, (text, 2, f), start, total)
    return best, where


@numba.njit(nogil=True)
def _keep(best: Array, where: Array, slot: tuple[int, int, int], start: int, total: float) -> None:
    """Starts only grow, so `max` can stand in for a branch."""
    peak = best[slot]
    where[slot] = max(where[slot], np.int32(start) * np.int32(total > peak))
    best[slot] = max(total, peak)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def spread_gradient(
    gradient: Array, where: Array, index: Array, tokens: Array, filters: Array, to_tokens: bool
) -> tuple[Array, Array]:
    """Send each pooled gradient back through the one window that won its max."""
    for_filters = np.zeros_like(filters)
    for_tokens = np.zeros((len(tokens) if to_tokens else 0, tokens.shape[1]), dtype=np.float32)
    first = 0
    for i, width in enumerate(_WIDTHS):
        for f in range(FILTERS):
            for text in range(len(gradient)):
                share = gradient[text, i, f]
                if share == 0:  # Dropout and ReLU silence most.
                    continue
                for offset in range(width):
                    row = index[where[text, i, f] + offset]
                    _add_scaled(for_filters[first + offset, f], share, tokens[row])
                    if to_tokens:
                        _add_scaled(for_tokens[row], share, filters[first + offset, f])
        first += width
    return for_tokens, for_filters


@numba.njit(inline="always")
def _add_scaled(target: Array, scale: float, source: Array) -> None:
    for d in range(len(target)):
        target[d] += scale * source[d]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def adam_on_rows(
    table: Array, moments: Array, rows: Array, values: Array, gradients: Array, size: float
) -> None:
    """`torch.optim.SparseAdam`'s update of `rows`, which now hold `values`, in one pass."""
    step, epsilon = np.float32(size), np.float32(1e-8)
    fast, slow = np.float32(1 - 0.9), np.float32(1 - 0.999)
    for i, row in enumerate(rows):
        mean, square, target = moments[row, 0], moments[row, 1], table[row]
        value, gradient = values[i], gradients[i]
        for d in range(len(target)):
            mean[d] += fast * (gradient[d] - mean[d])
            square[d] += slow * (gradient[d] * gradient[d] - square[d])
        for d in range(len(target)):
            target[d] = value[d] - step * mean[d] / (np.sqrt(square[d]) + epsilon)
