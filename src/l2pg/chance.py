"""Intervals, and tests of whether a difference is more than chance."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from l2pg.arrays import Array

LEVEL = 0.05
Z = 1.959964  # Standard errors to each side of a 95% interval.
_LEAST_FOR_TREND = 20  # Of hits and of misses. With fewer, the normal curve is too rough.


def wilson(hits: float, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    middle = hits + Z**2 / 2
    margin = Z * math.sqrt(hits * (rows - hits) / rows + Z**2 / 4)
    return max(middle - margin, 0) / (rows + Z**2), min((middle + margin) / (rows + Z**2), 1)


def sign_test(wins: int, losses: int, chance: float = 0.5) -> float:
    """How likely so many wins or more are, if each has that `chance`: the binomial tail."""
    tosses = wins + losses
    logs, k = _log_factorials(tosses), np.arange(wins, tosses + 1)
    ways = logs[tosses] - logs[k] - logs[tosses - k]
    return float(np.exp(ways + k * math.log(chance) + (tosses - k) * math.log(1 - chance)).sum())


def fisher(hits: int, rows: int, all_hits: int, all_rows: int, mid: bool = False) -> float:
    """The two-sided exact p-value that some rows have as many hits as any others of them all.

    Lancaster's `mid` p-value counts half of the outcomes that are just as rare. It errs about as
    often as its level says, where the exact one errs less often and so finds less.
    """
    logs = _log_factorials(all_rows)
    possible = np.arange(max(0, rows + all_hits - all_rows), min(rows, all_hits) + 1)
    misses, others = rows - possible, all_hits - possible
    ways = -(logs[possible] + logs[misses] + logs[others] + logs[all_rows - all_hits - misses])
    chances = np.exp(ways - ways.max())
    seen = chances[hits - possible[0]]
    as_rare, rarer = (chances[chances <= seen * (1 + slack)].sum() for slack in (1e-7, -1e-7))
    return float(((as_rare + rarer) / 2 if mid else as_rare) / chances.sum())


def trend(times: Array, hits: Array) -> tuple[float, bool]:
    """The Cochran-Armitage test's two-sided p-value, and whether the hits come late.

    Times count by rank, so that a few very early rows cannot make a trend.
    """
    _, inverse, counts = np.unique(times, return_inverse=True, return_counts=True)
    if min(hits.sum(), (~hits).sum()) < _LEAST_FOR_TREND or len(counts) < 2:
        return 1.0, False
    ranks = (counts.cumsum() - counts / 2)[inverse]
    z = float(np.corrcoef(ranks, hits)[0, 1]) * math.sqrt(len(hits) - 1)
    return math.erfc(abs(z) / math.sqrt(2)), z > 0


def holm(p_values: Sequence[float], weights: Sequence[float] | None = None) -> list[float]:
    """P-values that allow for how many there are: below `LEVEL`, so is the risk of any fluke.

    The tests share that risk by their `weights`, which must not depend on how they came out.
    """
    shares = np.ones(len(p_values)) if weights is None else np.asarray(weights, float)
    order = np.argsort(ratios := np.asarray(p_values) / shares)
    adjusted = np.empty(len(order))
    scaled = ratios[order] * shares[order][::-1].cumsum()[::-1]
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted]


@lru_cache(maxsize=4)
def _log_factorials(most: int) -> Array:
    return np.concatenate([[0], np.cumsum(np.log(np.arange(1, most + 1)))])
