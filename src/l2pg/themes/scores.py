"""How well themes agree with the codes that people gave."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import fold, listed
from l2pg.data.coded import NO, UNKNOWN, YES, Coded
from l2pg.errors import InputError
from l2pg.models.clause_table import ClauseTable
from l2pg.models.themes import Rule, Tally, Themes

_FEW, _PLENTY = 10, 50  # Examples. Between these, a theme needs more only if its score is poor.
_POOR = 0.6  # F1.


class ThemeScore(NamedTuple):
    """Counts of scored reviews. The theme learned from so many `examples`, and may be `lent`."""

    name: str
    hits: int
    false_alarms: int
    misses: int
    examples: int = 0
    lent: bool = False

    @property
    def reviews(self) -> int:
        """Those that people gave the theme."""
        return self.hits + self.misses

    @property
    def precision(self) -> float | None:
        return _share(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> float | None:
        return _share(self.hits, self.reviews)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.hits, self.hits + self.false_alarms + self.reviews)

    @property
    def needs_examples(self) -> bool:
        few = self.examples < _FEW and not self.lent
        return few or (self.examples < _PLENTY and (self.f1 or 0) < _POOR)


@dataclass(frozen=True)
class ThemeScores:
    """Of so many `rows`. Others were `unread`, and the input's `skipped` themes took no part."""

    themes: tuple[ThemeScore, ...]
    rows: int
    unread: int = 0
    skipped: tuple[str, ...] = ()

    @property
    def micro_f1(self) -> float | None:
        wrong = sum(each.false_alarms + each.misses for each in self.themes)
        hits = sum(each.hits for each in self.themes)
        return _share(2 * hits, 2 * hits + wrong)

    @property
    def macro_f1(self) -> float | None:
        """Over the themes that people or the rules gave to any review."""
        scores = [each.f1 for each in self.themes if each.f1 is not None]
        return _share(sum(scores), len(scores))

    def to_dict(self) -> dict[str, Any]:
        derived = ("reviews", "precision", "recall", "f1", "needs_examples")
        return {
            "rows": self.rows,
            "unread": self.unread,
            "micro_f1": self.micro_f1,
            "macro_f1": self.macro_f1,
            "themes": [
                each._asdict() | {key: getattr(each, key) for key in derived}
                for each in self.themes
            ],
            "skipped_themes": list(self.skipped),
        }


def evaluate(themes: Themes, table: ClauseTable, coded: Coded) -> ThemeScores:
    """`table` has the clauses of the coded texts. Themes that they never judge are left out."""
    columns, names = coded.marks(), []
    marks, used = [], set[int]()
    for name in themes.names:
        rules = themes.rules_of(name)
        if own := codes_of(rules, coded):
            marks.append(any_of(columns[:, own]))
        elif coded.complete and coded.spans is None and rules[0].origin != "found":
            marks.append(np.full(len(columns), NO))
        else:
            continue
        names.append(name)
        used.update(own)
    if not used:
        raise InputError(
            f"The input codes none of the domain's themes. It has {listed(coded.names)}, and the "
            f"domain has {listed(themes.names) or 'none'}."
        )
    table = judged_clauses(table, coded)
    if not len(read := np.unique(table.owners)):
        raise InputError("None of the coded texts can be read.")
    matches = table.highest(themes.only(names).strengths(table))[read] > 0
    tallies = tally(matches, np.column_stack(marks)[read])
    scores = [theme_score(themes.rules_of(n), each) for n, each in zip(names, tallies, strict=True)]
    skipped = tuple(name for place, name in enumerate(coded.names) if place not in used)
    return ThemeScores(tuple(scores), len(read), len(coded.texts) - len(read), skipped)


def codes_of(rules: Sequence[Rule], coded: Coded) -> list[int]:
    """The places of the input's themes that stand for these rules, under any name they have had."""
    names = {fold(name) for rule in rules for name in (rule.theme, rule.name, *rule.formerly)}
    return [place for place, name in enumerate(coded.names) if fold(name) in names]


def any_of(marks: Array) -> Array:
    """One column of marks from several."""
    return np.select([(marks == YES).any(axis=1), (marks == NO).all(axis=1)], [YES, NO], UNKNOWN)


def judged_clauses(table: ClauseTable, coded: Coded) -> ClauseTable:
    """Where people judged a part of each text, the clauses that touch it."""
    if coded.spans is None or not len(table):
        return table
    starts, ends = np.array(coded.spans)[table.owners].T
    return table.take((table.spans[:, 0] < ends) & (table.spans[:, 1] > starts))


def tally(matches: Array, marks: Array) -> list[Tally]:
    """For each column."""
    kinds = (matches & (marks == YES), matches & (marks == NO), ~matches & (marks == YES))
    return list(zip(*(each.sum(axis=0).tolist() for each in kinds), strict=True))


def theme_score(rules: Sequence[Rule], counts: Tally, name: str | None = None) -> ThemeScore:
    examples, lent = sum(rule.examples for rule in rules), any(rule.lent for rule in rules)
    return ThemeScore(name or rules[0].theme, *counts, examples, lent)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
