"""The lenders' average: a weighted mean of contributions, summed afresh in the order given."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import NEUTRAL, SENTIMENT, LabelSet
from l2pg.learning.cnn.masking import hidden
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


def masked(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> list[Lender]:
    """Those that may lend to a domain of the `wanted` classes, since the others hide their rows."""
    if not lenders:
        return []
    rows = np.array([sum(lender.counts) for lender in lenders])
    public = np.array([lender.public for lender in lenders])
    lending = hidden(_weights(lenders, wanted, settings), rows, public, settings)
    return list(compress(lenders, lending))


def average(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> dict[str, Array]:
    """Of contributions that began untrained. It is empty if there are none."""
    if not lenders:
        return {}
    weights, has = _weights(lenders, wanted, settings), _classes(lenders)
    merged = _weighted(lenders, weights)
    if has[:, _NEUTRAL].any():
        # The neutral class grows timid with averaging, and with filters that never saw it.
        shares = weights / weights.sum()
        mixing, unaware = 1 - (shares**2).sum(), shares[~has[:, _NEUTRAL]].sum()
        merged["head_bias"][_NEUTRAL] += settings.neutral_lift * (mixing + unaware)
    return merged


def moved_base(
    base: Tensors, lenders: Sequence[Lender], wanted: Array, settings: Settings
) -> dict[str, Array]:
    """A trained `base`, plus the clients' mean change to it. It is empty if there are none.

    One client's change is partly its own taste. That cancels in a crowd, whose mean counts more.
    """
    if not (clients := [lender for lender in lenders if not lender.public]):
        return {}
    weights = _weights(clients, wanted, settings)
    crowd = weights.sum() ** 2 / (weights**2).sum()  # As so many lenders of equal weight.
    gain = float(settings.most_gain * crowd / (crowd + settings.half_gain))
    merged = _weighted(clients, weights)
    return {name: base[name] + gain * (merged[name] - base[name]) for name in merged}


def _classes(lenders: Sequence[Lender]) -> Array:
    return np.array([lender.counts for lender in lenders]) > 0


def _weights(lenders: Sequence[Lender], wanted: Array, settings: Settings) -> Array:
    likeness = np.where((_classes(lenders) == wanted).all(axis=1), 1, settings.unlike_weight)
    rows = [min(sum(lender.counts), settings.full_weight_rows) for lender in lenders]
    weights: Array = likeness * rows
    return weights


def _weighted(lenders: Sequence[Lender], weights: Array) -> dict[str, Array]:
    """A class's row of the head is the mean of those lenders that have the class."""
    has = _classes(lenders)
    contributions = [lender.contribution for lender in lenders]
    merged = {name: mean(contributions, name, weights) for name in (*BODY, *HEAD)}
    for row in np.flatnonzero(has.any(axis=0)):
        for name in HEAD:
            merged[name][row] = mean(contributions, name, weights * has[:, row])[row]
    return merged


def mean(networks: Sequence[Tensors], name: str, weights: Array) -> Array:
    total = np.zeros_like(networks[0][name])
    for network, share in zip(networks, (weights / weights.sum()).tolist(), strict=True):
        total += share * network[name]
    return total
