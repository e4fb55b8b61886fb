"""The merge: a weighted average of contributions, summed afresh in the order given."""

from collections.abc import Iterable, Sequence

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT
from l2pg.methods import frozen_steps
from l2pg.methods.memory import Domain
from l2pg.network.cnn import CNN, HEAD

_FULL_WEIGHT_ROWS = 1000  # A lender weighs as many as its rows, up to this, so none rules alone.
_UNLIKE = 0.2  # Lenders with other classes weigh less: binary ones would wash out the neutral.
_NEUTRAL = SENTIMENT.index("neutral")
_NEUTRAL_LIFT = 0.6  # In logits.


def average(lenders: Iterable[Domain], counts: Sequence[int] | None = None) -> dict[str, Array]:
    """The past for a domain with these label `counts`, or for all of the lenders' classes."""
    lenders = list(lenders)
    has = np.array([domain.counts for domain in lenders]) > 0
    wanted = has.any(axis=0) if counts is None else np.array(counts) > 0
    weights = np.array([min(domain.rows, _FULL_WEIGHT_ROWS) for domain in lenders], float)
    weights *= np.where((has == wanted).all(axis=1), 1, _UNLIKE)
    contributions = [domain.kept for domain in lenders]
    merged = {name: _mean(contributions, name, weights) for name in (*CNN, *HEAD)}
    for row in np.flatnonzero(has.any(axis=0)):
        for name in HEAD:
            merged[name][row] = _mean(contributions, name, weights * has[:, row])[row]
    if has[:, _NEUTRAL].any():  # Make up for the part of the filters that never saw a neutral.
        unaware = weights[~has[:, _NEUTRAL]].sum() / weights.sum()
        merged["head_bias"][_NEUTRAL] += _NEUTRAL_LIFT * unaware
    return merged


def rebuild(domain: Domain, lenders: Sequence[Domain]) -> Tensors:
    """A classifier without its rows: the merge, moved towards the domain's own contribution."""
    if not lenders:
        return domain.kept
    past, share = average(lenders, domain.counts), frozen_steps.own_share(domain.rows)
    # Averaging makes the neutral class timid, and here no training follows to mend that.
    past["head_bias"][_NEUTRAL] += _NEUTRAL_LIFT
    weights = np.array([1 - share, share])
    return {name: _mean([past, domain.kept], name, weights) for name in past}


def _mean(networks: Sequence[Tensors], name: str, weights: Array) -> Array:
    total = np.zeros_like(networks[0][name])
    for network, share in zip(networks, (weights / weights.sum()).tolist(), strict=True):
        total += share * network[name]
    return total
