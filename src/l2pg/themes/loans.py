"""What domains lend to a theme of the same name: how their rows moved its rule, masked."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import fold
from l2pg.models.themes import LOANS, OWN, START, Themes
from l2pg.models.topics import unit

_LEAST_EXAMPLES = 3  # With fewer, a change says more of those reviews than of the theme.
_FULL_WEIGHT = 20  # Examples. A lender with more counts for no more.
_NOISE = 1.0
_HALF = 10  # With so many examples of its own, a rule takes half of a loan.
_AGREES = 0.2


def borrowed(themes: Themes, lenders: Sequence[Themes], places: Iterable[int]) -> Themes:
    """The rules at `places` take their loans afresh, with no need of their rows.

    One whose loan is the same as before stays as it is.
    """
    alike = [each for each in lenders if _space(each) == _space(themes)]
    for place in places:
        rule, own = themes.rules[place], themes.contribution[OWN][place]
        loan = _loan(rule.name, alike, len(own))
        if not np.array_equal(loan, themes.weights[LOANS][place]):
            change = own - themes.contribution[START][place]
            mixed = own + _share(change, loan, rule.examples) * loan
            lent = bool(loan.any())
            rule = replace(rule, lent=lent, held_out=None if lent else rule.alone)
            themes = themes.changed({place: rule}, rules=mixed, loans=loan)
    return themes


def may_borrow(themes: Themes) -> list[int]:
    """No user gave a found theme's name, and its counts must stay as they were found."""
    return [i for i, rule in enumerate(themes.rules) if rule.origin != "found" and not rule.dropped]


def _loan(name: str, lenders: Collection[Themes], width: int) -> Array:
    lent = [
        (rule, lender.contribution[OWN][place] - lender.contribution[START][place])
        for lender in lenders
        for place, rule in enumerate(lender.rules)
        if fold(rule.name) == fold(name) and rule.examples >= _LEAST_EXAMPLES and not rule.dropped
    ]
    if not lent:
        return np.zeros(width, np.float32)
    changes = np.array([change for _, change in lent])
    weights = np.array([min(rule.examples, _FULL_WEIGHT) for rule, _ in lent], float)
    weights /= weights.sum()
    crowd = 1 / (weights**2).sum()
    # Each lender has learned only a part of the same thing, so their mean is too cautious.
    loan = (2 - 1 / crowd) * np.average(changes, axis=0, weights=weights)
    examples = np.array([rule.examples for rule, _ in lent])
    plainest = (weights * np.linalg.norm(changes[:, :-2], axis=1) / examples**0.5).max()
    # The seed is the lenders' own weights and nothing else, so removal stays exact.
    random = np.random.default_rng(list(hashlib.sha256(changes.tobytes()).digest()))
    loan[:-2] += _NOISE * plainest * unit(random.normal(size=width - 2))
    return np.asarray(loan, np.float32)


def _share(change: Array, loan: Array, examples: int) -> float:
    """Less as a domain has more examples of its own, and none if they point another way."""
    if not examples:
        return 1
    agreement = float((unit(change[:-2]) * unit(loan[:-2])).sum())
    trust = np.clip(agreement / _AGREES + 2 / examples, 0, 1)
    return float(trust * _HALF / (_HALF + examples))


def _space(themes: Themes) -> object:
    return replace(themes.space, name="")
