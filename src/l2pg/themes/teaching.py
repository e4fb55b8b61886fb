"""Learn rules from people's judgements of reviews, or of single clauses.

A review has a theme if any of its clauses does, so its logit is the log-sum-exp of theirs. A rule
moves from where it stood, under an L2 penalty.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Array
from l2pg.data.coded import UNKNOWN, YES
from l2pg.descent import minimise
from l2pg.models.aspects import Aspect
from l2pg.models.clause_table import ClauseTable
from l2pg.models.cues import cue_scores
from l2pg.models.matching import named_themes
from l2pg.models.themes import LOANS, OWN, RULES, START, Themes
from l2pg.models.topics import unit
from l2pg.parallel import single_threaded_blas

_PENALTY = 0.12  # On half the squared change, against the summed loss.
_FIRMER = 0.015  # What each earlier example adds to it.
_FIRST = 30  # How many times as firm a rule is against its first answer.
MATCH = -1.5  # The logit from which a match pays, by F1. Stored rules count from there.
_BIAS, _CUES = 0.7, 1.0  # How freely the bias and the cues' gain move, beside one for a weight.
_TRUST = 0.15  # The same for the share of a loan.
_BLUR = 1.0  # The noise in a change from one example, as a share of its length.


@dataclass(frozen=True, eq=False)
class Judged:
    """Bags of clauses, with a row of `marks` for each and a column for each rule being taught.

    A bag is a review, or one clause. `bags` has each clause's, and never falls.
    """

    points: Array
    cues: Array
    bags: Array
    marks: Array

    @classmethod
    def of(cls, themes: Themes, table: ClauseTable, marks: Array) -> "Judged":
        """`marks` has a row for each of the table's texts. Those with no clause are left out."""
        read, bags = np.unique(table.owners, return_inverse=True)
        cues = cue_scores([rule.cues for rule in themes.rules], table.clauses())
        return cls(themes.points(table), cues, bags, marks[read])

    def take(self, chosen: Array) -> "Judged":
        """`chosen` has a truth value for each bag."""
        rows = chosen[self.bags]
        bags = (np.cumsum(chosen) - 1)[self.bags[rows]]
        return Judged(self.points[rows], self.cues[rows], bags, self.marks[chosen])

    @property
    def firsts(self) -> Array:
        return np.flatnonzero(np.diff(self.bags, prepend=-1))

    def logits(self, weights: Array) -> Array:
        logits: Array = self.points @ weights[:, :-2].T + self.cues * weights[:, -2]
        logits += weights[:, -1]
        return logits

    def matches(self, weights: Array) -> Array:
        matches: Array = np.maximum.reduceat(self.logits(weights), self.firsts) > 0
        return matches


def teach(
    themes: Themes,
    name: str,
    table: ClauseTable,
    clauses: Mapping[int, bool] | None = None,
    reviews: Mapping[int, bool] | None = None,
) -> Themes:
    """Learn one theme from answers about the table's `clauses`, by row, and `reviews`, by position.

    They add to whatever its rule has learned already.
    """
    bags = [(np.array([row]), answer) for row, answer in sorted((clauses or {}).items())]
    for position, answer in sorted((reviews or {}).items()):
        if len(rows := np.arange(*np.searchsorted(table.owners, [position, position + 1]))):
            bags.append((rows, answer))
    if not bags:
        return themes
    part = table.take(np.concatenate([rows for rows, _ in bags]))
    owners = np.repeat(np.arange(len(bags)), [len(rows) for rows, _ in bags])
    themes = as_one_rule(themes, name)
    one, marks = themes.only([name]), np.array([[answer] for _, answer in bags], np.int8)
    judged = replace(Judged.of(one, part, np.zeros(len(table.texts))), bags=owners, marks=marks)
    with single_threaded_blas():
        # The first answers must not overturn a rule that was nearly right.
        learned = taught(one, judged, firmness=1 + _FIRST / len(bags) ** 2)
    return with_rules(themes, themes.places(name), learned)


def taught(themes: Themes, judged: Judged, firmness: float = 1) -> Themes:
    """Each rule learns twice: from the domain's own rule, and if it has a loan, with that."""
    penalties = firmness * np.array([_PENALTY + _FIRMER * rule.examples for rule in themes.rules])
    own = _fit(judged, themes.contribution[OWN], penalties)
    rules, lent = own, np.array([rule.lent for rule in themes.rules])
    if lent.any():
        joint = _fit(judged, themes.weights[RULES], penalties, themes.weights[LOANS])
        rules = np.where(lent[:, None], joint, own)
    rows, examples = (judged.marks != UNKNOWN).sum(axis=0), (judged.marks == YES).sum(axis=0)
    counted = {
        place: replace(
            rule,
            origin="learned",
            rows=rule.rows + int(rows[place]),
            examples=rule.examples + int(examples[place]),
            held_out=None,
            alone=None,
        )
        if rows[place]
        else rule
        for place, rule in enumerate(themes.rules)
    }
    return themes.changed(counted, rules=rules, own=own, start=_starts(themes, rows > 0))


