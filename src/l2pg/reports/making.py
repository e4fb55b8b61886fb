"""From reviews and a model to a `Report`."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import capwords
from typing import Any, TypeAlias

from l2pg.data.cells import encodable, listed
from l2pg.data.dates import DateOrder
from l2pg.data.mapping import LabelMapping
from l2pg.errors import InputError, option
from l2pg.files import local_path
from l2pg.learning.outcomes import scored_stages
from l2pg.models.aspects import parse_aspects
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.predictor import Predictor, ScoredText, unread_notices
from l2pg.models.themes import Themes
from l2pg.reports.analysing import Tested, analyse
from l2pg.reports.analysis import Analysis
from l2pg.reports.changes import Earlier, compare, in_order, read_earlier
from l2pg.reports.presentation import Presentation, read_logo
from l2pg.reports.questions import asked_for
from l2pg.reports.reading import Reviews, Wanted, read_reviews
from l2pg.reports.report import Report
from l2pg.reports.scoring import Scorer, Verdicts
from l2pg.store import Store
from l2pg.tables.options import AUTOMATIC, ReadOptions

_Path: TypeAlias = str | os.PathLike[str]


def make_report(
    source: Any,
    model: Store | Predictor,
    domain: str | None = None,
    *,
    by: str | Sequence[str] = (),
    date: str | None = None,
    date_order: DateOrder | None = None,
    aspects: str | Iterable[str] = (),
    since: _Path | Sequence[_Path] = (),
    title: str | None = None,
    note: str | None = None,
    logo: _Path | None = None,
    quotes: bool = True,
    keep_details: bool = False,
    auto: bool = True,
    asking: bool = True,
    options: ReadOptions = AUTOMATIC,
    effort: Effort = "normal",
    any_language: bool = False,
    scores: Mapping[str, Any] | None = None,
    themes: Themes | None = None,
    verdicts: Verdicts | None = None,
    scored: Mapping[str, ScoredText] | None = None,
) -> Report:
    """Analyse a file, a pandas or Polars DataFrame, or a dict of columns. Nothing is written.

    With `auto`, columns of groups, dates and ratings are found where that is plain. Dates that
    could have the day or the month first are refused, or without `asking` left out. A `Predictor`
    has no held-out scores, so give them as `scores`, in the form of `DomainInfo.scores`. `themes`
    stand in for those that the domain keeps. Texts that this model has `scored` already, with
    their clauses, are not encoded again.

    >>> report = make_report("examples/bikes.csv", store, aspects="brakes,battery")
    >>> sorted(theme["name"] for theme in report.to_json()["themes"])
    ['battery', 'brakes']
    """
    check_effort(effort)
    named = parse_aspects(aspects) if aspects else ()
    files = list(map(local_path, [since] if isinstance(since, str | os.PathLike) else since))
    earlier = list(map(read_earlier, files))
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    presentation = Presentation(
        encodable(title or _title(domain, path)),
        encodable(note or "").strip() or None,
        read_logo(logo) if logo else None,
        quotes,
        keep_details,
    )
    predictor, tested, mapping = _open_model(model, domain, scores)
    kept = predictor.themes if themes is None else themes
    scorer = Scorer(
        predictor,
        effort,
        any_language,
        named,
        kept if kept and kept.rules else None,
        propose=bool(earlier),
        verdicts=verdicts or Verdicts(),
        known=scored or {},
    )
    by = [by] if isinstance(by, str) else by
    wanted = Wanted(by, date, date_order, auto, asking, mapping, bool(scorer.tones), keep_details)
    questions, notices = read_reviews(source, options, wanted)
    analyses, unread = _analysed(questions, scorer, tested)
    analyses = [_with_changes(each, earlier, len(questions) == 1, notices) for each in analyses]
    lasting = bool(named or scorer.kept)
    return Report(
        analyses, presentation, notices + unread, path, len(questions) > 1, lasting, files
    )


def _open_model(
    model: Store | Predictor, name: str | None, scores: Mapping[str, Any] | None
) -> tuple[Predictor, Tested, LabelMapping | None]:
    if isinstance(model, Predictor):
        return model, _given(model, scores or {}), None
    if not isinstance(model, Store):
        raise InputError(f"The model is a Store or a Predictor, not {type(model).__name__}.")
    domain = model.open_domain(name)
    predictor, info = domain.predictor, domain.info
    if scores or not info:
        return predictor, _given(predictor, scores or {}), None
    return predictor, Tested(domain.scores, domain.scored_stages, info.labels), domain.mapping


def _given(predictor: Predictor, scores: Mapping[str, Any]) -> Tested:
    return Tested(scores, scored_stages(predictor, scores), {})


def _title(domain: str | None, path: str | None) -> str:
    name = domain or Path(path or "").name.partition(".")[0].replace("_", " ").strip(" -")
    return capwords(name) if name.islower() else name or "Reviews"


def _analysed(
    questions: Sequence[Reviews], scorer: Scorer, tested: Tested
) -> tuple[list[Analysis], list[str]]:
    """Each question that has an answer to read, and notices of what was not read."""
    analyses, notes, silent = [], Counter[str](), []
    for reviews in questions:
        asks = asked_for(reviews.question) if reviews.question and scorer.tones else None
        scored = scorer.score(reviews.texts, asks)
        answers = [scored.answers[text] for text in reviews.texts if text]
        notes.update(answer.note for answer in answers if answer.note)
        if any(answer.stage for answer in answers):
            analyses.append(analyse(reviews, asks, scorer, scored, tested))
        else:
            silent.append(reviews.question or "")
    notices = unread_notices(notes, "left out", scorer.predictor.cascade)
    if not analyses:
        raise InputError(" ".join(["No row has a text that can be read.", *notices]))
    if silent:
        notices.append(f"Questions left out, as no answer could be read: {listed(silent)}.")
    return analyses, notices


def _with_changes(
    analysis: Analysis, earlier: Sequence[Earlier], alone: bool, notices: list[str]
) -> Analysis:
    comparisons, question = [], analysis.reviews.question
    for each in earlier:
        if record := each.record_of(question, alone):
            comparisons.append(compare(each.name, record, analysis.record, analysis.outcomes))
        else:
            asked = f"the question {listed([question])}" if question else "one plain text column"
            notices.append(f"{listed([each.name])} does not have {asked}, so it is not compared.")
    keys = {outcome.key for outcome in analysis.of_themes.values()}
    if unlike := [each.name for each in comparisons if keys and keys.isdisjoint(each.changes)]:
        notices.append(
            f"No theme has the rule that it had in {listed(unlike)}, so none is compared. Keep "
            f"themes with `l2pg themes`, and report with that {option('domain')}."
        )
    return replace(analysis, since=in_order(comparisons))
