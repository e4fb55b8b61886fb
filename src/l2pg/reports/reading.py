"""Read the reviews of a file or a data frame, with only those columns that the report shows."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from l2pg.data.cells import listed, spelled_alike
from l2pg.data.dates import AmbiguousDatesError, DateOrder, holds_dates, is_retrieval, judge_dates
from l2pg.data.mapping import LabelMapping, parse_label_map
from l2pg.data.rows import collect
from l2pg.data.scales import PROMOTERS
from l2pg.errors import InputError, option
from l2pg.reports import patterns, plain_columns
from l2pg.reports.breakdowns import BLANK
from l2pg.reports.details import find_details
from l2pg.reports.excerpts import masked
from l2pg.reports.questions import asked_for
from l2pg.reports.ratings import Ratings
from l2pg.tables import ReadOptions, TextTable, open_texts
from l2pg.tables.columns import Column, find_column
from l2pg.tables.grid import Grid
from l2pg.tables.limits import SAMPLE_ROWS
from l2pg.tables.names import is_question

_LONGEST_GROUP = 200  # Characters.
_MOST_QUESTIONS = 30
_CONTACTS = (patterns.EMAIL, patterns.PHONE, patterns.CARD)

Cells = Mapping[Column, list[object]]
T = TypeVar("T")


@dataclass(frozen=True)
class Wanted:
    """The columns asked for. With `auto`, those that nobody named are looked for.

    `mapping` is how the domain's own labels were written. Without `asking`, ambiguous dates are
    left out and not refused. Without `tones`, the label column holds subjects and not ratings.
    """

    by: Sequence[str] = ()
    date: str | None = None
    date_order: DateOrder | None = None
    auto: bool = True
    asking: bool = True
    mapping: LabelMapping | None = None
    tones: bool = True
    keep_details: bool = False


@dataclass(frozen=True, repr=False)
class Reviews:
    """The rows that answer one `question`, or all rows. `groups` has each row's value by column.

    The first of the `ratings` is the one that complaints are weighed by.
    """

    texts: list[str] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    question: str | None = None
    groups: dict[str, list[str]] = field(default_factory=dict)
    date_column: str | None = None
    dates: list[date | None] = field(default_factory=list)
    ratings: list[Ratings] = field(default_factory=list)

    def answering(self, question: str, rows: Sequence[int]) -> "Reviews":
        def some(cells: list[T]) -> list[T]:
            return cells and [cells[row] for row in rows]

        ratings = (replace(r, values=some(r.values), classes=some(r.classes)) for r in self.ratings)
        return Reviews(
            some(self.texts),
            some(self.row_numbers),
            question,
            {column: some(values) for column, values in self.groups.items()},
            self.date_column,
            some(self.dates),
            [each for each in ratings if each.scale],
        )


def read_reviews(
    source: Any, options: ReadOptions, wanted: Wanted
) -> tuple[list[Reviews], list[str]]:
    """The reviews of each open question, and notices about how they were read."""
    with _open(source, options) as table:
        columns = table.candidates
        by = [find_column(columns, name, "by") for name in wanted.by]
        asking = table.question_column() if wanted.auto and not table.questions else None
        asking = None if asking in by else asking
        taken = [*table.text_columns, asking and asking.name]
        free = [column for column in columns if wanted.auto and column.name not in taken]
        by = by or plain_columns.group_candidates(free)
        retrieval = [column for column in columns if is_retrieval(column.name)][:1]
        dated = [find_column(columns, wanted.date, "date")] if wanted.date else []
        dated = dated or [c for c in plain_columns.date_candidates(free) if c not in retrieval]
        rated, doubts = _rating_columns(table, free, wanted)
        shown = (*by, *dated, *retrieval, *rated, *filter(None, [asking]))
        cells: Cells = {column: [] for column in shown}
        texts: dict[Column, list[str]] = {column: [] for column in table.questions}
        reviews = Reviews()
        for batch in table.batches(2048):
            reviews.texts.extend(batch.texts)
            reviews.row_numbers.extend(batch.row_numbers)
            for column, kept in cells.items():
                kept += map(column.value, batch.row_numbers, batch.rows)
            for column, answers in texts.items():
                answers += table.texts_in(column, batch)
        notices = table.notices() + doubts

    groups = _groups({column: cells[column] for column in by}, wanted, notices)
    retrieved = cells[retrieval[0]] if retrieval else None
    date_column, dates = _dates({c: cells[c] for c in dated}, retrieved, wanted, notices)
    if not dates:
        notices += _other_dates([c for c in free if c not in (*dated, *retrieval)])
    found = (_ratings(reviews, column, cells[column], table, wanted, notices) for column in rated)
    ratings = list(filter(None, found))
    reviews = replace(reviews, groups=groups, date_column=date_column, dates=dates, ratings=ratings)
    if texts:
        parts = [replace(reviews, texts=each, question=c.title) for c, each in texts.items()]
        return parts, notices
    if asking and (parts := _by_question(reviews, cells[asking])):
        notices.append(f"Each question in {listed([asking.name])} is reported on its own.")
        return parts, notices
    titles = [column.title for column in columns if column.name in table.text_columns]
    asked = len(titles) == 1 and (is_question(titles[0]) or asked_for(titles[0]))
    return [replace(reviews, question=titles[0] if asked else None)], notices


@contextmanager
def _open(source: Any, options: ReadOptions) -> Iterator[TextTable]:
    if isinstance(source, str | os.PathLike):
        path = source if isinstance(source, str) else Path(source)
        with open_texts(path, options, questions=True) as table:
            yield table
        return
    columns, cells = _frame(source)
    rows = enumerate(cells)
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        raise InputError("The data frame has no rows.")
    grid = Grid("a data frame", rows, list(map(str, columns)))
    yield TextTable(grid, head, None, options, questions=True)


def _frame(source: Any) -> tuple[Sequence[object], Iterator[Sequence[object]]]:
    if hasattr(source, "iter_rows"):
        return source.columns, source.iter_rows()
    if hasattr(source, "itertuples"):
        return source.columns, source.itertuples(index=False, name=None)
    if isinstance(source, Mapping):
        lengths = {-1 if isinstance(c, str) else len(c) for c in source.values()}
        if len(lengths) == 1 and -1 not in lengths:
            return list(source), zip(*source.values(), strict=True)
    raise InputError(
        "Give a file's path, a pandas or Polars DataFrame, or a dict of equally long columns such "
        f"as {{'text': [...]}}. This {type(source).__name__} is none of those."
    )


def _by_question(reviews: Reviews, cells: Sequence[object]) -> list[Reviews]:
    rows = defaultdict(list)
    for row, question in enumerate(spelled_alike(cells)):
        rows[question or BLANK].append(row)
    if len(rows) > _MOST_QUESTIONS:
        return []
    return [reviews.answering(question, each) for question, each in rows.items()]


def _groups(columns: Cells, wanted: Wanted, notices: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for column, cells in columns.items():
        values = [value[:_LONGEST_GROUP] for value in spelled_alike(cells)]
        if wanted.by or (not groups and plain_columns.are_groups(values)):
            groups[column.title] = values if wanted.keep_details else _without_contacts(values)
    notices += [f"Groups by: {listed(groups)}."] if groups else []
    return groups


def _without_contacts(values: list[str]) -> list[str]:
    """Masked values are numbered, so that their groups stay apart."""
    names, alike = {}, Counter[str]()
    for value in dict.fromkeys(values):
        if found := [each for each in find_details(value) if each.kind in _CONTACTS]:
            alike[name := masked(value, found)] += 1
            names[value] = f"{name} {alike[name]}"
    return [names.get(value, value) for value in values]


def _dates(
    columns: Cells, retrieved: list[object] | None, wanted: Wanted, notices: list[str]
) -> tuple[str | None, list[date | None]]:
    """The first column that holds dates, and those."""
    for column, cells in columns.items():
        try:
            dates = judge_dates(
                cells, column.name, wanted.date_order, named=bool(wanted.date), retrieved=retrieved
            )
        except AmbiguousDatesError as error:
            if wanted.asking:
                raise
            notices.append(f"The trend is left out. {error}")
            break
        notices += dates.notices
        if dates.days:
            return column.title, dates.days
    return None, []


def _other_dates(columns: Sequence[Column]) -> list[str]:
    names = [column.name for column in columns if holds_dates(column.cells, column.name)]
    remedy = f"For a trend, give {option('date')} {'one' if names[1:] else 'it'}."
    return [f"There are dates in {listed(names)}, which went unused. {remedy}"] if names else []


def _rating_columns(
    table: TextTable, free: Sequence[Column], wanted: Wanted
) -> tuple[list[Column], list[str]]:
    """The one that is named or is plainly the rating, and any Net Promoter one. Also a doubt."""
    promoters = [column for column in free if column.net_promoter][:1]
    if table.options.label is not None:
        named = find_column(table.candidates, table.options.label, "label")
        return list(dict.fromkeys([named] * wanted.tones + promoters)), []
    found = [column for column in plain_columns.rating_candidates(free) if column not in promoters]
    if len(found) < 2:
        return found + promoters, []
    names = listed(column.name for column in found)
    return promoters, [
        f"The ratings could be in {names}. To use one, give it to {option('label')}."
    ]


def _ratings(
    reviews: Reviews,
    column: Column,
    cells: list[object],
    table: TextTable,
    wanted: Wanted,
    notices: list[str],
) -> Ratings | None:
    """A rating counts even where its review is blank."""
    named = bool(table.options.label) and column is table.label_column()
    mapped = named or not (table.options.label or column.net_promoter)
    given = parse_label_map(table.options.label_map if mapped else None)
    numbered = [(row, str(row), cell) for row, cell in zip(reviews.row_numbers, cells, strict=True)]
    arguments = column.title, table.class_names.get(column.name, ())
    found = None
    if wanted.mapping and not wanted.mapping.own and not column.net_promoter:
        with suppress(InputError):  # The domain may have learned from another column than this.
            found = collect(numbered, given, wanted.mapping, *arguments)
    try:
        found = found or collect(numbered, given, None, *arguments)
    except InputError as error:
        if named or given:
            raise
        notices.append(f"The ratings in {listed([column.name])} are left out. {error}")
        return None
    if not found.values:
        return None
    notices.append(f"Rating column: {listed([column.name])}. {found.mapping.describe()}.")
    by_row = (
        dict(zip(found.row_numbers, each, strict=True)) for each in (found.values, found.labels)
    )
    values, classes = ([each.get(row, "") for row in reviews.row_numbers] for each in by_row)
    promoters = (column.net_promoter and not given) or set(found.values) <= set(PROMOTERS)
    return Ratings(column.title, values, classes, promoters)
