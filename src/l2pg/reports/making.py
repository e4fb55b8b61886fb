"""From reviews and a model to a `Report`."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import capwords
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import encodable
from l2pg.data.dates import DateOrder
from l2pg.data.mapping import LabelMapping
from l2pg.errors import InputError
from l2pg.learning.changes import find_domain
from l2pg.models.aspects import parse_aspects
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.progress import track
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import (
    Breakdown,
    Outcome,
    count_classes,
    groups_of,
    mark_differences,
    split,
)
from l2pg.reports.periods import periods_of
from l2pg.reports.reading import Reviews, Wanted, read_reviews
from l2pg.reports.report import Report
from l2pg.reports.shares import corrected_shares, counted_shares
from l2pg.reports.stars import stars_against_words
from l2pg.reports.themes import find_themes
from l2pg.reports.tones import Tones
from l2pg.reports.trust import trust_of
from l2pg.store import Store, disk
from l2pg.tables.options import AUTOMATIC, ReadOptions

_COMPARED_COMPLAINTS = 5
_COINCIDENCE = 40  # Characters. Two people may well write the same shorter text.


class _Model(NamedTuple):
    predictor: Predictor
    scores: Mapping[str, Any]
    learned: dict[str, int]
    mapping: LabelMapping | None


def make_report(
    source: Any,
    model: Store | Predictor,
    domain: str | None = None,
    *,
    by: str | Sequence[str] = (),
    date: str | None = None,
    date_order: DateOrder | None = None,
    aspects: str | Iterable[str] = (),
    title: str | None = None,
    auto: bool = True,
    asking: bool = True,
    options: ReadOptions = AUTOMATIC,
    effort: Effort = "normal",
    any_language: bool = False,
    scores: Mapping[str, Any] | None = None,
) -> Report:
    """Analyse a file, a pandas or Polars DataFrame, or a dict of columns. Nothing is written.

    With `auto`, columns of groups, dates and ratings are found where that is plain. Dates that
    could have the day or the month first are refused, or without `asking` left out. A `Predictor`
    has no held-out scores, so give them as `scores`, in the form of `DomainInfo.scores`.

    >>> report = make_report("examples/bikes.csv", store, aspects="brakes,battery")
    >>> [theme["name"] for theme in report.to_json()["themes"]]
    ['brakes', 'battery']
    """
    check_effort(effort)
    named = parse_aspects(aspects) if aspects else ()
    predictor, stored, learned, mapping = _open_model(model, domain)
    tones = Tones.of(predictor.cascade.label_set, predictor.classes)
    wanted = Wanted([by] if isinstance(by, str) else by, date, date_order, auto, asking, mapping)
    reviews = read_reviews(source, options, wanted, rated=bool(tones))
    labels, confidence, unread = _predict(predictor, reviews.texts, tones, effort, any_language)
    left_out = unread_notices(unread, "left out")
    if labels.max(initial=-1) < 0:
        raise InputError(" ".join(["No row has a text that can be read.", *left_out]))

    same_effort = effort == "normal" or len(predictor.cascade.stages) == 1
    trust = trust_of(scores or stored, learned, len(tones.classes), same_effort)
    counts, repeated = count_classes(labels, tones.classes), _repeats(reviews)
    names = [tones.classes[place] if place >= 0 else None for place in labels.tolist()]
    themes = find_themes(
        predictor,
        reviews.texts,
        aspects=named,
        labels=names,
        effort=effort,
        any_language=any_language,
    )
    ratings = reviews.ratings
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    analysis = Analysis(
        encodable(title or _title(domain, path)),
        reviews,
        tones,
        labels,
        confidence,
        unread,
        int(repeated.sum()),
        corrected_shares(counts, trust.confusion) if trust.confusion else counted_shares(counts),
        trust,
        themes,
        stars=stars_against_words(ratings, labels, confidence, tones) if ratings else None,
    )
    return Report(_compared(analysis, repeated), reviews.notices + left_out, path)


def _open_model(model: Store | Predictor, name: str | None) -> _Model:
    if isinstance(model, Predictor):
        return _Model(model, {}, {}, None)
    if not isinstance(model, Store):
        raise InputError(f"The model is a Store or a Predictor, not {type(model).__name__}.")
    predictor, domain = model.predictor(name), find_domain(disk.load(model.path), name)
    if domain.public or domain.kind == "aspects" or (name is None and not domain.scores):
        return _Model(predictor, {}, {}, None)  # It was not tested on whole reviews like these.
    learned = dict(zip(domain.label_set, domain.counts, strict=True))
    return _Model(predictor, domain.scores, learned, model.label_mapping(name))


def _title(domain: str | None, path: str | None) -> str:
    name = domain or Path(path or "").name.partition(".")[0].replace("_", " ").strip(" -")
    return capwords(name) if name.islower() else name or "Reviews"


def _predict(
    predictor: Predictor, texts: list[str], tones: Tones, effort: Effort, any_language: bool
) -> tuple[Array, Array, dict[str, int]]:
    """Each row's place in the classes, or -1, its confidence, and the unread rows by note."""
    copies = Counter(filter(None, texts))
    columns = [predictor.cascade.label_set.index(name) for name in tones.classes]
    results = track(predictor.score(list(copies), effort, any_language), "Reading", len(copies))
    answers, unread = {}, Counter[str]()
    for text, scored in zip(copies, results, strict=True):
        if scored.note:
            unread[scored.note] += copies[text]
        else:
            chances = scored.probabilities[columns]
            answers[text] = int(chances.argmax()), float(chances.max())
    found = np.array([answers.get(text, (-1, 0)) for text in texts]).reshape(-1, 2)
    return found[:, 0].astype(int), found[:, 1], dict(unread)


def _repeats(reviews: Reviews) -> Array:
    """The rows that copy an earlier one. They would make chance look like evidence."""
    first: dict[tuple[object, ...], int] = {}
    columns = filter(None, [reviews.texts, reviews.dates, *reviews.groups.values()])
    copies = [first.setdefault(row, i) != i for i, row in enumerate(zip(*columns, strict=True))]
    return np.where(copies, [len(text) > _COINCIDENCE for text in reviews.texts], False)


def _compared(analysis: Analysis, repeated: Array) -> Analysis:
    reviews, labels, classes = analysis.reviews, analysis.labels, analysis.tones.classes
    groups, periods = [], None
    for column, cells in reviews.groups.items():
        names, values = groups_of(cells)
        groups.append(Breakdown(column, split(values, names, labels, classes)))
    if reviews.date_column is not None:
        unit, names, values = periods_of(reviews.dates)
        periods = Breakdown(reviews.date_column, split(values, names, labels, classes), unit)
    compared = [*groups, periods] if periods else groups
    tests = mark_differences(compared, _outcomes(analysis), labels >= 0, repeated)
    return replace(analysis, groups=groups, periods=periods, comparisons=tests)


def _outcomes(analysis: Analysis) -> list[Outcome]:
    tones, labels = analysis.tones, analysis.labels
    if not tones:
        return [Outcome(f"“{name}”", labels == place) for place, name in enumerate(tones.classes)]
    outcomes = [Outcome(f"{tones.say(tones.bad)} reviews", tones.among(labels, tones.bad))]
    for theme, *_ in analysis.priorities[:_COMPARED_COMPLAINTS]:
        hits = np.zeros(len(labels), bool)
        hits[[remark.position for remark in theme.mentions if remark.label in tones.bad]] = True
        outcomes.append(Outcome(f"complaints about “{theme.name}”", hits))
    return outcomes
