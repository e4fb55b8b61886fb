"""What domains lend to a theme of the same name: how their rows moved its rule, masked.

A rule is surer of the rows that it learned from than of others like them. That shows in a loan
unless other lenders drown it out. Noise hides it only by drowning the loan too, so a thin crowd
lends a projection instead: on the few directions in which public texts about the theme differ.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import fold
from l2pg.data.corpus import starter_sample
from l2pg.encoders import EncoderSpec
from l2pg.models.themes import CENTRE, LOANS, OWN, START, Themes
from l2pg.models.topics import embed, unit
from l2pg.parallel import single_threaded_blas

_LEAST_EXAMPLES = 3  # With fewer, a change says more of those reviews than of the theme.
_FULL_WEIGHT = 20  # Examples. A lender with more counts for no more.
_DIRECTIONS = 0.17  # That a lone lender may lend, for each of its rows.
_PUBLIC_CHARACTERS = 120  # Longer public texts are of several subjects.
_HALF = 10  # With so many examples of its own, a rule takes half of a loan.
_AGREES = 0.2  # The cosine between its own change and a loan, at which it trusts that fully.


def borrowed(themes: Themes, lenders: Sequence[Themes], places: Iterable[int]) -> Themes:
    """The rules at `places` take their loans afresh, with no need of their rows.

    One whose loan is the same as before stays as it is.
    """
    alike = [each for each in lenders if _space(each) == _space(themes)]
    for place in places:
        rule, own = themes.rules[place], themes.contribution[OWN][place]
        with single_threaded_blas():
            loan = _loan(themes, place, alike)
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


def _loan(themes: Themes, borrower: int, lenders: Collection[Themes]) -> Array:
    name, start = fold(themes.rules[borrower].name), themes.contribution[START][borrower]
    lent = [
        (rule, lender.contribution[OWN][place] - lender.contribution[START][place])
        for lender in lenders
        for place, rule in enumerate(lender.rules)
        if fold(rule.name) == name and rule.examples >= _LEAST_EXAMPLES and not rule.dropped
    ]
    if not lent:
        return np.zeros(len(start), np.float32)
    changes = np.array([change for _, change in lent])
    weights = np.array([min(rule.examples, _FULL_WEIGHT) for rule, _ in lent], float)
    weights /= weights.sum()
    crowd = 1 / (weights**2).sum()
    # Each lender has learned only a part of the same thing, so their mean is too cautious.
    loan = (2 - 1 / crowd) * np.average(changes, axis=0, weights=weights)
    rows = np.array([rule.rows for rule, _ in lent])
    if (directions := int(_DIRECTIONS * (rows / weights**2).min())) < len(start) - 2:
        basis = _public_basis(themes, unit(start[:-2]), directions)
        loan[:-2] = basis @ (basis.T @ loan[:-2])
    return np.asarray(loan, np.float32)


def _public_basis(themes: Themes, name: Array, directions: int) -> Array:
    """Orthonormal columns: the name, and the main directions of the public texts nearest to it."""
    texts = tuple(text for text in starter_sample().texts if len(text) <= _PUBLIC_CHARACTERS)
    points = unit(_public_topics(texts, themes.space) - themes.weights[CENTRE])
    nearest = points[np.argsort(-points @ name, kind="stable")[: 100 + 7 * directions]]
    axes = np.linalg.svd(nearest, full_matrices=False).Vh[:directions]
    return np.linalg.qr(np.vstack([name, axes]).T).Q


@lru_cache(maxsize=2)
def _public_topics(texts: tuple[str, ...], space: EncoderSpec) -> Array:
    return embed(texts, space)


def _share(change: Array, loan: Array, examples: int) -> float:
    """Less as a domain has more examples of its own, and none if they point another way."""
    if not examples:
        return 1
    agreement = float((unit(change[:-2]) * unit(loan[:-2])).sum())
    trust = np.clip(agreement / _AGREES + 2 / examples, 0, 1)
    return float(trust * _HALF / (_HALF + examples))


def _space(themes: Themes) -> object:
    return replace(themes.space, name="")
