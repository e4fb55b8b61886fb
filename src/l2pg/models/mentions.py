"""What texts say of their themes: the clauses that match, and the class that they vote for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import NEUTRAL, LabelSet
from l2pg.models.aspects import Aspect
from l2pg.models.clause_table import ClauseTable, reads
from l2pg.models.clauses import Clauses
from l2pg.models.matching import named_themes
from l2pg.models.predictions import Mention
from l2pg.models.themes import Themes

_NEUTRAL_VOTE = 0.25  # A clause on its own seems more neutral than it is.


class Opinion(NamedTuple):
    """What the text at `position` says of the theme `subject`, and the clause that says it best.

    `strength` is that clause's logit for the theme.
    """

    position: int
    subject: int
    start: int
    end: int
    label: str
    confidence: float
    strength: float


def find_mentions(
    themes: Themes, texts: Sequence[str], clauses: Sequence[Clauses | None], label_set: LabelSet
) -> list[dict[str, Mention]]:
    """For each text, what it says of each theme that it mentions, by the theme's name."""
    names, found = themes.names, list[dict[str, Mention]]({} for _ in texts)
    for position, subject, start, end, label, confidence, _ in opinions_of(
        themes, texts, clauses, label_set
    ):
        clause = texts[position][start:end]
        found[position][names[subject]] = Mention(label, confidence, clause, start, end)
    return found


def opinions_of(
    themes: Themes, texts: Sequence[str], clauses: Sequence[Clauses | None], label_set: LabelSet
) -> list[Opinion]:
    """In the order of the texts. Those that the themes' encoder cannot read go by the names."""
    opinions = find_opinions(themes, ClauseTable.of(texts, clauses, themes.space), label_set)
    unread = [each if each and not reads(themes.space, each.space) else None for each in clauses]
    if themes.names and (space := next((each.space for each in unread if each), None)):
        named = named_themes([_aspect(themes, name) for name in themes.names], space)
        opinions += find_opinions(named, ClauseTable.of(texts, unread, space), label_set)
    return sorted(opinions)


def find_opinions(
    themes: Themes, table: ClauseTable, label_set: LabelSet, strengths: Array | None = None
) -> list[Opinion]:
    """One for each text and theme that it speaks of. The plainer a clause, the more it counts.

    A caller that has the themes' `strengths` for the table may pass them.
    """
    strengths = themes.strengths(table) if strengths is None else strengths
    rows, subjects = np.nonzero(strengths > 0)
    if not len(rows):
        return []
    pairs = table.owners[rows] * strengths.shape[1] + subjects
    order = np.argsort(pairs, kind="stable")
    rows, subjects = rows[order], subjects[order]
    _, firsts, groups = np.unique(pairs[order], return_index=True, return_inverse=True)

    votes = strengths[rows, subjects, None] * table.probabilities[rows].astype(float)
    if NEUTRAL in label_set:
        votes[:, label_set.index(NEUTRAL)] *= _NEUTRAL_VOTE
    totals = np.add.reduceat(votes, firsts)
    winners = totals.argmax(axis=1)
    best = np.lexsort((-votes[np.arange(len(rows)), winners[groups]], groups))[firsts]
    rows, subjects = rows[best], subjects[best]
    columns = (
        table.owners[rows].tolist(),
        subjects.tolist(),
        *table.spans[rows].T.tolist(),
        [label_set[winner] for winner in winners],
        (totals.max(axis=1) / totals.sum(axis=1)).tolist(),
        strengths[rows, subjects].tolist(),
    )
    return list(map(Opinion._make, zip(*columns, strict=True)))


def _aspect(themes: Themes, name: str) -> Aspect:
    return Aspect(name, tuple(hint for rule in themes.rules_of(name) for hint in rule.hints))
