"""Write Excel workbooks in which text never runs, and no cell loses anything."""

import math
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import xlsxwriter
from xlsxwriter.exceptions import XlsxFileError

from l2pg.data.cells import cell_text, encodable, is_blank, listed
from l2pg.errors import InputError
from l2pg.tables import names
from l2pg.tables.limits import SAMPLE_ROWS
from l2pg.tables.text_writers import WriteRows

MOST_ROWS = 1_048_576
MOST_CHARACTERS = 32_767
_INSTEAD = "Write to .csv, .jsonl or .parquet instead."
_WIDTHS = 8, 70  # In characters.
_NOT_AMOUNTS = names.TEXT | {"id", "zip", "postcode", "code", "phone", "sku", "isbn", "version"}
_PLAIN_NUMBER = re.compile(r"(?!-0\.?0*$)-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_DAY, _MOMENT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
_LAST_MOMENT = datetime(9999, 12, 31, 23, 59, 59)  # Excel would round a later one into year 10000.
# As Python and Excel spell them.
_DATE_FORMS = {
    "%Y-%m-%d": _DAY,
    "%Y-%m-%d %H:%M": "yyyy-mm-dd hh:mm",
    "%Y-%m-%d %H:%M:%S": _MOMENT,
    "%Y-%m-%dT%H:%M:%S": _MOMENT,
    "%Y/%m/%d": r"yyyy\/mm\/dd",
    "%d/%m/%Y": r"dd\/mm\/yyyy",
    "%m/%d/%Y": r"mm\/dd\/yyyy",
    "%d.%m.%Y": r"dd\.mm\.yyyy",
    "%d-%b-%y": "d-mmm-yy",
    "%d-%b-%Y": "d-mmm-yyyy",
    "%d %B %Y": "d mmmm yyyy",
    "%B %d, %Y": "mmmm d, yyyy",
}
_remembering = lru_cache(maxsize=4096)  # Dates and ratings repeat.


class _WholeFloat(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self)


@dataclass(frozen=True)
class Layout:
    """A column's width, and the number format that it is shown in.

    `convert` gives the number or date that a text stands for, or None to keep the text.
    """

    width: float
    shown: str | None = None
    convert: Callable[[str], object] | None = None
    wrap: bool = False


class Book:
    """An open workbook. `native` is XlsxWriter's own."""

    def __init__(self, native: Any) -> None:
        self.native = native
        self.style = cache(lambda **properties: native.add_format(properties))


class Sheet:
    """One table, under a frozen header. Its rows are written in order."""

    def __init__(
        self,
        book: Book,
        columns: Sequence[str],
        layouts: Sequence[Layout],
        name: str | None = None,
        *,
        wrap_header: bool = False,
    ) -> None:
        self.native = book.native.add_worksheet(name)
        self.native.freeze_panes(1, 0)
        self._book, self._columns, self._layouts, self._written = book, columns, layouts, 0
        for place, layout in enumerate(layouts):
            self.native.set_column(place, place, layout.width)
        header = book.style(
            bold=True, bg_color="#E8EDF4", bottom=1, text_wrap=wrap_header, valign="top"
        )
        self._write_row([(heading, header) for heading in columns])

    def write(self, rows: Sequence[Sequence[object]]) -> None:
        for row in rows:
            self._write_row(list(map(self._styled, row, self._layouts)))

    def add_filter(self) -> None:
        self.native.autofilter(0, 0, self._written - 1, len(self._columns) - 1)

    def _styled(self, cell: object, layout: Layout) -> tuple[object, Any]:
        if layout.convert and isinstance(cell, str) and (value := layout.convert(cell)) is not None:
            return value, self._book.style(num_format=layout.shown or "General")
        if isinstance(cell, date):
            return cell, self._book.style(
                num_format=_MOMENT if isinstance(cell, datetime) else _DAY
            )
        if isinstance(cell, int | float) and layout.shown and not layout.convert:
            return cell, self._book.style(num_format=layout.shown)
        return cell, self._book.style(text_wrap=True, valign="top") if layout.wrap else None

    def _write_row(self, cells: Sequence[tuple[object, Any]]) -> None:
        if self._written == MOST_ROWS:
            raise InputError(f"A workbook holds at most {MOST_ROWS:,} rows. {_INSTEAD}")
        for place, (cell, style) in enumerate(cells):
            if not _write_cell(self.native, (self._written, place), cell, style):
                raise InputError(
                    f"Row {self._written + 1} of the column {listed([self._columns[place]])} is "
                    f"longer than the {MOST_CHARACTERS:,} characters that a cell holds. {_INSTEAD}"
                )
        self._written += 1


@contextmanager
def open_book(stream: IO[bytes], scratch: Path) -> Iterator[Book]:
    """Its rows wait in `scratch`, and not in memory, until they are zipped."""
    native = xlsxwriter.Workbook(
        stream, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True}
    )
    try:
        yield Book(native)
    except BaseException:
        with suppress(OSError):
            _close(native)  # The only way to have its scratch files closed.
        raise
    _close(native)


