"""From one question's scored answers to an `Analysis`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.data.answers import NO_ANSWER
from l2pg.data.labels import NEGATIVE
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import Breakdown, count_classes, groups_of, mark_differences, split
from l2pg.reports.details import find_details
from l2pg.reports.excerpts import masked
from l2pg.reports.impact import Measure, impacts
from l2pg.reports.periods import periods_of
from l2pg.reports.questions import Asks
from l2pg.reports.reading import Reviews
from l2pg.reports.scoring import Answer, Said, Scored, Scorer
from l2pg.reports.shares import Share, corrected_shares, counted_shares, pooled_shares
from l2pg.reports.stars import stars_against_words
from l2pg.reports.summaries import LEAST_REVIEWS, Summariser, Summary
from l2pg.reports.tones import Tones
from l2pg.reports.trust import Trust, trust_of

_COINCIDENCE = 40  # Characters. Two people may well write the same shorter text.


@dataclass(frozen=True)
class Tested:
    """A domain's held-out `scores`, the `stages` that earned them, and its labels by class."""

    scores: Mapping[str, Any]
    stages: Collection[str]
    learned: Mapping[str, int]


def analyse(
    reviews: Reviews, asks: Asks, scorer: Scorer, scored: Scored, tested: Tested
) -> Analysis:
    """At least one of the reviews has a class."""
    predictor, tones, blank = scorer.predictor, scorer.tones, Answer()
    answers = [scored.answers.get(text, blank) for text in reviews.texts]
    places: dict[str | None, int] = {name: place for place, name in enumerate(tones.classes)}
    labels = np.array([places.get(answer.label, -1) for answer in answers])
    confidence = np.array([answer.confidence for answer in answers])
    unread = Counter(answer.note for answer in answers if answer.note)
    non_answers, copies = unread.pop(NO_ANSWER, 0), _copies(reviews)

    vouched = np.array([answer.stage in tested.stages for answer in answers])
    same_effort = scorer.effort == "normal" or len(predictor.cascade.stages) == 1
    trust, shares = _shares(labels, vouched, tones, tested, same_effort)

    summariser = Summariser(reviews.texts, copies, scored, tones.classes, scorer.verdicts)
    hidden = np.array([answer.note in unread for answer in answers])
    measure = _measure(reviews, asks, tones, labels, hidden)
    rated = tones and reviews.ratings and not asks
    analysis = Analysis(
        reviews=reviews,
        asks=asks,
        tones=tones,
        model=_fingerprint(scorer, asks),
        labels=labels,
        confidence=confidence,
        complains=np.array([answer.tone == NEGATIVE for answer in answers]),
        copies=copies,
        non_answers=non_answers,
        unread=dict(unread),
        shares=shares,
        trust=trust,
        themes=_ranked(_themes(summariser, scorer, scored), measure, copies, asks),
        subjects=[] if tones else _subjects(summariser, scored),
        measure=measure,
        stars=stars_against_words(reviews.ratings[0], labels, confidence, tones) if rated else None,
        barred=frozenset(scorer.verdicts.barred),
    )
    return _compared(analysis)


def _fingerprint(scorer: Scorer, asks: Asks) -> str:
    """Of all that decides a text's tone."""
    model = replace(scorer.predictor, themes=None, device="cpu")
    effort = scorer.effort if len(model.cascade.stages) > 1 else ""
    tones = "".join(str(int(each in model.cascade.label_set.unhappy)) for each in model.classes)
    return " ".join(filter(None, [model.fingerprint()[:16], tones, effort, asks]))


def _copies(reviews: Reviews) -> Array:
    """The rows that copy an earlier one. They would make chance look like evidence."""
    first: dict[tuple[object, ...], int] = {}
    columns = filter(None, [reviews.texts, reviews.dates, *reviews.groups.values()])
    copies = [first.setdefault(row, i) != i for i, row in enumerate(zip(*columns, strict=True))]
    return np.where(copies, [len(text) > _COINCIDENCE for text in reviews.texts], False)


def _shares(
    labels: Array, vouched: Array, tones: Tones, tested: Tested, same_effort: bool
) -> tuple[Trust, dict[str, Share]]:
    """Scores speak only for the rows that their own stages read, and only if those are most."""
    theirs, others = (count_classes(labels[rows], tones.classes) for rows in (vouched, ~vouched))
    untested = sum(others.values())
    scores = tested.scores if vouched.sum() > untested else {}
    trust = trust_of(scores, tested.learned, len(tones.classes), same_effort)
    trust = replace(trust, untested=untested if trust.accuracies else 0)
    if not trust.confusion:
        return trust, counted_shares(count_classes(labels, tones.classes))
    corrected = corrected_shares(theirs, trust.confusion)
    return trust, pooled_shares(corrected, counted_shares(others)) if untested else corrected


