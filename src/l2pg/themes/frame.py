"""A code frame: the names of themes and their hints, from a list or a file."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

from l2pg.data.cells import cell_text, fold, unprotect
from l2pg.errors import InputError
from l2pg.models.aspects import MAX_KEPT, Aspect, parse_aspects
from l2pg.tables.decoding import decode
from l2pg.tables.options import AUTOMATIC
from l2pg.tables.sources import open_grids

_FILE = re.compile(r"[^,]*\.(?:csv|tsv|txt|json|jsonl|xlsx)", re.IGNORECASE)
_NAMES = ("name", "names", "theme", "themes", "aspect", "topic", "label", "category", "code")
_HINTS = ("hint", "hints", "keyword", "keywords", "synonyms")
_MAX_BYTES = 2_000_000


def read_frame(given: str | PathLike[str] | Iterable[str | Aspect]) -> tuple[Aspect, ...]:
    """From a list as `parse_aspects` reads it, or from a file. A string may name a file too.

    >>> read_frame("legroom, price:cost|value")[1]
    Aspect(name='price', hints=('cost', 'value'))
    """
    if isinstance(given, PathLike) or (isinstance(given, str) and _FILE.fullmatch(given)):
        given = _entries(Path(given))
    return parse_aspects(given, MAX_KEPT, "names")


def _entries(path: Path) -> Sequence[str | Aspect]:
    if path.suffix.lower() == ".txt":
        return [line for line in _text(path).splitlines() if line.strip()]
    if path.suffix.lower() == ".json":
        try:
            found = json.loads(_text(path))
        except (ValueError, RecursionError):
            raise InputError(f"{path} is not JSON.") from None
        if isinstance(found, dict):
            return [Aspect(name, _hints([hints])) for name, hints in found.items()]
        if isinstance(found, list) and all(isinstance(each, str) for each in found):
            return found
    with open_grids(path, AUTOMATIC) as (grid, *_):
        rows = [row for _, row in islice(grid.rows, 10 * MAX_KEPT) if any(map(_cell, row))]
        header = grid.columns
    if header is None and rows and any(fold(_cell(cell)) in _NAMES for cell in rows[0]):
        header = list(map(_cell, rows.pop(0)))
    keys = list(map(fold, header or ()))
    name = next((keys.index(each) for each in _NAMES if each in keys), 0)
    hints = [place for place, key in enumerate(keys) if key in _HINTS]
    return [
        Aspect(_cell(row[name]), _hints([row[i] for i in hints if row[i:]] if keys else row[1:]))
        if row[1:]
        else _cell(row[0])
        for row in rows
        if row[name:]
    ]


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    if len(content) > _MAX_BYTES:
        raise InputError(f"{path} is too large to be a list of at most {MAX_KEPT} themes.")
    return "".join(decode(iter([content]), Counter()))


def _hints(cells: Iterable[object]) -> tuple[str, ...]:
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else [cell]))
    hints = (hint.strip() for item in items for hint in re.split("[|;,\n]", _cell(item)))
    return tuple(filter(None, hints))


def _cell(cell: object) -> str:
    return unprotect(cell_text(cell)).strip()