def _close(native: Any) -> None:
    try:
        native.close()
    except XlsxFileError as error:
        cause = error.__context__ or error
        # XlsxWriter leaves its archive open, to fail again with a traceback when it is collected.
        for frame, _ in traceback.walk_tb(cause.__traceback__):
            for archive in (each for each in frame.f_locals.values() if isinstance(each, ZipFile)):
                with suppress(OSError, ValueError):
                    archive.close()
        raise OSError(getattr(cause, "errno", None), getattr(cause, "strerror", cause)) from error


@contextmanager
def write_xlsx(stream: IO[bytes], columns: Sequence[str], scratch: Path) -> Iterator[WriteRows]:
    """Write one sheet. The leading rows are held back, since they decide each column's layout."""
    with open_book(stream, scratch) as book:
        waiting: list[Sequence[object]] = []

        @cache
        def sheet() -> Sheet:
            samples = ([row[place] for row in waiting] for place in range(len(columns)))
            return Sheet(book, columns, list(map(_layout, columns, samples)))

        def write(rows: Sequence[Sequence[object]]) -> None:
            waiting.extend(rows)
            if len(waiting) >= SAMPLE_ROWS:
                sheet().write(waiting)
                waiting.clear()

        yield write
        sheet().write(waiting)
        sheet().add_filter()


def _layout(heading: str, sample: Sequence[object]) -> Layout:
    cells = [cell for cell in sample if not is_blank(cell)]
    texts = {cell for cell in cells if isinstance(cell, str)}
    lengths = sorted(len(cell_text(cell)) for cell in cells) or [0]
    length = lengths[-1] if lengths[-1] <= 30 else max(lengths[len(lengths) * 9 // 10], 30)
    shown, convert = None, None
    if texts and all(isinstance(cell, str) for cell in cells):
        if not names.words(heading) & _NOT_AMOUNTS or "date" in names.words(heading):
            shown, convert = _as_numbers(texts) or _as_dates(texts) or (None, None)
    elif any(isinstance(cell, float) and round(cell, 6) != cell for cell in cells):
        shown = "0.000"
        length = max(len(f"{c:.3f}" if isinstance(c, float) else cell_text(c)) for c in cells)
    elif all(isinstance(cell, int) for cell in cells):
        shown = "0"  # Excel would show twelve digits as 1.23457E+11.
    # The filter's button takes room beside the heading.
    width = max(length + 2, min(len(heading), 30) + 4, _WIDTHS[0])
    return Layout(min(width, _WIDTHS[1]), shown, convert)


def _as_numbers(texts: set[str]) -> tuple[str | None, Callable[[str], object]] | None:
    """Numbers, if each would be shown just as it is written. "007" and "+44" would not."""
    first = _PLAIN_NUMBER.fullmatch(min(texts))
    places = len(first[1] or "") if first else 0
    forms = {f"{0:.{places}f}": f".{places}f", None: ".11g"}
    for shown, spec in forms.items():
        if all(_number(text, spec) is not None for text in texts):
            return shown, _remembering(partial(_number, spec=spec))
    return None


def _number(text: str, spec: str) -> float | None:
    if len(text) > 15 or not _PLAIN_NUMBER.fullmatch(text) or format(float(text), spec) != text:
        return None
    return float(text) if "." in text else int(text)


def _as_dates(texts: set[str]) -> tuple[str, Callable[[str], object]] | None:
    """Dates, if just one form fits them all. So 03/04/2021 alone stays text."""
    forms = [form for form in _DATE_FORMS if all(_date(text, form) for text in texts)]
    return (
        (_DATE_FORMS[forms[0]], _remembering(partial(_date, form=forms[0])))
        if len(forms) == 1
        else None
    )


def _date(text: str, form: str) -> datetime | None:
    with suppress(ValueError):
        if _is_excel_date(found := datetime.strptime(text, form)):
            return found
    return None


def _write_cell(sheet: Any, at: tuple[int, int], cell: object, style: Any) -> bool:
    """Write a cell as its own type if Excel keeps that exactly, and else as text, if it fits."""
    if isinstance(cell, bool):
        sheet.write_boolean(*at, cell)
    elif (isinstance(cell, int) and abs(cell) < 10**15) or (
        isinstance(cell, float) and math.isfinite(cell)
    ):
        sheet.write_number(*at, _WholeFloat(cell) if isinstance(cell, float) else cell, style)
    elif isinstance(cell, date) and _is_excel_date(cell):
        sheet.write_datetime(*at, cell, style)
    elif text := encodable(cell_text(cell)):
        if len(text.encode("utf-16-le")) > 2 * MOST_CHARACTERS:  # Excel counts an emoji as two.
            return False
        sheet.write_string(*at, text, style)
    return True


def _is_excel_date(value: date) -> bool:
    if isinstance(value, datetime) and (value.tzinfo or value > _LAST_MOMENT):
        return False
    return value.year > 1900
