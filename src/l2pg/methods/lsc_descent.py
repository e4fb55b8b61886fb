"""LSC's stochastic gradient descent on virtual counts, compiled.

Equations are those of the appendix to Chen, Ma and Liu (2015). Its loss, eq. 14, is
-log P(label | document) - log 2. The products in eq. 16 to 19 overflow on long documents, so
the same gradient is taken from a softmax of log scores, which also serves three classes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from l2pg.arrays import Array


class Document(NamedTuple):
    """Distinct `words` as rows of the virtual counts, how often each occurs, and a column."""

    words: Array
    repeats: Array
    label: int


class Penalty(NamedTuple):
    """Adds `strength` / 2 times the squared distance from `anchors`, for each word."""

    strength: Array
    anchors: Array


def descend(
    start: Array,
    documents: Sequence[Document],
    log_prior: Array,
    penalty: Penalty,
    smoothing: float,
    rates: Array,
) -> Array:
    """The virtual counts after one pass over `documents` at each of `rates`."""
    virtual = np.array(start, dtype=np.float64, order="C")
    if documents:
        _descend(
            virtual,
            np.concatenate([document.words for document in documents]),
            np.concatenate([document.repeats for document in documents]),
            np.cumsum([0, *(len(document.words) for document in documents)]),
            np.array([document.label for document in documents]),
            log_prior,
            penalty.strength,
            penalty.anchors,
            float(smoothing),
            rates,
        )
    return virtual


@numba.njit(cache=True, nogil=True)
def gradient(
    virtual: Array,
    normalisers: Array,
    log_prior: Array,
    words: Array,
    repeats: Array,
    label: int,
    smoothing: float,
) -> Array:
    """Eq. 16 to 19: the derivatives of one document's loss by the virtual counts of `words`."""
    length = repeats.sum()
    scores = log_prior - length * np.log(normalisers)  # The logs of the terms of eq. 12.
    for i, word in enumerate(words):
        for c in range(len(scores)):
            scores[c] += repeats[i] * np.log(smoothing + virtual[word, c])
    errors = np.exp(scores - scores.max())
    errors /= errors.sum()
    errors[label] -= 1
    slopes = np.empty((len(words), len(scores)))
    for i, word in enumerate(words):
        for c in range(len(scores)):
            by_count = repeats[i] / (smoothing + virtual[word, c]) - length / normalisers[c]
            slopes[i, c] = errors[c] * by_count
    return slopes


@numba.njit(cache=True, nogil=True)
def _descend(
    virtual: Array,
    all_words: Array,
    all_repeats: Array,
    starts: Array,
    labels: Array,
    log_prior: Array,
    strength: Array,
    anchors: Array,
    smoothing: float,
    rates: Array,
) -> None:
    normalisers = smoothing * len(virtual) + virtual.sum(axis=0)
    for rate in rates:
        for d, label in enumerate(labels):
            words = all_words[starts[d] : starts[d + 1]]
            repeats = all_repeats[starts[d] : starts[d + 1]]
            if len(words) == 0:
                continue
            slopes = gradient(virtual, normalisers, log_prior, words, repeats, label, smoothing)
            # As in the authors' code, a step moves only the words of its document.
            for i, word in enumerate(words):
                for c in range(len(normalisers)):
                    old = virtual[word, c]
                    slope = slopes[i, c] + strength[word] * (old - anchors[word, c])
                    virtual[word, c] = max(old - rate * slope, 0.0)
                    normalisers[c] += virtual[word, c] - old
