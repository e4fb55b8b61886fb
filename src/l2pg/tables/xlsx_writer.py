"""Write an Excel workbook in which text is always text."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

import xlsxwriter
from xlsxwriter.exceptions import XlsxFileError

from l2pg.data.cells import cell_text, encodable, listed
from l2pg.errors import InputError
from l2pg.tables.text_writers import WriteRows

_MOST_ROWS = 1_048_576
_MOST_CHARACTERS = 32_767
_INSTEAD = "Write to .csv, .jsonl or .parquet instead."


class _WholeFloat(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self)


@contextmanager
def write_xlsx(stream: IO[bytes], columns: Sequence[str], scratch: Path) -> Iterator[WriteRows]:
    """Write one sheet. Its rows wait in `scratch`, and not in memory, until they are zipped."""
    book = xlsxwriter.Workbook(
        stream, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True}
    )
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 20)
    formats: dict[type, Any] = {
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    written = 0

    def write(rows: Sequence[Sequence[object]]) -> None:
        nonlocal written
        for row in rows:
            if written == _MOST_ROWS:
                raise InputError(f"A workbook holds at most {_MOST_ROWS:,} rows. {_INSTEAD}")
            for place, cell in enumerate(row):
                if not _write_cell(sheet, (written, place), cell, formats):
                    raise InputError(
                        f"Row {written + 1} of the column {listed([columns[place]])} is longer "
                        f"than the {_MOST_CHARACTERS:,} characters that a cell holds. {_INSTEAD}"
                    )
            written += 1

    try:
        write([columns])
        yield write
    except BaseException:
        with suppress(OSError, XlsxFileError):
            book.close()  # The only way to have its scratch files closed.
        raise
    try:
        book.close()
    except XlsxFileError as error:
        raise OSError(str(error)) from error


def _write_cell(sheet: Any, at: tuple[int, int], cell: object, formats: dict[type, Any]) -> bool:
    """Write a cell as its own type if Excel keeps that exactly, and else as text, if it fits."""
    if isinstance(cell, bool):
        sheet.write_boolean(*at, cell)
    elif (isinstance(cell, int) and abs(cell) < 10**15) or (
        isinstance(cell, float) and math.isfinite(cell)
    ):
        sheet.write_number(*at, _WholeFloat(cell) if isinstance(cell, float) else cell)
    elif isinstance(cell, date) and _is_excel_date(cell):
        sheet.write_datetime(*at, cell, formats[datetime if isinstance(cell, datetime) else date])
    elif text := encodable(cell_text(cell)):
        if len(text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:  # Excel counts an emoji as two.
            return False
        sheet.write_string(*at, text)
    return True


def _is_excel_date(value: date) -> bool:
    return value.year > 1900 and getattr(value, "tzinfo", None) is None
