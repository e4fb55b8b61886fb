"""A streaming table whose header and text column have been found."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from l2pg.data.cells import ERROR_CELLS, cell_text, is_blank, listed, review_text, unprotect
from l2pg.data.scales import label_key
from l2pg.errors import InputError, option
from l2pg.files import local_path
from l2pg.tables.choosing import (
    AmbiguousTextError,
    choose_label,
    choose_own_label,
    last_added,
    likely_texts,
    only_text,
    text_rank,
    title_column,
)
from l2pg.tables.columns import MISSING, Column, find_column, find_columns, flat_text
from l2pg.tables.grid import Grid, Row, check_width
from l2pg.tables.header import find_header
from l2pg.tables.limits import MAX_COLUMNS, SAMPLE_ROWS
from l2pg.tables.names import is_question
from l2pg.tables.options import AUTOMATIC, ReadOptions
from l2pg.tables.paths import paths_in
from l2pg.tables.sources import open_grids
from l2pg.tables.surveys import open_questions, question_column, survey_header

RANDOM = "random"
_ERROR_TEXTS = "Texts that are a spreadsheet's error, such as #N/A, and so read as blank"


@dataclass(frozen=True)
class Batch:
    """Consecutive rows: their original cells, their texts ("" if blank) and their numbers.

    With an aspect column, they have its `terms` too.
    """

    rows: list[Sequence[object]]
    texts: list[str]
    row_numbers: list[int]
    terms: list[str] | None = None


class TextTable:
    """The rows of one input, which can be read once. Get one from `open_texts`."""

    def __init__(
        self,
        grid: Grid,
        head: list[Row],
        path: Path | None,
        options: ReadOptions,
        *,
        questions: bool = False,
    ):
        """Find the header and the text in `head`, the rows already taken from the grid.

        With `questions`, a survey may have several columns of text. The first is then the text.
        """
        self.path = path
        self.options = options
        self.arrow_schema = grid.arrow_schema
        self.class_names = grid.class_names
        self.typed = grid.width is None  # Whether cells can be anything but strings.
        self._grid = grid
        self._chosen = [f"Read as {grid.form}."]
        self._named = True
        self._questions: dict[int, str] = {}
        if grid.columns is None:
            self.columns, head = self._split_header(head)
        else:
            self.columns = grid.columns
        width = len(self.columns)
        self.sample = [[*cells[:width], *[None] * (width - len(cells))] for _, cells in head]
        self._rows = self._data_rows(chain(head, grid.rows))
        self.candidates = self._find_candidates()
        self._text = [find_column(self.candidates, name, "text") for name in options.text]
        aspect = options.aspect_column
        self._aspect = find_column(self.candidates, aspect, "aspect_column") if aspect else None
        themes = (find_columns(self.candidates, name, "themes") for name in options.themes)
        self.themes = list(dict.fromkeys(chain.from_iterable(themes)))
        self._verdict = next(filter(_holds_verdicts, self.candidates), None)
        self.questions: list[Column] = []
        hints = [] if self._text else self._choose_text(questions)
        self.text_columns = [column.name for column in self.questions or self._text]
        several = "s" * bool(self.questions)
        self._chosen += [f"Text column{several}: {listed(self.text_columns)}.", *hints]

    def batches(self, size: int) -> Iterator[Batch]:
        """Yield the rows in order, `size` at a time."""
        while rows := list(islice(self._rows, size)):
            texts = [self._text_of(self._text, *row) for row in rows]
            terms = [self._text_of([self._aspect], *row) for row in rows] if self._aspect else None
            yield Batch([cells for _, cells in rows], texts, [number for number, _ in rows], terms)

    def texts_in(self, column: Column, batch: Batch) -> list[str]:
        """Read another column of a batch as its text was read."""
        if self._text == [column]:
            return batch.texts
        rows = zip(batch.row_numbers, batch.rows, strict=True)
        return [self._text_of([column], *row) for row in rows]

    def accepts(self, number: int, cells: Sequence[object]) -> bool:
        """Say whether a row's label stands. Prodigy also saves those that were turned down."""
        if not self._verdict or label_key(self._verdict.value(number, cells)) == "accept":
            return True
        self._grid.oddities["Rows whose label does not count, as their answer is not accept"] += 1
        return False

    def notices(self) -> list[str]:
        """Say how the input was read. The counts are complete once all the rows have been."""
        oddities = self._grid.oddities.items()
        return self._chosen + [f"{what}: {n:,}." if n else f"{what}." for what, n in oddities]

    def label_column(self, own: Collection[str] | None = None) -> Column | None:
        """Give the column that the options name, or else the likeliest, if there is one.

        `own` are the classes of a domain that has labels of its own.
        """
        if self.options.label is not None:
            return find_column(self.candidates, self.options.label, "label")
        taken = [*self._text, *filter(None, [self._aspect, self._verdict, self.picked_column()])]
        if own is not None or self.options.own_labels:
            return choose_own_label(self.candidates, taken, own or ())
        return choose_label(self.candidates, taken, named=self._named)

    def picked_column(self) -> Column | None:
        """Give the column in which a sheet says how each of its rows was picked."""
        column = last_added(self.candidates, "picked")
        return column if column and column.labels and column.labels <= {RANDOM, "model"} else None

    def question_column(self) -> Column | None:
        """Give the column that names the question which each row answers."""
        return question_column([c for c in self.candidates if c not in self._text])

    def holds_reviews(self) -> bool:
        """Tell a sheet of reviews from one of notes."""
        named = bool(self.options.text) or text_rank(self._text[0]) >= 3
        named = named or is_question(self._text[0].title)
        labelled = any(column.fits_a_scale for column in self.candidates)
        return bool(self.sample) and ((named and self._named) or labelled)

    @cached_property
    def _is_ours(self) -> bool:
        """Whether l2pg wrote this sheet, so that each of its texts is one."""
        return self.picked_column() is not None

    def _choose_text(self, questions: bool) -> list[str]:
        """Choose the text, and give notices about writing that this leaves out."""
        label = self.options.label and find_column(self.candidates, self.options.label, "label")
        taken = (label, self._aspect, self._verdict, *self.themes)
        free = [column for column in self.candidates if column not in taken]
        if len(free) > 1 and (asking := question_column(free)):
            free.remove(asking)
        likely = likely_texts(free)
        asked = open_questions(free, likely)
        if questions and len(asked) > 1:
            self.questions, self._text = asked, asked[:1]
            return []
        self._text, notices = [only_text(likely)], []
        if others := [column.name for column in asked if column not in likely]:
            notices.append(
                f"Other open questions, left out: {listed(others)}. To read one, name it with "
                f"{option('text')}."
            )
        if title := title_column([column for column in free if column not in likely]):
            notices.append(
                f"The titles in {listed([title.name])} are left out. To read them with the text, "
                f"give {option('text')} both {listed([title.name])} and {listed([likely[0].name])}."
            )
        return notices

    def _find_candidates(self) -> list[Column]:
        """List the columns, and after them the paths into those that are nested."""
        columns = [
            Column(
                place, name, [row[place] for row in self.sample], (), self._questions.get(place, "")
            )
            for place, name in enumerate(self.columns)
        ]
        if self._grid.columns is None:
            return columns
        inside = (replace(c, keys=keys) for c in columns for keys in paths_in(c.sample))
        return [*columns, *islice(inside, MAX_COLUMNS)]

    def _split_header(self, head: list[Row]) -> tuple[list[str], list[Row]]:
        filled = [row for row in head if not all(map(is_blank, row[1]))]
        check_width(max(len(cells) for _, cells in filled))
        written = [[cell_text(cell) for cell in cells] for _, cells in filled]
        survey = survey_header(written)
        position = survey.first if survey else find_header(written, self.options)
        if position is None:
            self._named = False
            self._chosen.append("No header row was found, so every row is data.")
            width = self._grid.width or max(map(len, written))
            numbered = [f"column_{number}" for number in range(1, width + 1)]
            return ["text"] if width == 1 else numbered, head
        columns, number = survey.columns if survey else written[position], filled[position][0]
        if self._grid.sheet is not None:
            # In a sheet, cells beyond the last name are a column. In text they are a fault.
            columns += [""] * (max(map(len, written[position:])) - len(columns))
        if position:
            self._chosen.append(f"The header is row {number}. Rows skipped above it: {position}.")
        if survey:
            self._questions, further = dict(enumerate(survey.questions)), survey.last - position
            self._chosen.append(f"Further header rows of a survey skipped: {further}.")
            number = filled[survey.last][0]
        return columns, [row for row in head if row[0] > number]

    def _data_rows(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Give every row the table's width, and leave out those that are only layout."""
        width, oddities = len(self.columns), self._grid.oddities
        empty = 0
        for number, cells in rows:
            if self._grid.columns is None and all(map(is_blank, cells)):
                empty += 1
                continue
            if empty and width == 1:
                # In a single column, an empty row between others is a blank text.
                yield from ((gap, [""]) for gap in range(number - empty, number))
            elif empty:
                oddities["Empty rows skipped"] += empty
            empty = 0
            if width > 1 and cells == self.columns:
                oddities["Repeats of the header skipped"] += 1  # As when files are joined.
                continue
            if len(cells) == width:
                yield number, cells
                continue
            if not all(map(is_blank, cells[width:])):
                raise InputError(
                    f"Row {number} has {len(cells)} cells, but the table has {width} columns. Put "
                    "quotes around a text that holds the separator, or name every column."
                )
            if len(cells) < width and self._grid.sheet is None:
                oddities["Rows with too few cells, filled with blanks"] += 1
            yield number, [*cells[:width], *[None] * (width - len(cells))]
        if empty:
            oddities["Empty rows skipped"] += empty

    def _text_of(self, columns: Sequence[Column], number: int, cells: Sequence[object]) -> str:
        parts = []
        for column in columns:
            if (part := flat_text(column.value(number, cells))) is None:
                raise InputError(
                    f"In row {number}, {listed([column.name])} holds nested values and not text. "
                    f"Give {option('text')} another column, or a path such as data.text."
                )
            if part.strip() in ERROR_CELLS:
                self._grid.oddities[_ERROR_TEXTS] += 1
            elif part == MISSING and self._grid.columns is None and not self._is_ours:
                self._grid.oddities["Texts that are R's NA, and so read as blank"] += 1
            else:
                parts.append(part)
        if self._grid.columns is None:  # Only what a spreadsheet may have saved has apostrophes.
            parts = [unprotect(part) for part in parts]
        return review_text(" ".join(filter(None, map(str.strip, parts))), number)


def _holds_verdicts(column: Column) -> bool:
    verdicts = {"accept", "reject", "ignore"}
    return column.name == "answer" and bool(column.labels) and column.labels <= verdicts


@contextmanager
def open_texts(
    source: str | Path, options: ReadOptions = AUTOMATIC, *, questions: bool = False
) -> Iterator[TextTable]:
    """Open a file, or "-" for standard input, to stream its rows. It needs no label column.

    >>> with open_texts("examples/cafes.csv") as table:
    ...     next(table.batches(1)).texts
    ['Best flat white in the neighbourhood.']
    """
    path = None if str(source) == "-" else local_path(source)
    with open_grids(path, options) as grids:
        heads = [(grid, head) for grid in grids if (head := _head(grid)) or grid.columns]
        if not heads:
            raise InputError(f"There are no rows in {path or 'standard input'}.")
        if len(heads) == 1:
            yield TextTable(*heads[0], path, options, questions=questions)
        else:
            yield _only_sheet(heads, path, options, questions)


def _head(grid: Grid) -> list[Row]:
    """Take the leading rows: none if all are empty, and else at least one that is not."""
    head = list(islice(grid.rows, SAMPLE_ROWS))
    if grid.columns or any(not is_blank(cell) for _, cells in head for cell in cells):
        return head
    return list(islice((row for row in grid.rows if not all(map(is_blank, row[1]))), 1))


def _only_sheet(
    heads: list[tuple[Grid, list[Row]]], path: Path | None, options: ReadOptions, questions: bool
) -> TextTable:
    tables, doubtful = [], False
    for grid, head in heads:
        try:
            tables.append(TextTable(grid, head, path, options, questions=questions))
        except AmbiguousTextError:
            doubtful = True
        except InputError:
            continue
    likely = [table for table in tables if table.holds_reviews()]
    if len(likely) != 1 or doubtful:
        sheets = listed(grid.sheet or "" for grid, _ in heads)
        raise InputError(
            f"The reviews could be in any of the sheets {sheets}. Give {option('sheet')} one."
        )
    return likely[0]