def _measure(
    reviews: Reviews, asks: Asks, tones: Tones, labels: Array, hidden: Array
) -> Measure | None:
    """What complaints are weighed by. The complaints of `hidden` rows could not be read.

    The tone of an answer to "What could we improve?" says nothing of how satisfied its writer is.
    """
    if tones and reviews.ratings:
        measure = reviews.ratings[0].measure()
        values = np.where(hidden, np.nan, measure.values)
        if 2 * np.isfinite(values[labels >= 0]).sum() >= (labels >= 0).sum():
            return replace(measure, values=values)
    if asks or not tones:
        return None
    net = {name: 100 * ((name in tones.good) - (name in tones.bad)) for name in tones.classes}
    scores = np.array([*map((tones.ratings or net).__getitem__, tones.classes), np.nan])
    name = "the mean rating that the words suggest" if tones.ratings else "net sentiment"
    return Measure(name, scores[labels], points=not tones.ratings, by_model=True)


def _themes(summariser: Summariser, scorer: Scorer, scored: Scored) -> list[Summary]:
    themes, kept = scored.themes, None if scorer.aspects else scorer.kept
    found = {rule.theme for rule in themes.rules if rule.origin == "found"}
    summaries = [
        replace(
            summariser.summary(name, scored.said[name]),
            name=masked(name, find_details(name)) if name in found else name,
            rule=themes.fingerprint(name),
            proposed=kept is not None and name not in kept.names,
            held_out=rules[0].held_out if len(rules := themes.rules_of(name)) == 1 else None,
        )
        for name in themes.names
    ]
    summaries = [
        replace(each, named_for_a_fault=each.is_praised and scorer.is_complaint(each.name))
        for each in summaries
    ]
    covered = [row for each in summaries if not each.proposed for row in _news(each)]
    return [each for each in summaries if not each.proposed or _is_missed(each, covered)]


def _news(theme: Summary) -> Array:
    """The rows that complain of it or, if none could, those that mention it."""
    return theme.rows if len(theme.others.rows) == len(theme.mentions) else theme.complaints.rows


def _is_missed(theme: Summary, covered: Sequence[int]) -> bool:
    """Any file has leftovers that can be grouped. A new theme must be mostly fresh complaints."""
    rows = _news(theme)
    return len(np.setdiff1d(rows, covered)) >= max(LEAST_REVIEWS, len(rows) / 2)


def _ranked(
    themes: Sequence[Summary], measure: Measure | None, copies: Array, asks: Asks
) -> list[Summary]:
    """By impact. Where none is clear, that order would be chance, so volume decides."""
    complaints = [theme.complaints.rows for theme in themes]
    if measure and (found := impacts(measure.values, copies, complaints)):
        themes = [replace(t, impact=each) for t, each in zip(themes, found, strict=True)]
    clear = any(theme.is_faulted and theme.impact and theme.impact.is_clear for theme in themes)

    def urgency(theme: Summary) -> tuple[float, ...]:
        rise = theme.impact.rise if clear and theme.impact else 0
        volume = len((theme.praise if asks == "praise" else theme.complaints).rows)
        return theme.is_faulted, rise, volume, len(theme.mentions)

    return sorted(themes, key=urgency, reverse=True)


def _subjects(summariser: Summariser, scored: Scored) -> list[Summary]:
    """A client's own labels, as themes of whole reviews."""
    said = defaultdict(list)
    for text, (label, sure, *_) in scored.answers.items():
        if label is not None:
            said[label].append(Said(text, (0, len(text)), label, sure, None, sure, np.inf))
    subjects = [summariser.summary(name, each) for name, each in said.items()]
    return sorted(subjects, key=lambda subject: (-len(subject.mentions), subject.name))


def _compared(analysis: Analysis) -> Analysis:
    reviews, labels, classes = analysis.reviews, analysis.labels, analysis.tones.classes
    groups, periods = [], None
    for column, cells in reviews.groups.items():
        names, values = groups_of(cells)
        groups.append(Breakdown(column, split(values, names, labels, classes)))
    if reviews.date_column is not None and any(reviews.dates):
        unit, names, values = periods_of(reviews.dates)
        periods = Breakdown(reviews.date_column, split(values, names, labels, classes), unit)
    compared = [*groups, periods] if periods else groups
    tests = mark_differences(compared, analysis.compared, analysis.copies)
    return replace(analysis, groups=groups, periods=periods, comparisons=tests)
