"""Cells that list several names. What parts them is decided for the whole column."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain, pairwise

from l2pg.data.cells import NUMBER, cell_text, fold, unprotect

_SEPARATORS = (";", "|", "\n", "#", ",")  # The rarer inside a name, the earlier.
_ANY_SEPARATOR = re.compile(r"[;|\n#,]")
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_MOST_PIECES = 6  # Into which separators can cut one known name.
_INSEPARABLE_ROWS = 3
_LONGEST = 20_000  # Characters. A longer cell is no list, and is not worth cutting up.


def split_lists(cells: Sequence[str], known: Collection[str] = ()) -> dict[str, list[str]]:
    """The names in each distinct cell. A `known` name is never cut.

    >>> split_lists(["Food, drink and snacks, Price", "Price"])["Food, drink and snacks, Price"]
    ['Food, drink and snacks', 'Price']
    """
    counts, whole = Counter(cells), set(map(fold, known))
    bracketed = {cell: items for cell in counts if (items := _items(cell)) is not None}
    plain = {cell: _bare(cell) for cell in counts if cell not in bracketed}
    unknown = [text for text in plain.values() if fold(text) not in whole]
    mark = next((mark for mark in _SEPARATORS if any(mark in text for text in unknown)), ";")
    pieces = {cell: _cut(text, mark, whole) for cell, text in plain.items()}
    if mark == ",":
        pieces = _rejoined(pieces, counts, whole)
    # People who type lists change the separator now and then.
    seen = whole | set(map(fold, chain(*pieces.values(), *bracketed.values())))
    for cell, names in pieces.items():
        pieces[cell] = [part.strip() for name in names for part in _parts(name, seen, whole)]
    return pieces | bracketed


def are_lists(cells: Sequence[str], known: Collection[str] = ()) -> bool:
    """Tell lists from single names that hold a separator, such as "Delivery, late".

    In lists, a name that leads one cell follows in another.
    """
    marked = {cell for cell in cells if cell not in known and _ANY_SEPARATOR.search(cell)}
    marked = {cell for cell in marked if not NUMBER.fullmatch(cell)}  # As "4,5" is.
    if not marked:
        return False
    lists = {
        cell: list(map(fold, names)) for cell, names in split_lists([*cells, *known], known).items()
    }
    leading = {names[0] for names in lists.values() if names}
    several = [cell for cell in marked if len(lists[cell]) > 1]
    moved = sum(_items(c) is not None or not leading.isdisjoint(lists[c][1:]) for c in several)
    return 2 * moved >= len(several) > 0


def _items(cell: str) -> list[str] | None:
    """A list as JSON, Python or NumPy writes it."""
    text = cell.strip()
    if len(text) > _LONGEST or not re.fullmatch(r"(?s)[\[({]\s*(?:[\"'0-9].*)?[\])}]", text):
        return None
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(text), list):
            return list(map(cell_text, items))
    quoted = [re.sub(r"\\(.)", r"\1", one or other) for one, other in _QUOTED.findall(text)]
    return quoted or None


def _bare(cell: str) -> str:
    text = unprotect(cell).strip().replace("\r", "\n")
    text = re.sub(r"\s+__label__", ";", text)
    return text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else text


def _cut(text: str, mark: str, whole: Collection[str]) -> list[str]:
    """Cut at each mark that is not in brackets or inside a known name. Spaces are kept."""
    if len(text) > _LONGEST:
        return [text]
    pieces = re.split(rf"{re.escape(mark)}(?![^()]{{0,80}}\))", text)
    names, start = [], 0
    while start < len(pieces):
        ends = range(min(start + _MOST_PIECES, len(pieces)), start + 1, -1)
        end = next((e for e in ends if fold(mark.join(pieces[start:e])) in whole), start + 1)
        names.append(mark.join(pieces[start:end]))
        start = end
    return [name for name in names if name.strip()]


def _rejoined(
    pieces: dict[str, list[str]], counts: Counter[str], whole: Collection[str]
) -> dict[str, list[str]]:
    """Undo the cuts at commas that belong to a name.

    What follows such a comma leads no cell. It also goes on in lower case where names have a
    capital, or never occurs apart from what precedes it.
    """
    leading = {*whole, *(fold(names[0]) for names in pieces.values() if names)}
    rows, pairs = Counter[str](), Counter[tuple[str, str]]()
    for cell, names in pieces.items():
        rows.update(dict.fromkeys(map(fold, names), counts[cell]))
        pairs.update(dict.fromkeys(pairwise(map(fold, names)), counts[cell]))
    capitals = not any(names[0].strip()[0].islower() for names in pieces.values() if names)

    def goes_on(before: str, piece: str) -> bool:
        one, other = fold(before), fold(piece)
        if not piece.startswith(" ") or other in leading:
            return False
        inseparable = rows[one] == pairs[one, other] == rows[other] >= _INSEPARABLE_ROWS
        return inseparable or (capitals and piece.split()[0].islower())

    def joined(names: list[str]) -> Iterable[str]:
        result = names[:1]
        for before, piece in pairwise(names):
            result += [f"{result.pop()},{piece}" if goes_on(before, piece) else piece]
        return result

    return {cell: list(joined(names)) for cell, names in pieces.items()}


def _parts(name: str, seen: Collection[str], whole: Collection[str]) -> list[str]:
    parts = _ANY_SEPARATOR.split(name)
    return parts if fold(name) not in whole and all(fold(p) in seen for p in parts) else [name]
