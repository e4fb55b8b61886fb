"""The reviews split by a column or by time, and the parts that differ beyond chance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from l2pg import chance
from l2pg.arrays import Array
from l2pg.reports.plain_columns import MOST_GROUPS

BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is compared. Its `name` completes "There are more ...", and `heading` tops a column.

    `hits` marks its rows, among those for which it is `known`. It is the same thing in another
    report if its `key` is. It is `good` or bad news, or neither. A theme's complaints have its
    `mentions`. It is `by_model` if the classifier has a say in it.
    """

    name: str
    hits: Array = field(repr=False)
    known: Array = field(repr=False)
    heading: str = ""
    key: str = ""
    good: bool | None = None
    by_model: bool = False
    mentions: Array | None = field(default=None, repr=False)

    def count(self, positions: Array | slice = slice(None)) -> tuple[int, int]:
        """The hits among these rows, and the rows that could have been one."""
        known = self.known[positions]
        return int(self.hits[positions][known].sum()), int(known.sum())


@dataclass(frozen=True)
class Difference:
    """An outcome's `share` in one part of the reviews, and `elsewhere`. `p` allows for all tests.

    In a trend, `share` is that of the later half and `elsewhere` that of the earlier.
    """

    outcome: str
    share: float
    elsewhere: float
    p: float


@dataclass(frozen=True, eq=False)
class Part:
    """A group or a period. `positions` are its rows', and `counts` their classes."""

    name: str
    positions: Array = field(repr=False)
    counts: dict[str, int]
    differences: list[Difference] = field(default_factory=list)

    @property
    def read(self) -> int:
        return sum(self.counts.values())


@dataclass(frozen=True)
class Breakdown:
    """A column's parts. Periods have a `unit`, and may have `trends`."""

    column: str
    parts: list[Part]
    unit: str | None = None
    trends: list[Difference] = field(default_factory=list)


def split(
    values: Sequence[str], names: Sequence[str], labels: Array, classes: Sequence[str]
) -> list[Part]:
    """A part for each name. `labels` index `classes`, and are negative for rows without one."""
    index = {name: place for place, name in enumerate(names)}
    places = np.array([index.get(value, -1) for value in values])
    parts = []
    for place, name in enumerate(names):
        positions = np.flatnonzero(places == place)
        parts.append(Part(name, positions, count_classes(labels[positions], classes)))
    return parts


def count_classes(labels: Array, classes: Sequence[str]) -> dict[str, int]:
    counts = np.bincount(labels[labels >= 0], minlength=len(classes))
    return dict(zip(classes, counts.tolist(), strict=True))


def groups_of(values: Sequence[str]) -> tuple[list[str], list[str]]:
    """The groups' names, largest first, and each row's."""
    spelled = [value or BLANK for value in values]
    names = [name for name, _ in Counter(spelled).most_common()]
    if len(names) <= MOST_GROUPS + 1:
        return names, spelled
    kept, rest = set(names[:MOST_GROUPS]), f"({len(names) - MOST_GROUPS:,} smaller groups)"
    return [*names[:MOST_GROUPS], rest], [name if name in kept else rest for name in spelled]


def mark_differences(
    breakdowns: Sequence[Breakdown], outcomes: Sequence[Outcome], copies: Array
) -> int:
    """Test every part against the rest, and time for a trend. Gives how many tests that took.

    What holds after allowing for all of them is added to its part. `copies` count in the shares,
    but are no evidence.
    """
    tests: list[tuple[list[Difference], Difference]] = []
    for breakdown, outcome in product(breakdowns, outcomes):
        parts = [part for part in breakdown.parts if outcome.known[part.positions].any()]
        if len(parts) < 2:
            continue
        counted = [part.positions[outcome.known[part.positions]] for part in parts]
        tested = [rows[~copies[rows]] for rows in counted]
        hits = _Hits(*([outcome.hits[rows] for rows in each] for each in (counted, tested)))
        found = _against_the_rest(hits, outcome.name)
        tests += zip((part.differences for part in parts), found, strict=True)
        if breakdown.unit and len(parts) > 2:
            tests.append((breakdown.trends, _over_time(hits, outcome.name)))
    for (kept, test), p in zip(tests, chance.holm([test.p for _, test in tests]), strict=True):
        if p < chance.LEVEL:
            kept.append(replace(test, p=p))
    return len(tests)


class _Hits(NamedTuple):
    """For each part, whether each of its rows has an outcome."""

    counted: list[Array]
    tested: list[Array]


def _against_the_rest(hits: _Hits, outcome: str) -> Iterator[Difference]:
    counted, tested = (np.array([(each.sum(), len(each)) for each in parts]) for parts in hits)
    all_counted, (all_hits, all_rows) = counted.sum(axis=0), tested.sum(axis=0).tolist()
    for own, (found, rows) in zip(counted, tested.tolist(), strict=True):
        share, elsewhere = (float(np.divide(*each)) for each in (own, all_counted - own))
        agreed = (share > elsewhere) == (found * all_rows > all_hits * rows)
        p = chance.fisher(found, rows, all_hits, all_rows) if agreed else 1.0
        yield Difference(outcome, share, elsewhere, p)


def _over_time(hits: _Hits, outcome: str) -> Difference:
    times = np.repeat(np.arange(len(hits.tested)), list(map(len, hits.tested)))
    p, rising = chance.trend(times, np.concatenate(hits.tested))
    every, ends = np.concatenate(hits.counted), np.cumsum(list(map(len, hits.counted)))
    half = min(ends[:-1], key=lambda rows: abs(2 * rows - len(every)))
    earlier, later = float(every[:half].mean()), float(every[half:].mean())
    return Difference(outcome, later, earlier, p if rising == (later > earlier) else 1.0)
