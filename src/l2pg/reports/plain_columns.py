"""The columns that a report may show unasked: those whose names and cells leave no doubt."""

import re
from collections import Counter
from collections.abc import Sequence

from l2pg.tables import names
from l2pg.tables.columns import Column

MOST_GROUPS = 24

# In order of preference. Nothing here can be a person.
_GROUPS = (
    "product variation variant model item app hotel restaurant airline store branch shop brand "
    "category department plan tier segment channel platform device source location region "
    "country market cabin ward clinic site"
)
_GROUP_EXTRAS = "name title type line group review"
_DATES = "date datetime timestamp created posted published submitted reviewed at time when month"
_DATE_EXTRAS = "review feedback response recorded submit unix utc on of"
_RECOMMENDING = {"recommend", "recommended", "recommendation", "nps", "np"}
_NO_GROUP = re.compile(r"@|://|www\.|\d{5}|^(?=.*\d)[\w-]{8,}$|^.{81}")


def group_candidates(columns: Sequence[Column]) -> list[Column]:
    return _named(columns, _GROUPS, _GROUP_EXTRAS)


def date_candidates(columns: Sequence[Column]) -> list[Column]:
    return _named(columns, _DATES, _DATE_EXTRAS)


def rating_candidates(columns: Sequence[Column]) -> list[Column]:
    """Those that are called a rating or else, if they are on a scale, a recommendation."""
    rated = [c for c in columns if names.only(c.words, names.RATING) and c.filled]
    return rated or [c for c in columns if c.words & _RECOMMENDING and c.fits_a_scale]


def are_groups(cells: Sequence[str]) -> bool:
    """Whether a few values, none an id or an address, cover most rows and are each repeated."""
    counts = Counter(filter(None, cells))
    largest = [rows for _, rows in counts.most_common(MOST_GROUPS) if rows >= 5]
    covered = sum(largest) >= max(0.8 * counts.total(), 0.5 * len(cells))
    return len(largest) > 1 and covered and not any(map(_NO_GROUP.search, counts))


def _named(columns: Sequence[Column], wanted: str, extras: str) -> list[Column]:
    """Those whose whole names, with any path, have a wanted word and no unknown one."""
    order = wanted.split()
    ranks = {
        column: min(map(order.index, words))
        for column in columns
        if (words := names.words(column.name).difference(extras.split())) and words <= set(order)
    }
    return sorted(ranks, key=ranks.__getitem__)
