"""Values inside nested cells, which are named by paths such as `data.text`."""

from collections.abc import Iterable, Iterator
from itertools import chain

Keys = tuple[str, ...]


def paths_in(cells: Iterable[object]) -> list[Keys]:
    """List the keys that lead to each plain value. A path passes through lists unmarked."""
    return [keys for keys in dict.fromkeys(chain.from_iterable(map(_paths, cells))) if keys]


def _paths(cell: object, keys: Keys = ()) -> Iterator[Keys]:
    if isinstance(cell, dict):
        for key, value in cell.items():
            yield from _paths(value, (*keys, key))
    elif isinstance(cell, list):
        for item in cell:
            yield from _paths(item, keys)
    else:
        yield keys


def follow(cell: object, keys: Keys) -> object:
    """Give the value at a path, or a tuple of them where a list leads to several."""
    found = _values(cell, keys)
    return tuple(found) if len(found) > 1 else found[0] if found else None


def _values(cell: object, keys: Keys) -> list[object]:
    if not keys:
        return [] if cell is None else [cell]
    if isinstance(cell, list):
        return [value for item in cell for value in _values(item, keys)]
    return _values(cell.get(keys[0]), keys[1:]) if isinstance(cell, dict) else []
