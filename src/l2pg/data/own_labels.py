"""A client's own labels: the values of a column, taken as the classes.

The names of classes and themes go into the store, so personal details and writing never pass.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from l2pg.data.cells import (
    ERROR_CELLS,
    NUMBER,
    cell_text,
    encodable,
    fold,
    listed,
    spelled_alike,
    unprotect,
)
from l2pg.data.scales import BLANK_LABELS, label_key, point
from l2pg.errors import InputError, option

MAX_CLASSES = 200
MAX_CHARACTERS = 80  # In a class's name.
_MAX_RATINGS = 11  # Zero to ten. More numbers than that are codes.
_FEW_ROWS = 10  # So few may well be one of each class.
_USUAL_ROWS = 3  # A value with so many is an option that was offered.
_MISSING = frozenset({"", "nan", "<na>", *map(fold, ERROR_CELLS)})
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")  # As a column with gaps turns 4 into 4.0.
_WRITTEN_IN = re.compile(r"(?i)(other)(?: ?\(.{0,40}?\)| - write in)?(?: ?:| [-\u2013]) ?\S.*")
_SENTENCE = re.compile(r"(?i)(?=\S+ \S+ \S).*(?:[.!?]$|\b(?:i|my|me|we|our|was|were)\b)")
# An e-mail or web address, or the digits of a telephone or a card, written in groups.
_CONTACT = re.compile(r"[^\s@]@[\w-]+\.\w|://|\bwww\.|(?=.*\d[ ()-]+\d)(?:\d[ ()-]{0,2}){10}")


def own_name(cell: object) -> str:
    """A cell as a class's name, which is empty if it holds none."""
    name = unprotect(encodable(cell_text(cell)).strip()).removeprefix("__label__")
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if whole := _WHOLE.fullmatch(name):
        return whole[1]
    return "" if fold(name) in _MISSING else name


def _rating(name: str) -> float | None:
    key = point(label_key(name)).removesuffix(" stars")
    return float(key) if NUMBER.fullmatch(key) else None


@lru_cache(maxsize=64)
def ratings_of(names: tuple[str, ...]) -> tuple[float, ...] | None:
    """The number that each class stands for, if all are points of one short scale.

    >>> ratings_of(("1 star", "3 stars", "5 stars"))
    (1.0, 3.0, 5.0)
    """
    if not 1 < len(names) <= _MAX_RATINGS:
        return None
    ratings = tuple(rating for rating in map(_rating, names) if rating is not None)
    return ratings if len(set(ratings)) == len(names) else None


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
    """The class of each value: a known one, or else its commonest spelling.

    "5 stars" is a spelling of "5". "none" or "NA" may be a class, but among ratings they stand for
    no rating, and get no class.
    """
    names = dict(zip(values, spelled_alike(values, known), strict=True))
    counts = Counter(names[value] for value in values)
    meant = [*known, *(n for n, _ in counts.most_common() if fold(n) not in BLANK_LABELS)]
    points = {_rating(name): name for name in reversed(meant)}
    # Codes such as "1 - Billing" and "1 - Delivery" share a number, and are still two classes.
    worded = {name for name in meant if point(label_key(name)) != label_key(name)}
    if not ratings_of(tuple(points.values())) or len(set(map(_rating, worded))) < len(worded):
        return names
    return {
        value: name if name in known else points[_rating(name)]
        for value, name in names.items()
        if name in meant
    }


def without_free_answers(values: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """What is kept of each value, where people could write their own beside a list of options.

    "Other: ..." becomes "Other", and an answer with no such mark becomes "".
    """
    kept = {value: value for value in values}
    written_in = {v: m[1] for v in kept if v not in known and (m := _WRITTEN_IN.fullmatch(v))}
    counts = Counter(values)
    kept |= {value: other for value, other in written_in.items() if counts[value] < _USUAL_ROWS}
    counts = Counter(kept[value] for value in values)
    usual = {*known, *(name for name, count in counts.items() if count >= _USUAL_ROWS)}
    chosen = [counts[name] for name in usual if counts[name]]
    options = 2 * sum(chosen) >= len(values) and sum(chosen) >= _USUAL_ROWS * len(chosen)
    if not (known or options):
        return kept  # With no options to tell them from, `check_classes` judges the whole column.
    rare = [name for name in counts if name not in usual and _rating(name) is None]
    worded = any(map(_SENTENCE.match, usual))
    free = {n for n in rare if len(n) > MAX_CHARACTERS or (not worded and _SENTENCE.match(n))}
    # Rare classes come once, twice and three times. Free answers nearly all come once.
    single = [name for name in rare if counts[name] == 1]
    if options and len(single) >= 5 + 3 * sum(
        counts[name] in (2, 3) for name in counts.keys() - free
    ):
        free.update(single)
    return {value: "" if name in free else name for value, name in kept.items()}


def check_classes(labels: Sequence[str], known: Collection[str], column: str) -> None:
    """Refuse a column of labels whose new values are not fit to be stored."""
    if cause := unfit_names(labels, known):
        raise InputError(
            f"The label column {listed([column]) + ' ' if column else ''}{cause}. Give each class "
            f"a short name and several rows, or name another column with {option('label')}."
        )


def check_names(names: Iterable[str], what: str) -> None:
    """Refuse names that a user has typed, if they are not fit to be stored."""
    if cause := unfit_names(2 * list(names), ()):  # Twice, since once is how an id occurs.
        raise InputError(f"The list of {what} names {cause}. Give each {what} a short, plain name.")


def check_ratings(labels: Iterable[str], known: Collection[str]) -> None:
    """Refuse new classes that would turn a domain's ratings into classes with no order."""
    new = [name for name in dict.fromkeys(labels) if name not in known]
    if not ratings_of(tuple(known)) or ratings_of((*known, *new)):
        return
    words = [name for name in new if _rating(name) is None]
    cause = (
        f"{listed(words, 3)} would not be a rating"
        if words
        else f"{listed(new, 3)} would not make one scale of up to {_MAX_RATINGS} points with them"
    )
    raise InputError(
        f"This domain's classes are ratings ({listed(known)}), and {cause}. Correct or blank "
        "those cells, or learn the rows as a new domain."
    )


def unfit_names(values: Sequence[str], known: Collection[str]) -> str | None:
    """Why the new ones among these values cannot be names, in words that quote none of them."""
    counts = Counter(value for value in values if value not in known)
    single = [name for name, count in counts.items() if count == 1]
    if any(len(name) > MAX_CHARACTERS for name in counts):
        return f"has values of over {MAX_CHARACTERS} characters, as free text does"
    if any(map(_CONTACT.search, counts)):
        return "has contact details, such as e-mail addresses or telephone numbers"
    if len(counts) + len(known) > MAX_CLASSES:
        return f"makes {len(counts) + len(known):,} names, and the limit is {MAX_CLASSES}"
    if any(not name.isprintable() and _has_controls(name) for name in counts):
        return "has values with control characters"
    if _look_like_ids(single, len(values)):
        return f"has {len(single):,} values that occur only once, as ids or free text do"
    return None


def _has_controls(name: str) -> bool:
    return any(unicodedata.category(char) == "Cc" for char in name)


def _look_like_ids(single: Sequence[str], rows: int) -> bool:
    if ratings_of(tuple(single)) or len(single) < 3:
        return False
    sentences = sum(name.count(" ") >= 5 or bool(_SENTENCE.match(name)) for name in single)
    if rows <= _FEW_ROWS:
        return sentences > rows / 2 or sum(any(map(str.isdigit, name)) for name in single) == rows
    return len(single) > 0.8 * rows or sentences > rows / 3
