"""The only way by which a review's text reaches a page or a sheet: masked, and cut to length."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from l2pg.reports.details import Detail, find_details
from l2pg.reports.quotations import Remark

if TYPE_CHECKING:
    from l2pg.reports.people import People

MOST_CHARACTERS = 600
_QUOTED = 220
_LEAD = 150  # Characters kept before a clause, where a long review is cut.


class Excerpts:
    """`masked` counts, by kind, the details in the distinct reviews that it has given so far."""

    def __init__(self, texts: Sequence[str], keep_details: bool) -> None:
        self.masked = Counter[str]()
        self._texts, self._keep_details, self._counted = texts, keep_details, set[str]()
        self._details = lru_cache(maxsize=10_000)(self._find)

    def whole(self, text: str, most: int) -> str:
        return shortened(self._masked(text, 0, len(text)), most)

    def clause(self, text: str, remark: Remark) -> str:
        return shortened(
            self._masked(text, *self._widened(text, remark.start, remark.end)), _QUOTED
        )

    def around(self, text: str, start: int, end: int) -> tuple[str, str, str]:
        """The text before a clause, the clause, and the text after it."""
        start, end = self._widened(text, start, end)
        spans = (0, start), (start, end), (end, len(text))
        before, clause, after = (self._masked(text, *span) for span in spans)
        clause = shortened(clause, MOST_CHARACTERS - _LEAD)
        if len(before) + len(clause) > MOST_CHARACTERS - 50:
            before = shortened(before[::-1], _LEAD)[::-1]
        return before, clause, shortened(after, MOST_CHARACTERS - len(before) - len(clause) + 1)

    @cached_property
    def _people(self) -> "People":
        from l2pg.reports.people import People  # Slow to import.

        return People(self._texts)

    def _find(self, text: str) -> list[Detail]:
        """Always in the whole review, since a clause may end inside an address."""
        details = [] if self._keep_details else find_details(text, self._people.find)
        if details and text not in self._counted:
            self._counted.add(text)
            self.masked.update(each.kind for each in details)
        return details

    def _widened(self, text: str, start: int, end: int) -> tuple[int, int]:
        for detail in self._details(text):
            if detail.start < end and start < detail.end:
                start, end = min(start, detail.start), max(end, detail.end)
        return start, end

    def _masked(self, text: str, start: int, end: int) -> str:
        return masked(text, self._details(text), start, end)


def masked(text: str, details: Sequence[Detail], start: int = 0, end: int | None = None) -> str:
    """That part of the text, with each detail's kind in its place."""
    pieces, end = [], len(text) if end is None else end
    for detail in details:
        if detail.start < end and start < detail.end:
            pieces += [text[start : detail.start], f"[{detail.kind}]"]
            start = detail.end
    return "".join([*pieces, text[start:end]])


def shortened(text: str, most: int) -> str:
    """Cut at a space, if there is one near."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", max(most - 30, 0), most)
    return text[: space if space > 0 else most].rstrip(" ,;") + "…"