def _starts(themes: Themes, judged: Array) -> Array:
    """Once people have judged a found theme, it lends all that it knows beyond its name."""
    starts = themes.contribution[START].copy()
    for place, rule in enumerate(themes.rules):
        if rule.origin == "found" and judged[place]:
            starts[place] = named_themes([Aspect(rule.name)], themes.space).weights[RULES][0]
            starts[place, -2] = 0  # It has no cues.
    return starts


def with_rules(themes: Themes, places: Sequence[int], others: Themes) -> Themes:
    """With the rules of `others` at these places."""
    tensors = {**others.weights, **others.contribution}
    rows = {key: tensors[key] for key in (RULES, LOANS, START, OWN)}
    return themes.changed(dict(zip(places, others.rules, strict=True)), **rows)


def as_one_rule(themes: Themes, name: str) -> Themes:
    """A merged theme must become one rule before it can learn.

    That is the mean direction of its parts, and takes in the middle of each part as the part did.
    """
    first, *others = places = themes.places(name)
    if not others:
        return themes
    parts = themes.take(places)

    def joined(weights: Array) -> Array:
        slopes = weights[:, :-2]
        lengths, direction = np.linalg.norm(slopes, axis=1), unit(unit(slopes).sum(axis=0))
        bias = (weights[:, -1] * (unit(slopes) @ direction)).mean()
        return np.array([[*lengths.mean() * direction, weights[:, -2].max(), bias]])

    rules = parts.rules
    rule = replace(
        rules[0],
        name=rules[0].theme,
        formerly=tuple(name for each in rules for name in (each.name, *each.formerly)),
        hints=tuple(dict.fromkeys(hint for each in rules for hint in each.hints)),
        cues=tuple(dict(cue for each in rules for cue in each.cues).items()),
        origin="learned",
        rows=0,
        examples=0,
        lent=any(each.lent for each in rules),
    )
    rows = {key: joined(array) for key, array in parts.contribution.items()}
    together = joined(parts.weights[RULES])
    themes = themes.changed({first: rule}, rules=together, loans=together - rows[OWN], **rows)
    return themes.take([place for place in range(len(themes.rules)) if place not in others])


def _fit(judged: Judged, weights: Array, penalties: Array, loans: Array | None = None) -> Array:
    """A loan is one more feature, so rows that contradict it can cancel it all at once."""
    loans = np.zeros_like(weights) if loans is None else loans
    firsts, wanted, known = judged.firsts, judged.marks == YES, judged.marks != UNKNOWN
    before, lent = judged.logits(weights) + MATCH, judged.logits(loans)
    freedom = np.array([1] * judged.points.shape[1] + [_CUES, _BIAS, _TRUST], np.float32)
    penalties = penalties[:, None].astype(np.float32)

    def loss(free: Array) -> tuple[float, Array]:
        change = free * freedom
        logits = before + judged.logits(change[:, :-1]) + lent * change[:, -1]
        peaks = np.maximum.reduceat(logits, firsts)
        shares = np.exp(logits - peaks[judged.bags])
        totals = np.add.reduceat(shares, firsts)
        whole = peaks + np.log(totals)
        surprise = np.logaddexp(0, whole)
        errors = (known * (np.exp(whole - surprise) - wanted) / totals)[judged.bags] * shares
        sums = [(errors * each).sum(axis=0) for each in (judged.cues, 1, lent)]
        gradient = np.column_stack([errors.T @ judged.points, *sums]) * freedom + penalties * free
        value = (known * (surprise - wanted * whole)).sum() + (penalties * free**2).sum() / 2
        return float(value), gradient

    change = minimise(loss, np.zeros((len(weights), len(freedom)), np.float32), 60) * freedom
    change[:, :-3] += _blur(change[:, :-3], wanted.sum(axis=0))
    learned: Array = weights + change[:, :-1] + loans * change[:, -1:]
    return learned


def _blur(changes: Array, examples: Array) -> Array:
    """A change from one example would be that clause's own vector, which no store may hold."""
    noise = [
        np.random.default_rng(list(hashlib.sha256(each.tobytes()).digest())).normal(size=len(each))
        for each in changes
    ]
    sizes = _BLUR * np.linalg.norm(changes, axis=1) / np.maximum(examples, 1)
    return np.asarray(sizes[:, None] * unit(np.array(noise)), np.float32)
