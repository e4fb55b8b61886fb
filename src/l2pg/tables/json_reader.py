"""Read JSON Lines, streaming, and JSON documents, whole."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from l2pg.data.cells import listed
from l2pg.errors import InputError
from l2pg.tables.decoding import split_lines
from l2pg.tables.grid import Grid, Row, check_width
from l2pg.tables.limits import MAX_JSON_CHARACTERS, MAX_JSON_DEPTH, SAMPLE_ROWS
from l2pg.tables.names import TEXT, is_text_name, only, words

Record = tuple[int, dict[str, Any]]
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


def _parse(text: str, line: int) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {line + error.lineno - 1} is not valid JSON, at character {error.colno}: "
            f"{error.msg}. Correct it, or export the file again."
        ) from None
    except ValueError:
        raise InputError(f"The JSON from line {line} holds a number too long to read.") from None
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
    items = _unwrap(value) if isinstance(value, dict) else value
    return [_record(*item) for item in enumerate(items if isinstance(items, list) else [items], 1)]


def _unwrap(document: dict[str, Any]) -> list[Any]:
    """Find the records in an object: under one key, laid out by column, or the object itself."""
    if any(only(words(key), TEXT) and isinstance(cell, str) for key, cell in document.items()):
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
