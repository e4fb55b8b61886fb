"""What all workbooks share, and the reader for OpenDocument and Excel's older format."""

import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import IO, Any

from l2pg.data.cells import fold, listed
from l2pg.errors import InputError, option
from l2pg.tables.grid import Grid, Row
from l2pg.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES


@contextmanager
def reading() -> Iterator[None]:
    """Report damage in one way. The libraries raise whatever their parsers do, or panic."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        raise InputError(
            "The file is a damaged workbook, one that needs a password, or another kind of "
            "document. Save it again as XLSX or CSV."
        ) from error


def check_size(archive: zipfile.ZipFile) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"The workbook unpacks to {size:,} bytes, and the limit is "
            f"{MAX_WORKBOOK_BYTES:,}. Save the sheet as CSV, which can be any size."
        )


def chosen_sheets(visible: Mapping[str, bool], wanted: str | None) -> list[str]:
    """The title of the sheet that was asked for, or else those of all visible sheets."""
    if wanted is None:
        return [title for title in visible if visible[title]]
    numbered = {str(number): title for number, title in enumerate(visible, 1)}
    choices = numbered | {fold(title): title for title in visible}
    if fold(wanted) not in choices:
        raise InputError(
            f"There is no sheet {wanted!r}. Give {option('sheet')} one of {listed(visible)}."
        )
    return [choices[fold(wanted)]]


def sheet_grid(title: str, rows: Iterator[Row]) -> Grid:
    return Grid(f"sheet {title!r} of a workbook", rows, sheet=title)


@contextmanager
def read_other_workbook(stream: IO[bytes], wanted: str | None) -> Iterator[list[Grid]]:
    """Read .ods or .xls, whole."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading():
        if zipfile.is_zipfile(stream):
            with zipfile.ZipFile(stream) as archive:
                check_size(archive)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
    with closing(book):
        visible = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
        yield [sheet_grid(title, _rows(book, title)) for title in chosen_sheets(visible, wanted)]


def _rows(book: Any, title: str) -> Iterator[Row]:
    with reading():
        sheet = book.get_sheet_by_name(title)
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > MAX_SHEET_CELLS:
            raise InputError(
                f"The sheet {title!r} spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                "Save it as XLSX or CSV."
            )
        rows = sheet.to_python(skip_empty_area=False)
    for number, row in enumerate(rows, 1):
        while row and row[-1] == "":
            row.pop()
        yield number, list(map(_value, row))


def _value(cell: object) -> object:
    """These formats hold every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 10**15:
        return int(cell)
    return None if cell == "" else cell
