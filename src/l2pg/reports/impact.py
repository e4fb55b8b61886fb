"""What each theme's complaints cost: how far a mean score would rise without them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import Z

_RIDGE = 0.2  # In rows. It settles themes that always come together, or that cover every row.
_LEAST_ROWS = 20


@dataclass(frozen=True, eq=False)
class Measure:
    """A score for each row, or NaN. `name` completes "Without them, ... would rise".

    It is on the scale of the ratings, or else in `points` of a hundred. It is `by_model` if the
    reviewers gave no ratings, and the words stand in for them.
    """

    name: str
    values: Array = field(repr=False)
    points: bool
    by_model: bool = False

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.values))


class Impact(NamedTuple):
    """The `rise` of the mean, with its 95% interval, and what `each` complaint costs its review."""

    rise: float
    low: float
    high: float
    each: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0


def impacts(values: Array, copies: Array, complaints: Sequence[Array]) -> list[Impact] | None:
    """For each theme, from the rows that complain of it.

    The scores are regressed on all themes at once, so none is blamed for the company that it
    keeps. Errors are MacKinnon and White's (1985) HC3. `copies` count in the mean, but are no
    evidence. There is no answer from too few scores, or from scores that are all the same.
    """
    marks = np.zeros((len(values), len(complaints) + 1), bool)
    marks[:, -1] = True
    for column, rows in enumerate(complaints):
        marks[rows, column] = True
    known = ~np.isnan(values)
    x, y = marks[known & ~copies].astype(float), values[known & ~copies]
    if len(y) < _LEAST_ROWS or not np.ptp(y):
        return None
    prior = np.diag([_RIDGE] * (x.shape[1] - 1) + [0])
    weights = x @ np.linalg.inv(x.T @ x + prior)
    effects, leverage = y @ weights, np.einsum("ij,ij->i", weights, x)
    residuals = (y - x @ effects) / (1 - leverage)
    # A few complaints that happen to agree would otherwise seem exact.
    squares = (residuals**2, np.full(len(y), np.mean(residuals**2)))
    robust, plain = (np.einsum("i,ij,ij->j", each, weights, weights) for each in squares)
    few = x.sum(axis=0) < _LEAST_ROWS
    variances = np.where(few, np.maximum(robust, plain), robust)
    costs, shares = 0 - effects, marks[known].mean(axis=0)
    # The number of complaints is as much a matter of chance as their cost.
    margins = Z * np.sqrt(shares**2 * variances + costs**2 * shares * (1 - shares) / len(y))
    rises = shares * costs
    found = np.stack([rises, rises - margins, rises + margins, costs])
    return [Impact(*each) for each in found.T[:-1].tolist()]
