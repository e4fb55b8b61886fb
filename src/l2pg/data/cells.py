"""Single cells: their text, and the apostrophe that stops a spreadsheet from running it."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from l2pg.errors import InputError

MAX_TEXT_CHARACTERS = 1_000_000

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Exports escape a review for the web, and some do so twice.
_ENTITY = re.compile(r"&(?:(?:amp;|#38;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});)")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_to_json = json.JSONEncoder(ensure_ascii=False).encode

# What a spreadsheet shows, and exports, where a formula has failed.
ERROR_CELLS = frozenset(
    {
        "#N/A",
        "#NAME?",
        "#REF!",
        "#VALUE!",
        "#DIV/0!",
        "#NUM!",
        "#NULL!",
        "#SPILL!",
        "#CALC!",
        "#ERROR!",
    }
)


class LongNumber(str):
    """A number as it was written, since a float would round it."""


def is_missing(cell: object) -> bool:
    """Recognise None, NaN and pandas' own markers, without importing pandas."""
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or bool(cell != cell)


def json_text(cell: object) -> str:
    """Write a cell as JSON. What JSON has no type for becomes a string, and NaN becomes null."""
    if isinstance(cell, str):
        return cell if isinstance(cell, LongNumber) else _to_json(cell)
    if isinstance(cell, dict):
        pairs = [f"{_to_json(str(key))}: {json_text(value)}" for key, value in cell.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(cell, list | tuple):
        return "[" + ", ".join(map(json_text, cell)) + "]"
    if isinstance(cell, float) and math.isfinite(cell):
        return float.__repr__(cell)
    if isinstance(cell, int):
        return _to_json(cell)
    return "null" if is_missing(cell) else _to_json(cell_text(cell))


def cell_text(cell: object) -> str:
    """Write any cell as a string. A missing value is the empty string."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict | list | tuple):
        return json_text(cell)
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell)


def is_blank(cell: object) -> bool:
    """Say whether a cell holds nothing but white space."""
    return not cell_text(cell).strip()


def fold(name: str) -> str:
    """Give the form in which two names count as the same."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_INVISIBLE))
    return " ".join(name.casefold().split())


def spelled_alike(cells: Iterable[object], known: Collection[str] = ()) -> list[str]:
    """Cells as text, in one spelling where only Unicode form, case, spaces or a full stop differ.

    That is the `known` spelling, or else the commonest.

    >>> spelled_alike(["Cafe\\u0301", "café. ", "Café", None])
    ['Café', 'Café', 'Café', '']
    """
    texts = list(map(cell_text, cells))
    clean = {t: " ".join(unicodedata.normalize("NFC", encodable(t)).split()) for t in set(texts)}
    counts = Counter(map(clean.__getitem__, texts))
    rising = sorted(counts, key=lambda name: (counts[name], -len(name), name))
    keys = {name: fold(name).removesuffix(".") for name in (*rising, *known)}
    usual = {keys[name]: name for name in (*rising, *known)}
    spelled = {text: name if name in known else usual[keys[name]] for text, name in clean.items()}
    return [spelled[text] for text in texts]


def encodable(text: str) -> str:
    """Replace half characters, which scrapers leave when they cut an emoji in two."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def review_text(text: str, row: int) -> str:
    """Give a text as the models get it, or refuse one that is past the limit."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"The text in row {row} has {len(text):,} characters, and the limit is "
            f"{MAX_TEXT_CHARACTERS:,}. Shorten it or split it."
        )
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    # macOS stores an accent apart from its letter, and the same review must score the same.
    return unicodedata.normalize("NFC", encodable(text).strip())


def _character(entity: re.Match[str]) -> str:
    """Only a whole entity counts: the library alone would read "&copy=2" in a link as a sign."""
    import html.entities

    if entity[1][0] == "#":
        return html.unescape(f"&{entity[1]};")
    return html.entities.html5.get(f"{entity[1]};", entity[0])


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Numbers need none."""
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    """Undo `protect`."""
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def listed(names: Iterable[str], most: int = 12) -> str:
    """Quote names or values for a message, keeping it short."""
    shown = [repr(name if len(name) <= 40 else name[:37] + "...") for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more
