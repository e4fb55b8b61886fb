"""Lines of separated text to records, allowing for quotes that are only text."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from l2pg.data.scales import is_value
from l2pg.tables.limits import MAX_LINE_CHARACTERS


@dataclass(frozen=True)
class Dialect:
    """How a file separates and quotes its fields."""

    separator: str
    width: int | None = None  # None while it is still being worked out.
    spaced: bool = False  # A space follows each separator.
    quote: str = '"'
    unquoted: bool = False  # The writer did not quote, so "Wow" keeps its quotation marks.


class Records:
    """Iterates over the records in lines of text.

    The csv module does the parsing, but a record at a time: given a whole file, it lets one review
    that opens with a quotation mark swallow the rows after it.
    """

    def __init__(self, lines: Iterable[str], dialect: Dialect, oddities: Counter[str]) -> None:
        """Read `lines`, and count what had to be forgiven in `oddities`."""
        self._lines = iter(lines)
        self._ahead: deque[str] = deque()
        self._dialect = dialect
        self._oddities = oddities
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each record's fields."""
        while line := self._next_line():
            fields = self._quoted(line) if self._dialect.quote in line else None
            yield fields or self._mended(self._split(line))

    def _next_line(self) -> str:
        return self._ahead.popleft() if self._ahead else next(self._lines, "")

    def _split(self, line: str) -> list[str]:
        separator = self._dialect.separator
        fields = line.rstrip("\r\n").split(separator)
        return [field.removeprefix(" ") for field in fields] if self._dialect.spaced else fields

    def _quoted(self, line: str) -> list[str] | None:
        """Parse the record that starts on this line, or give None if its quotes are text."""
        width = self._dialect.width
        # Databases write \" where spreadsheets write "".
        for escape in (None, "\\"):
            taken = [line]
            fields = self._parse(taken, escape)
            if fields and len(taken) == 1:
                plain = self._split(line)
                if self._dialect.unquoted and len(plain) == width:
                    return plain
                if width is None or not any(fields[width:]):
                    return fields
            elif fields and not self._are_rows(taken, width or len(fields)):
                self._oddities["Rows with a line break inside quotes"] += 1
                return fields
            self._ahead.extendleft(reversed(taken[1:]))
            if not any("\\" in part for part in taken):
                break
        if any(field.startswith(self._dialect.quote) for field in self._split(line)):
            self._oddities["Rows whose quotation marks were read as text"] += 1
        return None

    def _parse(self, taken: list[str], escape: str | None) -> list[str] | None:
        """Parse strictly, adding to `taken` any further lines that the record needs."""

        def lines() -> Iterator[str]:
            yield taken[0]
            while line := self._next_line():
                taken.append(line)
                yield line

        reader = csv.reader(
            lines(),
            delimiter=self._dialect.separator,
            quotechar=self._dialect.quote,
            escapechar=escape,
            skipinitialspace=self._dialect.spaced,
            strict=True,
        )
        try:
            return next(reader)
        except csv.Error:
            return None

    def _are_rows(self, lines: list[str], width: int) -> bool:
        """Say whether lines between two quotes are each a whole row, with a label or number."""
        rows = [self._split(line) for line in lines if line.strip()]
        if width == 1 or any(len(row) != width for row in rows):
            return False
        shares = [sum(map(is_value, column)) / len(rows) for column in zip(*rows, strict=True)]
        if self._dialect.separator == "\t":
            return max(shares) >= 0.5
        # Prose has a space after its commas, as in a list that goes "1, quiet".
        spaced = any(field.startswith(" ") for row in rows for field in row[1:])
        return max(shares) >= 0.75 and not spaced

    def _mended(self, fields: list[str]) -> list[str]:
        """Rejoin a text that holds the separator, where the only other field is a label."""
        if self._dialect.width != 2 or not any(field.strip() for field in fields[2:]):
            return fields
        values = [is_value(field) for field in fields]
        join = (self._dialect.separator + " " * self._dialect.spaced).join
        if values[0] and not values[1] and not values[-1]:
            mended = [fields[0], join(fields[1:])]
        elif values[-1] and not values[-2] and not values[0]:
            mended = [join(fields[:-1]), fields[-1]]
        else:
            return fields
        self._oddities["Rows whose text held the separator without quotes"] += 1
        return mended
