"""Read the sheets of an Excel workbook, a row at a time."""

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, partial
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from l2pg.data.cells import fold, listed
from l2pg.errors import InputError, option
from l2pg.tables.grid import Grid, Row, UnsavedFormula
from l2pg.tables.limits import MAX_WORKBOOK_BYTES

_LAST_ROW = 1_048_576


@contextmanager
def _reading() -> Iterator[None]:
    """Report damage in one way. openpyxl raises whatever its XML and ZIP parsers do."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "The file is a damaged workbook, or another kind of document. Save it again as XLSX or "
            "CSV."
        ) from error


@contextmanager
def read_workbook(stream: IO[bytes], wanted: str | None) -> Iterator[list[Grid]]:
    """Give the sheet that was asked for, or else every visible sheet."""
    with _reading():
        archive = zipfile.ZipFile(stream)
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"The workbook unpacks to {size:,} bytes, and the limit is "
                f"{MAX_WORKBOOK_BYTES:,}. Save the sheet as CSV, which can be any size."
            )
        load = partial(openpyxl.load_workbook, stream, read_only=True, keep_links=False)
        book = load(data_only=True)
        # Libraries that cannot work a formula out save a zero, and ask Excel to calculate.
        settings = b"".join(archive.read(n) for n in archive.namelist() if n == "xl/workbook.xml")
        stale = b'fullCalcOnLoad="1"' in settings
    with archive, closing(book), ExitStack() as stack:
        # openpyxl gives values or formulas, so a second reading starts at the first doubtful cell.
        with_formulas = cache(lambda: stack.enter_context(closing(load())))
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if wanted is not None:
            numbered = {str(number): sheet for number, sheet in enumerate(book.worksheets, 1)}
            choices = numbered | {fold(sheet.title): sheet for sheet in book.worksheets}
            if fold(wanted) not in choices:
                raise InputError(
                    f"There is no sheet {wanted!r}. Give {option('sheet')} one of "
                    f"{listed(book.sheetnames)}."
                )
            sheets = [choices[fold(wanted)]]
        grids = []
        for sheet in sheets:
            oddities: Counter[str] = Counter()
            rows = _rows(sheet, _Formulas(with_formulas, sheet.title, stale, oddities))
            form = f"sheet {sheet.title!r} of a workbook"
            grids.append(Grid(form, rows, oddities=oddities, sheet=sheet.title))
        yield grids


@dataclass
class _Formulas:
    """Looks up the formulas of one sheet, for cells that come in order."""

    book: Callable[[], Any]
    title: str
    stale: bool
    oddities: Counter[str]
    _rows: Iterator[Any] | None = None
    _number: int = 0
    _row: Any = ()

    def unsaved(self, cell: Any) -> UnsavedFormula | None:
        """Give the formula in a cell that has no saved value."""
        doubtful = cell.value is None or (self.stale and cell.value == 0)
        # A formula that gave an empty text has the type "str".
        if cell is EMPTY_CELL or not doubtful or cell.data_type != "n":
            return None
        self._rows = self._rows or _iter_rows(self.book()[self.title])
        while self._number < cell.row:
            self._number, self._row = self._number + 1, next(self._rows)
        written = self._row[cell.column - 1]
        if written.data_type != "f":
            return None
        self.oddities["Formulas without a saved value, kept as their text"] += 1
        return UnsavedFormula(getattr(written.value, "text", written.value))


def _iter_rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Many programs declare a wrong size, which would cut rows off.
    yield from sheet.iter_rows()


def _rows(sheet: Any, formulas: _Formulas) -> Iterator[Row]:
    rows = _iter_rows(sheet)
    for number in range(1, _LAST_ROW + 1):
        with _reading():
            row = next(rows, None)
            if row is None:
                return
            cells = [formulas.unsaved(cell) or _value(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        yield number, cells
    with _reading():
        if next(rows, None) is not None:
            raise InputError(f"The sheet has more than Excel's {_LAST_ROW:,} rows. Use CSV.")


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)  # A workbook stores a carriage return as _x000D_.
    shown = cell.number_format or ""
    if type(value) is int and re.fullmatch("00+", shown):
        return str(value).zfill(len(shown))  # An id, shown with leading zeros.
    if isinstance(value, datetime) and value.time() == time() and "h" not in shown.lower():
        return value.date()
    return value
