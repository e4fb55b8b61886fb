"""Read JSON Lines, streaming, and JSON documents, whole."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from l2pg.data.cells import LongNumber, listed
from l2pg.errors import InputError
from l2pg.tables.decoding import split_lines
from l2pg.tables.grid import Grid, Row, check_width
from l2pg.tables.limits import MAX_JSON_CHARACTERS, MAX_JSON_DEPTH, SAMPLE_ROWS
from l2pg.tables.names import TEXT, is_text_name, only, words
from l2pg.tables.paths import Keys

Record = tuple[int, dict[str, Any]]
_Group = tuple[Keys, dict[str, Any], list[Any]]
_TOO_DEEP = f"The JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels. Flatten it."


def looks_like_json(head: str, suffix: str) -> bool:
    """Judge by the file's name or its first characters."""
    named = suffix in (".json", ".jsonl", ".ndjson")
    return named or bool(re.match(r'\s*(?:\[\s*(?:\{\s*)?"|\{\s*")', head))


def read_json(
    head: str,
    blocks: Iterator[str],
    suffix: str,
    again: Callable[[], Iterator[str]] | None,
    oddities: Counter[str],
) -> Grid:
    """Read records. `again` gives the text from the start, where the input allows that."""
    blocks = chain([head], blocks)
    # A document has one value. In JSON Lines, a second follows on the line after the first.
    several = re.match(r"\s*\{.*\}[ \t]*[\r\n]\s*\{", head.replace("\r", "\n"))
    if not several and (suffix not in (".jsonl", ".ndjson") or head.lstrip().startswith("[")):
        records = _document(blocks)
        columns = _keys(records)
        return Grid("JSON", _rows(records, columns), columns, oddities)

    stream = _lines(blocks)
    sample = list(islice(stream, SAMPLE_ROWS))
    # Any record may bring a new key, and output needs all the columns before its first row.
    columns = _keys(_lines(again()) if again and len(sample) == SAMPLE_ROWS else sample)
    return Grid("JSON Lines", _rows(chain(sample, stream), columns), columns, oddities)


def _fraction(text: str) -> float | LongNumber:
    number = float(text)
    if len(text) <= 15 and "e" not in text.lower():
        return number
    with suppress(InvalidOperation):  # An exponent that even a Decimal cannot hold.
        if repr(number) == text or Decimal(repr(number)) == Decimal(text):
            return number
    return LongNumber(text)


_decode = json.JSONDecoder(strict=False, parse_float=_fraction).decode


def _parse(text: str, line: int) -> Any:
    try:
        value = _decode(text)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {line + error.lineno - 1} is not valid JSON, at character {error.colno}: "
            f"{error.msg}. Correct it, or export the file again."
        ) from None
    except ValueError:
        raise InputError(f"The JSON from line {line} holds a number too long to read.") from None
    if text.count("[") + text.count("{") <= MAX_JSON_DEPTH:
        return value
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return value
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    raise InputError(_TOO_DEEP)


def _record(number: int, value: Any) -> Record:
    if isinstance(value, dict):
        return number, value
    if isinstance(value, list):
        return number, {f"column_{place}": cell for place, cell in enumerate(value, 1)}
    return number, {} if value is None else {"text": value}


def _lines(blocks: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(split_lines(blocks), 1):
        if line.strip():
            yield _record(number, _parse(line.rstrip(), number))


def _document(blocks: Iterable[str]) -> list[Record]:
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        size += len(block)
        if size > MAX_JSON_CHARACTERS:
            raise InputError(
                f"The JSON document is past the limit of {MAX_JSON_CHARACTERS:,} characters. "
                "Save it as JSON Lines, which can be any size."
            )
    value = _parse("".join(parts), 1)
    items = _grouped(value) or (_unwrap(value) if isinstance(value, dict) else value)
    return [_record(*item) for item in enumerate(items if isinstance(items, list) else [items], 1)]


def _has_text(value: Any) -> bool:
    pairs = value.items() if isinstance(value, dict) else ()
    return any(isinstance(cell, str) and _means_text(key) for key, cell in pairs)


@lru_cache(maxsize=1024)
def _means_text(key: str) -> bool:
    return only(words(key), TEXT)


def _groups(value: Any, keys: Keys, outer: dict[str, Any]) -> Iterator[_Group]:
    """Find each list of reviews, with the keys that lead to it and the plain values on the way."""
    if isinstance(value, list):
        if any(map(_has_text, value)):
            yield keys, outer, value
        else:
            for item in value:
                yield from _groups(item, keys, outer)
    elif isinstance(value, dict) and not _has_text(value):
        nested = {key: cell for key, cell in value.items() if isinstance(cell, dict | list)}
        outer = outer | {f"outer.{key}": cell for key, cell in value.items() if key not in nested}
        for key, cell in nested.items():
            yield from _groups(cell, (*keys, key), outer)


def _grouped(document: Any) -> list[Any]:
    """Join lists of reviews that are filed by product or date, noting where each was."""
    groups = list(_groups(document, (), {}))
    # Lists called "reviews" and "replies", or "train" and "test", do not belong together.
    kinds = {re.sub(r".*[0-9].*", "0", keys[-1]) if keys else "" for keys, _, _ in groups}
    if len(kinds) != 1 or not (kinds == {"0"} or all(map(_means_text, kinds))):
        return []
    if len(groups) == 1 and isinstance(document, dict) and len(groups[0][0]) < 3:
        return []  # A wrapper, and no group.
    return [
        {**_record(0, item)[1], "outer.path": "/".join(keys), **outer}
        for keys, outer, items in groups
        for item in items
    ]


def _unwrap(document: dict[str, Any]) -> list[Any]:
    """Find the records in an object: under one key, laid out by column, or the object itself."""
    if _has_text(document):
        return [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    if len(tables) > 1:
        raise InputError(
            f"The JSON holds several lists of records: {listed(tables)}. Save the one with the "
            "reviews as a file of its own."
        )
    if tables:
        return lists[tables[0]]
    if {"columns", "data"} <= set(lists) and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    by_column = len(lists) == len(document) or any(map(is_text_name, lists))
    if by_column and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if document and all(isinstance(value, dict) for value in document.values()):
        inner = list(dict.fromkeys(chain.from_iterable(document.values())))
        if all(key.isdigit() for key in inner):  # What pandas writes by default.
            return [{name: cells.get(key) for name, cells in document.items()} for key in inner]
        nested = [value for value in document.values() if _unwrap(value) != [value]]
        return _unwrap(nested[0]) if len(nested) == 1 else list(document.values())
    return [document]


def _keys(records: Iterable[Record]) -> list[str]:
    keys: dict[str, None] = {}
    for _, record in records:
        keys.update(dict.fromkeys(record))
        check_width(len(keys))
    return list(keys)


def _rows(records: Iterable[Record], columns: list[str]) -> Iterator[Row]:
    known = set(columns)
    for number, record in records:
        if not record.keys() <= known:
            raise InputError(
                f"Line {number} has a key, {listed(record.keys() - known)}, that the first "
                f"{SAMPLE_ROWS:,} lines lack. Pass the file by name, so that it can be read twice."
            )
        yield number, [record.get(column) for column in columns]
