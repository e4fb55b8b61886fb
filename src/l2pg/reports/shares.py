"""Each class's share of a file, as counted or corrected for the classifier's own errors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import wilson

Interval = tuple[float, float]
Confusion = Mapping[str, Mapping[str, int]]

_DRAWS = 2000
_DRAWN_CELLS = 10_000_000  # Fewer draws are made of a large confusion matrix.
_STEPS = 40

# These were chosen on training rows. Priors are in rows.
_LEAST_HELD, _LEAST_HELD_A_CLASS = 20, 5  # With fewer, correcting adds more error than it removes.
_DOUBT, _DOUBTED_SKILL = 6.0, 0.2  # A rare class may be one that the classifier seldom finds.
_TRUST, _TRUSTED_SKILL = 4.0, 0.8
_SPREAD, _PULL = 0.5, 0.5
_ODDS_ALIKE = 0.5
_COUNTS_WEIGHT = 40  # So many held-out rows make half of the correction.


@dataclass(frozen=True)
class Share:
    """A class's `share` of the reviews, with its 95% `interval`. `count` is the model's own.

    `if_alike` is the narrower interval that holds if the labelled rows are a fair sample of this
    file. It is given only for a corrected share, and only where the counts agree with that.
    """

    count: int
    share: float
    interval: Interval
    if_alike: Interval | None = None


def counted_shares(counts: Mapping[str, int]) -> dict[str, Share]:
    """The intervals allow for the number of reviews, and not for the classifier's errors."""
    rows = sum(counts.values())
    return {name: Share(n, n / rows, wilson(n, rows)) for name, n in counts.items()}


def pooled_shares(*parts: Mapping[str, Share]) -> dict[str, Share]:
    """The shares of several sets of rows together. Their intervals' ends are averaged too."""
    sizes = [sum(share.count for share in part.values()) for part in parts]

    def mean(values: Sequence[Interval]) -> Interval:
        low, high = np.average(values, axis=0, weights=sizes).tolist()
        return low, high

    def pooled(shares: Sequence[Share]) -> Share:
        narrow = any(each.if_alike for each in shares)
        return Share(
            sum(each.count for each in shares),
            float(np.average([each.share for each in shares], weights=sizes)),
            mean([each.interval for each in shares]),
            mean([each.if_alike or each.interval for each in shares]) if narrow else None,
        )

    return {name: pooled([part[name] for part in parts]) for name in parts[0]}


def rows_to_correct(classes: int) -> int:
    """How many held-out rows a correction needs."""
    return max(_LEAST_HELD, _LEAST_HELD_A_CLASS * classes)


def corrected_shares(counts: Mapping[str, int], confusion: Confusion) -> dict[str, Share]:
    """Correct the counts by the held-out `confusion`, which goes by label and then by prediction.

    The intervals hold whatever the file's mix of classes. The shares weigh that case against a
    file with the labelled rows' own mix, by how well each explains the counts. The errors are
    those of a copy of the classifier, on a few rows, so the counts keep a say in both.
    """
    counted = np.array(list(counts.values()), float)
    held = np.array([[confusion.get(a, {}).get(b, 0) for b in counts] for a in counts], float)
    random, draws = np.random.default_rng(0), min(_DRAWS, _DRAWN_CELLS // held.size)
    predicted = _dirichlet(counted + 0.5, draws, random)
    any_mix, same_mix = _any_mix(predicted, held, random), _same_mix(predicted, held, random)
    alike = _chance_alike(counted, held.sum(axis=0))
    solved = alike * same_mix.mean(axis=0) + (1 - alike) * any_mix.mean(axis=0)
    plain = counted / counted.sum()
    shares = np.average([solved, plain], axis=0, weights=[held.sum(), _COUNTS_WEIGHT])
    narrow = _interval(same_mix, shares)
    wide = _interval(any_mix, plain, *(narrow if alike > 0.5 else [shares]))
    return {
        name: Share(
            counts[name],
            float(shares[i]),
            (float(wide[0, i]), float(wide[1, i])),
            (float(narrow[0, i]), float(narrow[1, i])) if alike > 0.5 else None,
        )
        for i, name in enumerate(counts)
    }


def _any_mix(predicted: Array, held: Array, random: np.random.Generator) -> Array:
    """For each plausible error matrix, the true shares that would give the predicted ones.

    Expectation-maximisation starts from random shares and is pulled slightly towards them, so
    what the counts cannot tell stays as uncertain as it is.
    """
    classes, rows, right = len(held), held.sum(), np.eye(len(held))
    guesses = (held.sum(axis=0) + 1 / classes) / (rows + 1)
    doubt = _DOUBT / classes
    prior = doubt * (_DOUBTED_SKILL * right + (1 - _DOUBTED_SKILL) * guesses)
    # Among many classes, the others show what to expect of each.
    skill = held.trace() / rows
    prior += max(2 - doubt, 0) * (skill * right + (1 - skill) * guesses)
    errors = _dirichlet(held + prior, len(predicted), random)
    start = shares = _dirichlet(np.full(classes, _SPREAD), len(predicted), random)
    for _ in range(_STEPS):
        ratios = predicted / np.einsum("dt,dtp->dp", shares, errors)
        fitted = shares * np.einsum("dtp,dp->dt", errors, ratios)
        shares = (rows * fitted + _PULL * start) / (rows + _PULL)
    return shares


def _same_mix(predicted: Array, held: Array, random: np.random.Generator) -> Array:
    """Each predicted class is split as its held-out rows' labels were."""
    prior = _TRUST * (_TRUSTED_SKILL * np.eye(len(held)) + (1 - _TRUSTED_SKILL) / len(held))
    shares: Array = np.einsum(
        "dp,dpt->dt", predicted, _dirichlet(held.T + prior, len(predicted), random)
    )
    return shares


def _chance_alike(counted: Array, held: Array) -> float:
    """How likely it is that the held-out predictions have the file's mix, and not just any."""

    def evidence(prior: Array) -> float:
        each = sum(map(math.lgamma, prior + held)) - sum(map(math.lgamma, prior))
        return each + math.lgamma(prior.sum()) - math.lgamma(prior.sum() + held.sum())

    against = evidence(np.ones(len(held))) - evidence(counted + 0.5)
    return _ODDS_ALIKE / (_ODDS_ALIKE + math.exp(min(against, 100)))


def _interval(draws: Array, *within: Array) -> Array:
    """The middle 95% of the draws, widened to hold the given values."""
    ends = np.vstack([np.percentile(draws, [2.5, 97.5], axis=0), *within])
    return np.stack([ends.min(axis=0), ends.max(axis=0)])


def _dirichlet(weights: Array, draws: int, random: np.random.Generator) -> Array:
    drawn = random.gamma(weights, size=(draws, *weights.shape)) + 1e-12
    shares: Array = drawn / drawn.sum(axis=-1, keepdims=True)
    return shares
