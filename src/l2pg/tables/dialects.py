"""Work out whether text is a table, and how it is separated and quoted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from l2pg.tables.header import named_header, value_columns
from l2pg.tables.names import is_known, is_question
from l2pg.tables.options import ReadOptions
from l2pg.tables.records import Dialect, Records

# In order of preference: the rarer in prose, the more a steady count of it means.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}


def find_dialect(
    lines: Sequence[str], separators: Sequence[str], options: ReadOptions, *, table: bool
) -> Dialect | None:
    """Give the likeliest dialect, or None for one text a line.

    `table` says that the file's name promises a table, so less evidence will do.
    """
    present = [mark for mark in separators if any(mark in line for line in lines)]
    readings = [_reading(lines, _style(lines, mark), options, table) for mark in present]
    best = max(filter(None, readings), key=lambda reading: reading[0], default=None)
    return best[1] if best else None


def _reading(
    lines: Sequence[str], dialect: Dialect, options: ReadOptions, table: bool
) -> tuple[tuple[bool, float], Dialect] | None:
    """Score a dialect by whether it shows a familiar header, then by how many rows agree."""
    rows = [row for row in Records(lines, dialect, Counter()) if any(map(str.strip, row))]
    if not rows:
        return (False, 0), dialect  # Nothing but separators, as an emptied sheet leaves.
    header = named_header(rows, options)
    if header is not None and (table or len(rows) > 1):
        titles = rows[header]
        below = rows[header + 1 :] or [titles]
        steady = sum(len(row) == len(titles) for row in below) / len(below)
        # A sentence cut at its commas may well leave one piece that reads "comments".
        familiar = sum(is_known(name) or is_question(name) for name in titles) > len(titles) / 2
        if len(titles) > 1 and (familiar or (steady >= 0.6 and (table or not dialect.spaced))):
            return (True, steady), replace(dialect, width=len(titles))

    width, count = Counter(map(len, rows)).most_common(1)[0]
    steady = count / len(rows)
    if (ends := _labelled_ends(rows)) > steady:
        width, steady = 2, ends
    one_name = header == 0 and len(rows[0]) == 1 and dialect.spaced
    if width == 1 or one_name or not _is_table(rows, dialect, width, steady, table):
        return None
    return (False, steady), replace(dialect, width=width)


def _style(lines: Sequence[str], separator: str) -> Dialect:
    """Find the quoting and spacing that go with a separator."""
    mark = re.escape(separator)
    separated = [line for line in lines if separator in line]
    tight = sum(bool(re.search(rf"{mark}(?![ \r\n]|$)", line)) for line in separated)
    spaced = separator != "\t" and tight <= len(separated) / 5

    fields = [field for line in separated for field in line.rstrip("\r\n").split(separator)]
    with_quotes = [field for field in fields if '"' in field]
    proper = sum(bool(re.fullmatch(r'"(?:[^"]|"")*"', field)) for field in with_quotes)
    bare = sum(not field.startswith('"') and not field.endswith('"') for field in with_quotes)
    unquoted = separator == "\t" and bare > proper

    def enclosed(quote: str) -> int:
        pattern = re.compile(rf"(?:^|{mark}){quote}.*?{quote}(?:{mark}|\s*$)")
        return sum(bool(pattern.search(line[:2000])) for line in separated)

    # Apostrophes are everywhere in reviews, so they count as quotes only on most lines.
    single = enclosed("'") > max(len(separated) * 0.75, enclosed('"'), 1)
    return Dialect(separator, spaced=spaced, quote="'" if single else '"', unquoted=unquoted)


def _labelled_ends(rows: Sequence[Sequence[str]]) -> float:
    """Give the share of rows that are a label and a text which holds the separator unquoted."""
    split = [row for row in rows if len(row) > 1]
    if min(map(len, split), default=0) != 2:
        return 0
    # Just under the full share, so that a separator which needs no mending wins.
    return 0.99 * len(split) / len(rows) * bool(value_columns([[r[0], r[-1]] for r in split]))


def _is_table(
    rows: Sequence[Sequence[str]], dialect: Dialect, width: int, steady: float, table: bool
) -> bool:
    """Tell a table with no familiar header from sentences that happen to hold the separator."""
    if steady < 0.6:
        return False
    if dialect.separator == "\t":
        return True
    values = bool(value_columns([row for row in rows if len(row) == width]))
    if dialect.spaced:
        return values and len(rows) >= 3 and steady >= 0.8
    return table or (values and len(rows) >= 2) or (steady >= 0.9 and len(rows) >= 3)
