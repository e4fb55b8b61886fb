"""Learn themes from reviews that people have coded, and score them on rows held out."""

from dataclasses import replace
from zlib import crc32

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import listed
from l2pg.data.coded import UNKNOWN, Coded
from l2pg.errors import InputError, option
from l2pg.models.aspects import Aspect
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import named_themes
from l2pg.models.themes import OWN, RULES, Rule, Themes
from l2pg.parallel import single_threaded_blas
from l2pg.themes.scores import ThemeScores, any_of, codes_of, judged_clauses, tally, theme_score
from l2pg.themes.teaching import Judged, as_one_rule, taught, with_rules

_FOLDS = 5
_HELD_OUT = 500  # Rows. Once so many have been scored, the other folds are not.


def with_frame(themes: Themes, coded: Coded, add: bool) -> Themes:
    """With a rule for each of the input's themes that is neither known nor dropped."""
    known = [rule for rule in themes.rules if codes_of([rule], coded)]
    if not add and (learned := [rule.theme for rule in known if rule.rows and not rule.dropped]):
        raise InputError(
            f"The domain has learned {listed(dict.fromkeys(learned))} already. Give it more rows "
            f"with {option('add', True)}, or learn themes afresh with {option('replace', True)}."
        )
    for name in filter(themes.spelled, coded.names):
        themes = as_one_rule(themes, name)
    covered = codes_of(themes.rules, coded)
    new = [Aspect(name) for place, name in enumerate(coded.names) if place not in covered]
    return named_themes(new, themes.space, themes)


def learn_codes(themes: Themes, table: ClauseTable, coded: Coded) -> tuple[Themes, ThemeScores]:
    """`table` has the clauses of the coded texts. Only the themes that they name change."""
    codes = {
        place: own
        for place, rule in enumerate(themes.rules)
        if not rule.dropped and (own := codes_of([rule], coded))
    }
    if not codes:
        raise InputError(f"Each of the input's themes was dropped: {listed(coded.names)}.")
    if not len(table := judged_clauses(table, coded)):
        raise InputError("None of the coded texts can be read.")
    columns, read = coded.marks(), np.unique(table.owners)
    marks = np.column_stack([any_of(columns[:, own]) for own in codes.values()])
    before = themes.take(list(codes))
    judged = Judged.of(before, table, marks)
    # Rows that a model picked are harder than most, so only random ones are scored.
    fair = np.array(coded.random or [coded.spans is None] * len(coded.texts))[read]
    folds = np.array([crc32(coded.texts[row].encode()) % _FOLDS for row in read])
    with single_threaded_blas():
        after = taught(before, judged)
        scored, matches, alone = _held_out(before, judged, np.where(fair, folds, -1), folds)

    truth = np.where(scored[:, None], judged.marks, UNKNOWN)
    tallies = zip(after.rules, tally(matches, truth), tally(alone, truth), strict=True)
    rules = [replace(rule, held_out=lent, alone=own) for rule, lent, own in tallies]
    scores = tuple(theme_score([rule], rule.held_out or (0, 0, 0), _label(rule)) for rule in rules)
    used = {place for own in codes.values() for place in own}
    skipped = tuple(name for place, name in enumerate(coded.names) if place not in used)
    return (
        with_rules(themes, list(codes), replace(after, rules=tuple(rules))),
        ThemeScores(scores, int(scored.sum()), len(coded.texts) - len(read), skipped),
    )


def _held_out(
    themes: Themes, judged: Judged, fair: Array, folds: Array
) -> tuple[Array, Array, Array]:
    """Which bags were scored, and their matches with and without the loans.

    `fair` is `folds`, less the bags that may not be scored.
    """
    scored = np.zeros(len(folds), bool)
    matches, alone = np.zeros((2, *judged.marks.shape), bool)
    for fold in range(_FOLDS):
        if (held := fair == fold).any() and scored.sum() < _HELD_OUT:
            rest, part = folds != fold, judged.take(held)
            learned = taught(themes, judged.take(rest)) if rest.any() else themes
            matches[held] = part.matches(learned.weights[RULES])
            alone[held] = part.matches(learned.contribution[OWN])
            scored |= held
    return scored, matches, alone


def _label(rule: Rule) -> str:
    return rule.theme if rule.name == rule.theme else f"{rule.theme} ({rule.name})"
