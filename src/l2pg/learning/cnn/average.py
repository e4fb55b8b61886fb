"""The merge: a weighted average of contributions, summed afresh in the order given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import NEUTRAL, LabelSet
from l2pg.learning.cnn.masking import choose_mask, with_noise
from l2pg.learning.settings import Settings
from l2pg.models.cnn import BODY, HEAD


class Lender(NamedTuple):
    counts: tuple[int, ...]
    contribution: Tensors
    public: bool = False


def average(
    lenders: Sequence[Lender], wanted: Array, label_set: LabelSet, settings: Settings
) -> dict[str, Array]:
    """The lenders' average as it is, for use inside the store."""
    return _weighted(lenders, _weights(lenders, wanted, settings), label_set, settings)


def masked_average(
    lenders: Sequence[Lender], wanted: Array, label_set: LabelSet, settings: Settings
) -> dict[str, Array]:
    """The past for a domain that has the `wanted` classes. It is empty if all are held back."""
    rows = np.array([sum(lender.counts) for lender in lenders])
    public = np.array([lender.public for lender in lenders])
    weights, noise = choose_mask(_weights(lenders, wanted, settings), rows, public, settings)
    if not weights.any():
        return {}
    merged = _weighted(lenders, weights, label_set, settings)
    secrets = [lender.contribution for lender in lenders]
    return with_noise(merged, noise, secrets) if noise else merged


def _weights(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> Array:
    counts = np.array([lender.counts for lender in lenders])
    likeness = np.where(((counts > 0) == wanted).all(axis=1), 1, settings.unlike_weight)
    weights: Array = np.minimum(counts.sum(axis=1), settings.full_weight_rows) * likeness
    return weights


def _weighted(
    lenders: Sequence[Lender], weights: Array, label_set: LabelSet, settings: Settings
) -> dict[str, Array]:
    has = np.array([lender.counts for lender in lenders]) > 0
    contributions = [lender.contribution for lender in lenders]
    merged = {name: mean(contributions, name, weights) for name in (*BODY, *HEAD)}
    for row in np.flatnonzero(has.any(axis=0)):
        for name in HEAD:
            merged[name][row] = mean(contributions, name, weights * has[:, row])[row]
    if NEUTRAL in label_set and has[:, neutral := label_set.index(NEUTRAL)].any():
        # The neutral class grows timid with averaging, and with filters that never saw it.
        shares = weights / weights.sum()
        mixing, unaware = 1 - (shares**2).sum(), shares[~has[:, neutral]].sum()
        merged["head_bias"][neutral] += settings.neutral_lift * (mixing + unaware)
    return merged


def mean(networks: Sequence[Tensors], name: str, weights: Array) -> Array:
    total = np.zeros_like(networks[0][name])
    for network, share in zip(networks, (weights / weights.sum()).tolist(), strict=True):
        total += share * network[name]
    return total
