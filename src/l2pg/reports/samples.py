"""The reviews that a page shows when a theme or a bar is clicked, and that its search covers."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.reports.analysis import Analysis
from l2pg.reports.charts import bands
from l2pg.reports.excerpts import Excerpts
from l2pg.reports.periods import day_name
from l2pg.reports.quotations import Remark
from l2pg.reports.summaries import Side, Summary

MOST_REVIEWS = 25
MOST_UNCODED = 200
_MOST_BYTES = 3_000_000
COMPLAINTS, PRAISE, OTHERS = "Complaints", "Praise", "Neither"


class _Item(NamedTuple):
    """A whole review, or with a `remark` one clause in it."""

    analysis: Analysis
    position: int
    remark: Remark | None = None


class _Tab(NamedTuple):
    """`items` are the first of a `total`. Of a theme's, only so many are `sure`."""

    name: str
    total: int
    items: list[_Item]
    sure: int | None = None


class _List(NamedTuple):
    title: str
    tabs: list[_Tab]
    ordered: bool = False


class Samples:
    """Each call registers a list, and gives the number by which the page opens it.

    Every list takes its rows in one seeded order, so the lists share many, and the page is small.
    """

    def __init__(self, excerpts: Excerpts, rows: int) -> None:
        self._excerpts, self._draw = excerpts, np.random.default_rng(0).permutation(rows)
        self._lists: list[_List] = []
        self._themes: dict[Summary, int] = {}

    def of_rows(self, analysis: Analysis, title: str, positions: Array) -> int:
        """A random sample of the rows that were read, with a tab for each class."""
        rows, labels = positions[np.argsort(self._draw[positions])], analysis.labels
        tabs = {
            band.tab: rows[analysis.tones.among(labels[rows], band.classes)]
            for band in bands(analysis)
        } or {"All": rows[labels[rows] >= 0]}
        return self._add(title, [_rows(analysis, *each, MOST_REVIEWS) for each in tabs.items()])

    def of_surest(
        self, analysis: Analysis, title: str, positions: Array, most: int = MOST_REVIEWS
    ) -> int:
        return self._add(title, [_rows(analysis, "All", positions, most)], ordered=True)

    def of_theme(self, analysis: Analysis, theme: Summary) -> int:
        if theme not in self._themes:
            sides = {COMPLAINTS: theme.complaints, OTHERS: theme.others, PRAISE: theme.praise}
            sides = sides if analysis.tones else {"All": theme.others}
            tabs = [self._side(analysis, theme, *each) for each in sides.items()]
            self._themes[theme] = self._add(theme.name, tabs)
        return self._themes[theme]

    def script_data(self) -> tuple[str, int]:
        """The lists as JSON that cannot close its script, and how many reviews a tab may hold."""
        for most in (MOST_REVIEWS, 15, 10, 5, 2, 1):
            places: dict[_Item, int] = {}
            lists = [
                each._asdict() | {"tabs": [_tab(tab, most, places) for tab in each.tabs]}
                for each in self._lists
            ]
            data = {"lists": lists, "reviews": list(map(self._shown, places))}
            text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace(
                "<", r"\u003c"
            )
            if len(text.encode()) <= _MOST_BYTES:
                break
        return text, most

    def _add(self, title: str, tabs: Sequence[_Tab], ordered: bool = False) -> int:
        self._lists.append(_List(title, [tab for tab in tabs if tab.total], ordered))
        return len(self._lists) - 1

    def _side(self, analysis: Analysis, theme: Summary, name: str, side: Side) -> _Tab:
        sure = {remark.position: remark for remark in side.sure}
        rows = quotable(analysis, sorted(sure, key=self._draw.__getitem__), MOST_REVIEWS)
        whole = theme in analysis.subjects
        items = [_Item(analysis, row, None if whole else sure[row]) for row in rows]
        return _Tab(name, len(side.rows), items, len(side.sure))

    def _shown(self, item: _Item) -> list[str]:
        """A line about the review, and its text before, in and after the clause."""
        analysis, row, remark = item
        reviews = analysis.reviews
        day = reviews.dates[row] if reviews.dates else None
        clause = remark and f"the marked clause reads as {remark.label}"
        facts = [
            f"Row {reviews.row_numbers[row]}",
            clause or f"read as {analysis.label(row)}",
            *(each.values[row] and f"rated {each.values[row]}" for each in reviews.ratings[:1]),
            *(values[row][:80] for values in reviews.groups.values()),
            day and day_name(day),
        ]
        span = (remark.start, remark.end) if remark else (0, 0)
        about = " · ".join(fact for fact in facts if fact)
        return [about, *self._excerpts.around(reviews.texts[row], *span)]


def quotable(analysis: Analysis, rows: Iterable[int], most: int) -> list[int]:
    """The first rows with distinct texts, in which the analyst has barred nothing."""
    found: dict[str, int] = {}
    for row in rows:
        text = analysis.reviews.texts[row]
        if not any(clause in text for clause in analysis.barred):
            found.setdefault(text, int(row))
        if len(found) == most:
            break
    return list(found.values())


def _rows(analysis: Analysis, name: str, rows: Array, most: int) -> _Tab:
    return _Tab(name, len(rows), [_Item(analysis, row) for row in quotable(analysis, rows, most)])


def _tab(tab: _Tab, most: int, places: dict[_Item, int]) -> dict[str, Any]:
    items = tab.items if most == MOST_REVIEWS else tab.items[:most]
    return tab._asdict() | {"items": [places.setdefault(item, len(places)) for item in items]}
