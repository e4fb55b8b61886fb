"""Colours and scales that the page's and the workbook's charts share."""

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from l2pg.chance import wilson
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import Breakdown, Difference, Outcome, Part
from l2pg.reports.summaries import Summary

# Orange against blue, and Okabe and Ito's palette, stay apart under every colour blindness.
BAD, GOOD, PLAIN, PALE = "#c2410c", "#1d64ad", "#44607f", "#a9bbd0"
_PALE_BAD, _PALE_GOOD = "#f0a06b", "#86b6e2"
GREY = "#c3c9d2"
_GREYS = (GREY, "#8a93a0", "#e0d5a8", "#5d6673")
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
MOST_STACKED = 7
RANKED = 8  # Themes in a list of complaints or of praise.
_TABLED = 8  # Columns of a table on the page, beside those in which something stands out.
_LETTER, _DOT, _LINE = 0.0085, 0.016, 0.06  # As shares of the chart, on a wide screen.


class Band(NamedTuple):
    """Classes that a stacked bar shows as one. A list of reviews has a `tab` for them."""

    name: str
    classes: tuple[str, ...]
    colour: str

    @property
    def tab(self) -> str:
        return f"Read as {self.name}"


class Dot(NamedTuple):
    """A theme on the chart of impact against volume. Places are shares of the chart's sides.

    Its name stands on that `side` of it, or nowhere if there is no room.
    """

    theme: Summary
    x: float
    y: float
    low: float
    high: float
    side: str | None


class Scatter(NamedTuple):
    dots: list[Dot]
    across: list[float]
    up: list[float]


class Point(NamedTuple):
    share: float
    low: float
    high: float


def bands(analysis: Analysis) -> list[Band]:
    """From bad to good. Many ratings are gathered by tone, and many other labels get no stack."""
    tones = analysis.tones
    if not tones:
        few = tones.classes if len(tones.classes) <= MOST_STACKED else ()
        return [Band(name, (name,), colour) for name, colour in zip(few, _PALETTE, strict=False)]
    others = tuple(name for name in tones.classes if name not in tones.bad + tones.good)
    return [
        *_bands(tones.bad, (BAD, _PALE_BAD), " to "),
        *_bands(others, _GREYS, None),
        *_bands(tones.good, (_PALE_GOOD, GOOD)[len(tones.good) != 2 :], " to "),
    ]


def _bands(classes: tuple[str, ...], colours: tuple[str, ...], joint: str | None) -> list[Band]:
    if len(classes) <= len(colours):
        return [Band(name, (name,), colour) for name, colour in zip(classes, colours, strict=False)]
    return [Band(f"{classes[0]}{joint}{classes[-1]}" if joint else "other", classes, colours[0])]


def followed(analysis: Analysis, breakdown: Breakdown) -> list[Outcome]:
    """What charts of the parts show: the bad news, and what the text speaks of first."""
    differences = (each for part in breakdown.parts for each in part.differences)
    noted = [each for some in (breakdown.trends, differences) for each in sorted(some, key=_p)]
    first = [each for each in analysis.compared if noted and each.name == noted[0].outcome]
    if analysis.tones:
        return list(dict.fromkeys([*analysis.overall, *first]))
    return first or analysis.overall[:1]


def _p(difference: Difference) -> float:
    return difference.p


def tabled(analysis: Analysis, breakdown: Breakdown) -> list[Outcome]:
    """The leading outcomes, and any other that stands out somewhere."""
    noted = {each.outcome for part in breakdown.parts for each in part.differences}
    noted |= {each.outcome for each in breakdown.trends}
    return [o for place, o in enumerate(analysis.compared) if place < _TABLED or o.name in noted]


def point(outcome: Outcome, part: Part) -> Point | None:
    hits, rows = outcome.count(part.positions)
    return Point(hits / rows, *wilson(hits, rows)) if rows else None


def ticks(highest: float, least_step: float = 0.01) -> list[float]:
    """Round numbers from zero to at least the highest."""
    steps = (least_step * size * 10**power for power in count() for size in (1, 2, 5))
    step = next(each for each in steps if 5 * each >= highest)
    return [step * i for i in range(max(math.ceil(highest / step - 1e-9), 1) + 1)]


def scatter(themes: Sequence[Summary]) -> Scatter:
    """An impact below zero is drawn at zero. The names of the first themes get the room."""
    placed = [(theme, theme.impact) for theme in themes if theme.impact]
    across = ticks(1.05 * max(len(theme.complaints.rows) for theme, _ in placed), 1)
    up = ticks(max(impact.high for _, impact in placed), 0.001)
    dots = [
        Dot(theme, len(theme.complaints.rows) / across[-1], y, low, high, None)
        for theme, impact in placed
        for y, low, high in [[max(value, 0) / up[-1] for value in impact[:3]]]
    ]
    taken = [(dot.x - _DOT, dot.x + _DOT, dot.y) for dot in dots]
    for place, dot in enumerate(dots):
        width = _LETTER * len(dot.theme.name)
        for side, start in {"start": dot.x + _DOT, "end": dot.x - _DOT - width}.items():
            near = ((a, b) for a, b, y in taken if abs(y - dot.y) < _LINE)
            clash = any(a + 1e-9 < start + width and start + 1e-9 < b for a, b in near)
            if 0 <= start <= 1 - width and not clash:
                taken.append((start, start + width, dot.y))
                dots[place] = dot._replace(side=side)
                break
    return Scatter(dots, across, up)
