"""Find a file's themes. Each of its phrases stands for the clauses that are like its own.

Those that cover most of what is said are chosen greedily, with complaints counting for more, and
then move to the middle of their clauses as in k-means. Only words and topic vectors are read, and
never a classifier, so no lender has any bearing on what is found.
"""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from zlib import crc32

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import InputError, option
from l2pg.models.aspects import MAX_KEPT
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import no_themes
from l2pg.models.themes import CENTRE, Themes
from l2pg.parallel import single_threaded_blas
from l2pg.themes.naming import KEPT_USES, name_groups
from l2pg.themes.phrases import LEAST_REVIEWS, read_lexicon
from l2pg.themes.view import NEAR, SLACK, SURE, View, competing, found_rules, nearest

MAX_THEMES = 60
_PROPOSALS = 5  # The most new themes, by default, beside kept ones.
_SAMPLE_CHARACTERS = 1_200_000  # About 20,000 clauses.
_LONG_TEXT = 20_000  # Characters. Longer texts join the sample last, so that a few cannot fill it.
_RIDGE = 5.0  # The less, the more a rule discounts what it shares with the others.
_REPEATS = 0.5  # The share of a theme's clauses that another may have too.
_NEWS = 0.02  # The share of the reviews that a proposed theme must add.


def sample(texts: Iterable[str]) -> list[str]:
    """Enough distinct texts to find themes on, which do not depend on their order."""
    shuffled = sorted(
        set(filter(None, texts)),
        key=lambda text: (len(text) > _LONG_TEXT, crc32(text.encode()), text),
    )
    return shuffled[: bisect(list(accumulate(map(len, shuffled))), _SAMPLE_CHARACTERS) or 1]


def find(
    table: ClauseTable, count: int | None = None, kept: Themes | None = None, uses: int = KEPT_USES
) -> Themes:
    """The `kept` themes as they are, and at most `count` new ones from what they miss.

    A name must be one that so many distinct reviews use. Fewer `uses` add themes, and change none.
    """
    if count is not None and not 0 < count <= MAX_THEMES:
        raise InputError(f"{option('count')} is from 1 to {MAX_THEMES} themes, not {count}.")
    themes, table = kept or no_themes(table.space), _sampled(table)
    usual = _PROPOSALS if themes.names else 16 if len(table.texts) >= 1000 else 12
    count = min(count or usual, MAX_KEPT - len(themes.names))
    if not len(table):
        return themes
    with single_threaded_blas():
        known = themes.alone().rule_strengths(table) > 0
        lexicon = read_lexicon(table, themes.weights[CENTRE])
        view = View.of(table, themes, lexicon.brands)
        points, weights = view.points(table), view.weights(table)
        spare = count // 3 + 2  # Some will turn out to be repeats.
        middles = view.middles(points, weights * ~known.any(axis=1), lexicon, count + spare)
        least = max(LEAST_REVIEWS, _NEWS * len(table.texts) * bool(themes.names))
        closest = nearest(points @ middles.T, view.floor(points, lexicon))
        slopes = competing(middles, _RIDGE)
        fits = points @ slopes.T
        bounds = np.array([_bound(*each) for each in zip(fits.T, closest.T, strict=True)])
        chosen = _distinct(fits > bounds, known, table, least)
        taken = [name for rule in themes.rules for name in (rule.name, rule.theme)]
        likeness = slopes[chosen] @ view.meanings(lexicon.phrases).T
        names = name_groups((fits > bounds)[:, chosen], weights, lexicon.phrases, likeness, taken)
    named = [(place, name) for place, name in zip(chosen, names, strict=True) if name][:count]
    found = {place: name.text for place, name in named if name.uses >= uses}
    return themes.extended(found_rules(found.values()), view.linear(slopes, bounds)[list(found)])


def _sampled(table: ClauseTable) -> ClauseTable:
    """The clauses of a sample of the texts, in the sample's order."""
    positions = {table.texts[position]: position for position in np.unique(table.owners).tolist()}
    return table.of_texts([positions[text] for text in sample(table.texts) if text in positions])


def _bound(fits: Array, closest: Array) -> float:
    """The likeness from which a rule best picks the clauses that are nearest to it, by F1."""
    order = np.argsort(-fits)
    hits = np.cumsum(closest[order])
    best = (hits / (np.arange(1, len(fits) + 1) + closest.sum())).argmax()
    return float(np.clip(fits[order[best]] - SLACK, NEAR, SURE))


def _distinct(members: Array, known: Array, table: ClauseTable, least: float) -> list[int]:
    """The columns that have enough reviews of their own, and repeat no earlier or `known` one."""
    chosen, missed = list[int](), ~known.any(axis=1)
    for place, own in enumerate(members.T):
        shared = [(own & ~missed).sum(), *members[own][:, chosen].sum(axis=0)]
        reviews = len(np.unique(table.owners[own & missed]))
        if reviews >= least and max(shared) <= _REPEATS * own.sum():
            chosen.append(place)
    return chosen
