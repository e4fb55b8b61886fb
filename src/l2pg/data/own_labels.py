"""A client's own labels: the values of a column, taken as the classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from l2pg.data.cells import ERROR_CELLS, NUMBER, cell_text, encodable, fold, listed, unprotect
from l2pg.data.scales import BLANK_LABELS, label_key, point
from l2pg.errors import InputError, option

MAX_CLASSES = 200
MAX_CHARACTERS = 80  # In a class's name.
_MAX_RATINGS = 11  # Zero to ten. More numbers than that are codes.
_FEW_ROWS = 10  # So few may well be one of each class.
_MISSING = frozenset({"", "nan", "<na>", *map(fold, ERROR_CELLS)})
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")  # As a column with gaps turns 4 into 4.0.


def own_name(cell: object) -> str:
    """A cell as a class's name, which is empty if it holds none."""
    name = unprotect(encodable(cell_text(cell)).strip()).removeprefix("__label__")
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if whole := _WHOLE.fullmatch(name):
        return whole[1]
    return "" if fold(name) in _MISSING else name


@lru_cache(maxsize=64)
def ratings_of(names: tuple[str, ...]) -> tuple[float, ...] | None:
    """The number that each class stands for, if all are points of one short scale.

    >>> ratings_of(("1 star", "3 stars", "5 stars"))
    (1.0, 3.0, 5.0)
    """
    if not 1 < len(names) <= _MAX_RATINGS:
        return None
    keys = [point(label_key(name)).removesuffix(" stars") for name in names]
    if not all(map(NUMBER.fullmatch, keys)) or len(set(keys)) < len(keys):
        return None
    return tuple(map(float, keys))


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    """Ratings from the lowest up, and other classes by name."""
    ordered = tuple(sorted(set(names), key=lambda name: (fold(name), name)))
    ratings = ratings_of(ordered)
    return (
        tuple(name for _, name in sorted(zip(ratings, ordered, strict=True)))
        if ratings
        else ordered
    )


def spellings(values: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """The class of each value. Values that differ only in case share their commonest spelling.

    "none" or "NA" may be a class, but among ratings they stand for no rating, and get no class.
    """
    counts = Counter(values)
    names = {fold(value): value for value in sorted(counts, key=lambda each: (counts[each], each))}
    names |= {fold(name): name for name in known}
    meant = tuple(name for key, name in names.items() if key not in BLANK_LABELS or name in known)
    kept = set(meant if ratings_of(meant) else names.values())
    return {value: name for value in counts if (name := names[fold(value)]) in kept}


def check_classes(labels: Sequence[str], known: Collection[str], column: str) -> None:
    """Class names go into the store, so a column of ids or of writing must never pass as one."""
    counts = Counter(label for label in labels if label not in known)
    single = [name for name, count in counts.items() if count == 1]
    if any(len(name) > MAX_CHARACTERS for name in counts):
        cause = f"has values of over {MAX_CHARACTERS} characters, as free text does"
    elif len(counts) + len(known) > MAX_CLASSES:
        cause = f"makes {len(counts) + len(known):,} classes, and the limit is {MAX_CLASSES}"
    elif any(not name.isprintable() and _has_controls(name) for name in counts):
        cause = "has values with control characters"
    elif _look_like_ids(single, len(labels)):
        cause = f"has {len(single):,} values that occur only once, as ids or free text do"
    else:
        return
    raise InputError(
        f"The label column {listed([column]) + ' ' if column else ''}{cause}. Give each class a "
        f"short name and several rows, or name another column with {option('label')}."
    )


def _has_controls(name: str) -> bool:
    return any(unicodedata.category(char) == "Cc" for char in name)


def _look_like_ids(single: Sequence[str], rows: int) -> bool:
    if ratings_of(tuple(single)) or len(single) < 3:
        return False
    sentences = sum(name.count(" ") >= 5 for name in single)
    if rows <= _FEW_ROWS:
        return sentences > rows / 2 or sum(any(map(str.isdigit, name)) for name in single) == rows
    return len(single) > 0.8 * rows or sentences > rows / 3
