"""What every reader yields: numbered rows of cells, before any meaning is given to them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from l2pg.errors import InputError
from l2pg.tables.limits import MAX_COLUMNS

Row = tuple[int, Sequence[object]]


class UnsavedFormula(str):
    """A formula that a workbook holds without its value."""


@dataclass
class Grid:
    """One file, or one sheet of a workbook."""

    form: str
    rows: Iterator[Row]
    # None where the header, if there is one, is still among the rows.
    columns: list[str] | None = None
    # What was odd about the input, and how often. It grows as the rows are read.
    oddities: Counter[str] = field(default_factory=Counter)
    width: int | None = None  # How many fields a row of separated text should have.
    sheet: str | None = None
    arrow_schema: Any = None
    # By column, the names that the file itself gives to the classes 0, 1, 2 and so on.
    class_names: dict[str, list[str]] = field(default_factory=dict)


def check_width(width: int) -> None:
    """Refuse a table with too many columns."""
    if width > MAX_COLUMNS:
        raise InputError(
            f"The table has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save it with only the columns you need."
        )
