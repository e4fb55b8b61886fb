"""The two inner loops of the packed convolution, compiled.

Texts lie end to end: text `t` is positions `starts[t]` to `starts[t + 1]`, and `index` gives
each position's row among the batch's distinct tokens.
"""

import numba
import numpy as np

from l2pg.arrays import Array
from l2pg.inference.classifier import FILTERS, WIDTHS

_WIDTHS = np.array(WIDTHS)


@numba.njit(cache=True, nogil=True)
def pool_windows(products: Array, index: Array, starts: Array) -> tuple[Array, Array]:
    """Add shifted slices of `products` into windows; keep each filter's best and its start."""
    shape = (len(starts) - 1, len(_WIDTHS), FILTERS)
    best = np.full(shape, -np.inf, dtype=np.float32)
    where = np.zeros(shape, dtype=np.int32)
    response = np.empty(FILTERS, dtype=np.float32)
    for text in range(shape[0]):
        first = 0
        for i, width in enumerate(_WIDTHS):
            peak, place = best[text, i], where[text, i]
            for start in range(starts[text], starts[text + 1] - width + 1):
                response[:] = 0
                for offset in range(width):
                    product = products[index[start + offset], first + offset]
                    for f in range(FILTERS):
                        response[f] += product[f]
                for f in range(FILTERS):
                    wins = response[f] > peak[f]
                    peak[f] = response[f] if wins else peak[f]
                    place[f] = np.int32(start) if wins else place[f]
            first += width
    return best, where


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
