"""Colours and scales that the page's and the workbook's charts share."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from l2pg.chance import wilson
from l2pg.reports.analysis import Analysis, total

# Orange against blue, and Okabe and Ito's palette, stay apart under every colour blindness.
BAD, GOOD, PLAIN, PALE = "#c2410c", "#1d64ad", "#44607f", "#a9bbd0"
_PALE_BAD, _PALE_GOOD = "#f0a06b", "#86b6e2"
_GREYS = ("#c3c9d2", "#8a93a0", "#e0d5a8", "#5d6673")
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
MOST_STACKED = 7


class Band(NamedTuple):
    """Classes that a stacked bar shows as one."""

    name: str
    classes: tuple[str, ...]
    colour: str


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


def followed(analysis: Analysis) -> tuple[str, tuple[str, ...]]:
    """What the trend follows, in words and as classes: the bad news, or the commonest label."""
    if tones := analysis.tones:
        return tones.say(tones.bad), tones.bad
    commonest = max(analysis.shares, key=lambda name: analysis.shares[name].count)
    return f"“{commonest}”", (commonest,)


def point(counts: Mapping[str, int], classes: tuple[str, ...]) -> Point | None:
    hits, rows = total(counts, classes), sum(counts.values())
    return Point(hits / rows, *wilson(hits, rows)) if rows else None


def ticks(highest: float) -> list[float]:
    """Round shares from zero to at least the highest."""
    step = next(each for each in (0.01, 0.02, 0.05, 0.1, 0.25) if 5 * each >= highest)
    return [step * i for i in range(math.ceil(highest / step - 1e-9) + 1)]
