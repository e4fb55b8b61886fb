"""The loss of eq. 12 and its gradients, through the forward pass that predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.models import cnn
from l2pg.models.classifier import softmax

TEACHER_TEMPERATURE = 2.0  # The paper's K.


class Batch(NamedTuple):
    """Texts end to end. Position `i` holds `vectors[ids[i]]`, or with no ids `vectors[i]`."""

    vectors: Array
    starts: Array
    ids: Array | None = None


@dataclass(frozen=True, eq=False)
class Texts:
    """Token vectors, or token ids and the frozen `table` that they index. Its last row is zero."""

    features: Sequence[Array]
    table: Array | None = None

    def batch(self, rows: Array) -> Batch:
        fill = 0 if self.table is None else -1
        texts = [cnn.pad_short(self.features[row], fill) for row in rows]
        if self.table is None:
            return Batch(np.concatenate(texts, dtype=np.float32), cnn.starts_of(texts))
        distinct, index = np.unique(np.concatenate(texts), return_inverse=True)
        return Batch(self.table[distinct], cnn.starts_of(texts), index)


@dataclass(frozen=True, eq=False)
class Teacher:
    """The past's head, and its softened answer for each row (eq. 10). `weight` is λ."""

    head: Array
    bias: Array
    answers: Array
    weight: float


@dataclass(frozen=True, eq=False)
class Objective:
    """Cross-entropy (eq. 11) against `targets`, whose sum in each row is that row's weight.

    Classes that are not `present` take no part in the softmax.
    """

    targets: Array
    present: Array
    teacher: Teacher | None = None


def add_gradients(
    total: dict[str, Array],
    weights: Tensors,
    batch: Batch,
    objective: Objective,
    rows: Array,
    kept: Array,
    scale: float,
) -> None:
    """Add to `total` the gradient of `scale` times the summed loss of the batch's `rows`.

    Dropout has `kept` only these filters of each width, so the others are not computed.
    """
    columns = (np.arange(len(cnn.WIDTHS))[:, None] * cnn.FILTERS + kept).ravel()
    gain = np.float32(cnn.FILTERS / len(kept))
    products = cnn.multiply(batch.vectors, weights["filters"][:, kept])
    products = products if batch.ids is None else products[batch.ids]
    peaks, winners = cnn.max_over_time(products, batch.starts)
    features = gain * cnn.activate(peaks.reshape(len(rows), -1), weights["filter_bias"][columns])

    head, targets = weights["head"][:, columns], objective.targets[rows]
    chances = softmax(cnn.classify(features, head, weights["head_bias"]), objective.present)
    for_logits = scale * (chances * targets.sum(axis=1, keepdims=True) - targets)
    for_features = for_logits @ head
    if teacher := objective.teacher:  # Eq. 9: the new features, read through the past's head.
        old_head = teacher.head[:, columns]
        old_logits = cnn.classify(features, old_head, teacher.bias) / TEACHER_TEMPERATURE
        error = softmax(old_logits, objective.present) - teacher.answers[rows]
        for_features += scale * teacher.weight / TEACHER_TEMPERATURE * error @ old_head
    for_peaks = (gain * for_features * (features > 0)).astype(np.float32)

    total["head"][:, columns] += for_logits.T @ features
    total["head_bias"] += for_logits.sum(axis=0)
    total["filter_bias"][columns] += for_peaks.sum(axis=0)
    total["filters"][:, kept] += _for_filters(batch, winners, for_peaks.reshape(peaks.shape))


def _for_filters(batch: Batch, winners: Array, for_peaks: Array) -> Array:
    """Each peak's gradient goes only to the window that won its max, so few tokens are read."""
    widths = np.repeat(np.arange(len(cnn.WIDTHS)), cnn.WIDTHS)
    offsets = np.concatenate([np.arange(width) for width in cnn.WIDTHS])
    # A row for each position of each filter, with an entry for each text.
    places = (winners[:, widths] + offsets[:, None]).reshape(len(winners), -1).T
    shares = for_peaks[:, widths].reshape(len(winners), -1).T
    tokens = places if batch.ids is None else batch.ids[places]
    # A few rows at a time, so that the gathered vectors stay in the processor's cache.
    blocks = (slice(row, row + 12) for row in range(0, len(tokens), 12))
    gradient = np.concatenate([shares[each, None] @ batch.vectors[tokens[each]] for each in blocks])
    return gradient.reshape(sum(cnn.WIDTHS), winners.shape[2], -1)
