"""A table's columns: what each holds, and how the user names one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from l2pg.data.cells import ERROR_CELLS, cell_text, fold, listed
from l2pg.data.scales import (
    NO_LABEL,
    fitting_scales,
    is_net_promoter,
    is_value,
    label_key,
)
from l2pg.errors import InputError, option
from l2pg.tables import names
from l2pg.tables.grid import UnsavedFormula
from l2pg.tables.paths import Keys, follow

_NOT_PROSE = re.compile(r"https?://\S+|\S+@\S+|(?=\S*\d)[\w.:/+-]+", re.ASCII)
_MOST_OFFERED = 30
# As much of a name as a shell takes back in quotes, and a message has room for.
_OFFERED = re.compile(r"""[^\\\x00-\x1f\x7f-\x9f']{0,100}(?:'[^\\\x00-\x1f\x7f-\x9f"$`!]{0,60})?""")
MISSING = "NA"  # How R writes a missing value.


@dataclass(frozen=True, eq=False)
class Column:
    """A column and its leading cells, or with `keys`, what is at that path inside them."""

    position: int
    heading: str
    sample: Sequence[object]
    keys: Keys = ()
    question: str = ""  # In a survey, the wording that a heading such as "Q1" stands for.

    @cached_property
    def name(self) -> str:
        """The heading, and then any keys."""
        return ".".join((self.heading, *self.keys))

    @property
    def title(self) -> str:
        """What to call the column in front of a reader."""
        return self.question or self.name

    def value(self, number: int, row: Sequence[object]) -> object:
        """Give this column's part of a row."""
        cell = row[self.position]
        if isinstance(cell, UnsavedFormula):
            raise InputError(
                f"In row {number}, {listed([self.name])} holds a formula whose value was not "
                "saved. Open the workbook in a spreadsheet program, and save it again."
            )
        return follow(cell, self.keys) if self.keys else cell

    @cached_property
    def cells(self) -> list[str]:
        """The leading cells as text. Those that hold several values are left out."""
        found = [follow(cell, self.keys) for cell in self.sample] if self.keys else self.sample
        return [flat_text(cell) or "" for cell in found]

    @cached_property
    def holds_records(self) -> bool:
        """Whether there is nothing here but objects, whose own values are columns too."""
        return not (self.keys or self.filled) and any(
            flat_text(cell) is None for cell in self.sample
        )

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of the name. Of the keys on the way, only those count that set it aside."""
        if self.keys:
            last = next((key for key in self.keys[::-1] if key != "value"), self.heading)
            return names.words(last) | (names.words(self.name) & names.ASIDE)
        return names.words(re.sub(r"(?i)\brate\b", "rating", self.question) or self.name)

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        blanks = ERROR_CELLS | {"", MISSING}
        return [cell for cell in map(str.strip, self.cells) if cell not in blanks]

    @cached_property
    def prose(self) -> int:
        """How much writing there is. A value that repeats, like a product's name, counts once."""
        distinct = set(self.filled)
        return sum(len(c) for c in distinct if not is_value(c) and not _NOT_PROSE.fullmatch(c))

    @cached_property
    def labels(self) -> set[str]:
        """The distinct values, read as labels."""
        return {label_key(cell) for cell in set(self.filled)} - NO_LABEL

    @property
    def fits_a_scale(self) -> bool:
        """Whether there are values, and some recognised scale holds them all."""
        return bool(self.labels and fitting_scales(self.labels, self.title))

    @property
    def net_promoter(self) -> bool:
        """Whether these are answers from 0 to 10 to the Net Promoter question."""
        return is_net_promoter(self.labels, self.title)


def flat_text(cell: object) -> str | None:
    """Give a cell's text, or None if it is nested. Scrapers save a text as its paragraphs."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return " ".join(cell)
    return None if isinstance(cell, dict | list | tuple) else cell_text(cell)


def find_column(columns: Sequence[Column], wanted: str, role: str) -> Column:
    """Find the column for an option by its exact name, in any case, or by its number from 1.

    A name may be cut short with "...", as messages cut it.
    """
    start = fold(wanted.removesuffix("...")) if wanted.endswith("...") else None
    loosely = fold(wanted.replace("[].", "."))
    found = (
        [column for column in columns if column.name == wanted]
        or [column for column in columns if fold(column.name) in (fold(wanted), loosely)]
        or [column for column in columns if column.question and fold(column.question) == loosely]
        or [column for column in columns if str(column.position + 1) == wanted][:1]
        or [column for column in columns if start and fold(column.name).startswith(start)]
    )
    if not found:
        raise InputError(
            f"There is no column {wanted!r}. Give {option(role)} one of {offered(columns)}, by "
            "its name or its number."
        )
    if len(found) > 1:
        numbers = " or ".join(str(column.position + 1) for column in found)
        raise InputError(f"Several columns are called {wanted!r}. Give {option(role)} {numbers}.")
    return found[0]


def find_columns(columns: Sequence[Column], wanted: str, role: str) -> list[Column]:
    """Find one column, or else each of a list such as "food,service" or a range such as "2-9"."""
    span = re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", wanted.strip())
    parts = map(str, range(int(span[1]), int(span[2]) + 1)) if span else wanted.split(",")
    try:
        return [find_column(columns, wanted, role)]
    except InputError:
        if not (several := [part.strip() for part in parts if part.strip()])[1:]:
            raise
    return [column for part in several for column in find_columns(columns, part, role)]


def offered(columns: Sequence[Column]) -> str:
    """Offer columns by a name that works when it is pasted back, and by number."""
    offers = []
    for column in columns[:_MOST_OFFERED]:
        name = " ".join(column.name.split())
        shown = match[0] if (match := _OFFERED.match(name)) else ""
        if "'" in shown and re.search(r'["$`!]', shown):
            shown = shown.partition("'")[0]
        offer = repr(shown + "..." * (shown != name))
        offers.append(offer if column.keys else f"{offer} ({column.position + 1})")
    more = len(columns) - len(offers)
    return ", ".join(offers) + f" and {more:,} more" * bool(more)
