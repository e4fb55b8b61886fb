"""The lenders' average: a weighted mean of contributions, summed afresh in the order given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import NEUTRAL, SENTIMENT, LabelSet
from l2pg.learning.cnn.masking import choose_mask, with_noise
from l2pg.learning.settings import Settings
from l2pg.models.cnn import BODY, HEAD

_NEUTRAL = SENTIMENT.index(NEUTRAL)


class Lender(NamedTuple):
    """What a domain lends on one encoder. It is `alike` if it is of its borrower's kind."""

    counts: tuple[int, ...]
    contribution: Tensors
    public: bool = False
    name: str = ""
    label_set: LabelSet = SENTIMENT
    alike: bool = True


def average(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> dict[str, Array]:
    """The lenders' average as it is, for use inside the store."""
    return _weighted(lenders, _weights(lenders, wanted, settings), settings)


def masked_average(
    lenders: Sequence[Lender], wanted: Array, settings: Settings
) -> dict[str, Array]:
    """The past for a domain that has the `wanted` classes. It is empty if all are held back."""
    rows = np.array([sum(lender.counts) for lender in lenders])
    public = np.array([lender.public for lender in lenders])
    weights, noise = choose_mask(_weights(lenders, wanted, settings), rows, public, settings)
    if not weights.any():
        return {}
    merged = _weighted(lenders, weights, settings)
    secrets = [lender.contribution["filters"] for lender in lenders]
    return with_noise(merged, noise, secrets) if noise else merged


def moved_base(
    base: Tensors, lenders: Sequence[Lender], wanted: Array, settings: Settings, masked: bool = True
) -> dict[str, Array]:
    """A trained `base`, plus the clients' mean change to it. It is empty if none lends."""
    if not (clients := [lender for lender in lenders if not lender.public]):
        return {}
    return average(clients, wanted, settings)


def _weights(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> Array:
    counts = np.array([lender.counts for lender in lenders])
    likeness = np.where(((counts > 0) == wanted).all(axis=1), 1, settings.unlike_weight)
    weights: Array = np.minimum(counts.sum(axis=1), settings.full_weight_rows) * likeness
    return weights


def _weighted(lenders: Sequence[Lender], weights: Array, settings: Settings) -> dict[str, Array]:
    has = np.array([lender.counts for lender in lenders]) > 0
    contributions = [lender.contribution for lender in lenders]
    merged = {name: mean(contributions, name, weights) for name in (*BODY, *HEAD)}
    for row in np.flatnonzero(has.any(axis=0)):
        for name in HEAD:
            merged[name][row] = mean(contributions, name, weights * has[:, row])[row]
    if has[:, _NEUTRAL].any():
        # The neutral class grows timid with averaging, and with filters that never saw it.
        shares = weights / weights.sum()
        mixing, unaware = 1 - (shares**2).sum(), shares[~has[:, _NEUTRAL]].sum()
        merged["head_bias"][_NEUTRAL] += settings.neutral_lift * (mixing + unaware)
    return merged


def mean(networks: Sequence[Tensors], name: str, weights: Array) -> Array:
    total = np.zeros_like(networks[0][name])
    for network, share in zip(networks, (weights / weights.sum()).tolist(), strict=True):
        total += share * network[name]
    return total
