"""Read the sheets of an Excel workbook, a row at a time."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from l2pg.data.cells import fold, listed
from l2pg.errors import InputError
from l2pg.tables.grid import Grid, Row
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
            "The file is a damaged workbook, or another kind of archive. Unpack it, or save it "
            "again as XLSX or CSV."
        ) from error


@contextmanager
def read_workbook(stream: IO[bytes], wanted: str | None) -> Iterator[list[Grid]]:
    """Give the sheet that was asked for, or else every visible sheet."""
    with _reading():
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"The workbook unpacks to {size:,} bytes, and the limit is "
                f"{MAX_WORKBOOK_BYTES:,}. Save the sheet as CSV, which can be any size."
            )
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if wanted is not None:
            numbered = {str(number): sheet for number, sheet in enumerate(book.worksheets, 1)}
            choices = numbered | {fold(sheet.title): sheet for sheet in book.worksheets}
            if fold(wanted) not in choices:
                raise InputError(
                    f"There is no sheet {wanted!r}. Give --sheet one of {listed(book.sheetnames)}."
                )
            sheets = [choices[fold(wanted)]]
        yield [
            Grid(f"sheet {sheet.title!r} of a workbook", _rows(sheet), sheet=sheet.title)
            for sheet in sheets
        ]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs declare a wrong size, which would cut rows off.
    rows = sheet.iter_rows()
    for number in range(1, _LAST_ROW + 1):
        with _reading():
            row = next(rows, None)
            if row is None:
                return
            cells = [_value(cell) for cell in row]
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
