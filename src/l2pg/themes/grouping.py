"""Sort some clauses into groups, to make a new theme or to split one."""

from collections.abc import Sequence

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import InputError
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import no_themes
from l2pg.models.themes import CENTRE, Themes
from l2pg.models.topics import unit
from l2pg.parallel import single_threaded_blas
from l2pg.themes.naming import KEPT_USES, Name, name_groups
from l2pg.themes.phrases import read_lexicon
from l2pg.themes.view import NEAR, SURE, View, competing, found_rules, nearest, some_of

_GROUPS = 8
_APART = 0.5  # The ridge between the halves of a split.


def group(
    table: ClauseTable, rows: Sequence[int] | Array, count: int | None = None
) -> list[tuple[str, list[int]]]:
    """Name the groups of like clauses among `rows`, largest first. Some clauses are in none."""
    themes, chosen = no_themes(table.space), np.sort(np.asarray(rows, int))
    with single_threaded_blas():
        groups = _groups(table.take(chosen), themes, count or _GROUPS, NEAR, ())
    found = [(name.text, chosen[members].tolist()) for name, members in groups]
    return sorted(found, key=lambda each: -len(each[1]))


def with_group(
    themes: Themes, name: str, table: ClauseTable, rows: Sequence[int] | Array
) -> Themes:
    """With a new theme, of the clauses that are like these."""
    view = View.of(table, themes)
    with single_threaded_blas():
        points = view.points(table.take(np.asarray(rows)))
        slope = unit(points.sum(axis=0))
        least = np.clip(np.quantile(points @ slope, 0.1), NEAR, SURE)
        return themes.extended(found_rules([themes.free(name)]), view.linear(slope[None], least))


def split(themes: Themes, name: str, table: ClauseTable) -> Themes:
    """Two themes in the place of one. A merged theme falls into its parts again."""
    places = themes.places(name)
    rest = themes.take([place for place in range(len(themes.rules)) if place not in places])
    if len(places) > 1:
        return themes.parted(name)
    rows = np.flatnonzero(themes.alone().only([name]).strengths(table)[:, 0] > 0)
    with single_threaded_blas():
        halves = _groups(table.take(rows), themes, 2, -np.inf, rest.names)
        if sum(half.uses >= KEPT_USES for half, _ in halves) < 2:
            raise InputError(f"'{name}' cannot be split, since its clauses are few or all alike.")
        view = View.of(table, themes)
        points = view.points(table)
        sums = np.array([points[rows[members]].sum(axis=0) for _, members in halves])
        slopes = competing(unit(sums), _APART)
        # Each takes a few more clauses than its half has, so the two stand for the whole.
        least = [
            np.quantile(points @ slope, 1 - members.sum() / len(table))
            for slope, (_, members) in zip(slopes, halves, strict=True)
        ]
        rules = found_rules(half.text for half, _ in halves)
        return rest.extended(rules, view.linear(slopes, np.array(least) - 0.01))


def _groups(
    table: ClauseTable, themes: Themes, count: int, least: float, taken: Sequence[str]
) -> list[tuple[Name, Array]]:
    """Each clause goes to the nearest group, if it is that near."""
    if not len(table):
        return []
    view, some = View.of(table, themes), some_of(table)
    lexicon, weights = read_lexicon(some, themes.weights[CENTRE]), view.weights(some)
    if not len(middles := view.middles(view.points(some), weights, lexicon, count)):
        return []

    def members(clauses: ClauseTable) -> Array:
        return nearest(view.points(clauses) @ middles.T, least)

    likeness = middles @ view.meanings(lexicon.phrases).T
    names = name_groups(members(some), weights, lexicon.phrases, likeness, taken)
    return [(name, own) for name, own in zip(names, members(table).T, strict=True) if name]
