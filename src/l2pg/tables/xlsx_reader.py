"""Read the sheets of an Excel workbook, a row at a time."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cache, partial
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from l2pg.errors import InputError
from l2pg.tables.grid import Grid, Row, UnsavedFormula
from l2pg.tables.workbooks import check_size, chosen_sheets, reading, sheet_grid

_LAST_ROW = 1_048_576


@contextmanager
def read_workbook(stream: IO[bytes], wanted: str | None) -> Iterator[list[Grid]]:
    """Give the sheet that was asked for, or else every visible sheet."""
    with reading():
        archive = zipfile.ZipFile(stream)
        check_size(archive)
        load = partial(openpyxl.load_workbook, stream, read_only=True, keep_links=False)
        book = load(data_only=True)
        # Libraries that cannot work a formula out save a zero, and ask Excel to calculate.
        settings = b"".join(archive.read(n) for n in archive.namelist() if n == "xl/workbook.xml")
        stale = b'fullCalcOnLoad="1"' in settings
        calculates = _has_formulas(archive)
    with archive, closing(book), ExitStack() as stack:
        # openpyxl gives values or formulas, so a second reading starts at the first doubtful cell.
        with_formulas = cache(lambda: stack.enter_context(closing(load())))
        visible = {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}
        grids = []
        for title in chosen_sheets(visible, wanted):
            formulas = _Formulas(with_formulas, title, stale, Counter())
            grid = sheet_grid(title, _rows(book[title], formulas if calculates else None))
            grids.append(replace(grid, oddities=formulas.oddities))
        yield grids


def _has_formulas(archive: zipfile.ZipFile) -> bool:
    """Most exports have none, and a search takes a small part of the time of a second reading."""
    for name in archive.namelist():
        with archive.open(name) as part:
            block = b""
            while name.endswith(".xml") and (more := part.read(1 << 20)):
                block = block[-8:] + more
                if b"</f>" in block or b":f>" in block:
                    return True
    return False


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


def _rows(sheet: Any, formulas: _Formulas | None) -> Iterator[Row]:
    rows = _iter_rows(sheet)
    for number in range(1, _LAST_ROW + 1):
        with reading():
            row = next(rows, None)
            if row is None:
                return
            cells = [(formulas and formulas.unsaved(cell)) or _value(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        yield number, cells
    with reading():
        if next(rows, None) is not None:
            raise InputError(f"The sheet has more than Excel's {_LAST_ROW:,} rows. Use CSV.")


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)  # A workbook stores a carriage return as _x000D_.
    if not isinstance(value, int | datetime):
        return value
    shown = cell.number_format or ""
    if type(value) is int and re.fullmatch("00+", shown):
        return str(value).zfill(len(shown))  # An id, shown with leading zeros.
    if isinstance(value, datetime) and value.time() == time() and "h" not in shown.lower():
        return value.date()
    return value
