"""Find the personal details in a review, so that a report can be forwarded without them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import phonenumbers

from l2pg.reports.patterns import PATTERNS, PHONE

NUMBER, NAME = "number", "name"

_DIGITS = re.compile(
    r"(?<![\d$£€])[+(]{0,2}\d(?:[\s()./_\u2010-\u2015\uff0d-]{0,3}\d){6,40}"
    r"(?: ?(?:x|ext\.?) ?\d{1,5}\b)?"
)
_NO_DETAIL = re.compile(  # Dates, times, years and sums.
    r"(?<!\d\.)(?<!-\d\d-)\b(?:\d\d?([-/.])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([-/.])\d\d?\2\d\d?)\b"
    r"(?!\.\d|-\d\d(?!/))"
    r"|(?<![\d.])\b\d{1,4}\.\d\d?\b(?!\.\d)|^\(?(?:19|20)\d\d\W{1,3}(?:19|20)\d\d$"
    r"|^[1-9]\d{0,2}(?:\W?000)+$"
)
_LEAST_DIGITS = 8  # With separators. A run of seven is long too.


class Detail(NamedTuple):
    start: int
    end: int
    kind: str


def find_details(text: str, names: Callable[[str], Iterator[Detail]] | None = None) -> list[Detail]:
    """The details in order. Those that overlap are one, of the kind that is surest.

    >>> [each.kind for each in find_details("Write to jo@example.com or ring 020 7946 0958.")]
    ['e-mail address', 'phone number']
    """
    found = [*_patterned(text), *(names(text) if names else ())]
    joined: list[tuple[int, int, int]] = []
    for start, end, rank in sorted((*each[:2], rank) for rank, each in enumerate(found)):
        if joined and start <= joined[-1][1]:
            start, last, best = joined.pop()
            end, rank = max(end, last), min(rank, best)
        joined.append((start, end, rank))
    return [Detail(start, end, found[rank].kind) for start, end, rank in joined]


def _patterned(text: str) -> Iterator[Detail]:
    lower = text.lower()
    for kind, (sign, patterns) in PATTERNS.items():
        for pattern in map(re.compile, patterns.values() if re.search(sign, lower) else ()):
            part = "it" if "it" in pattern.groupindex else 0
            yield from (Detail(*match.span(part), kind) for match in pattern.finditer(text))
    for match in _DIGITS.finditer(text):
        rest = _NO_DETAIL.sub("x", match[0])
        if _is_phone(match[0]) and rest == match[0]:
            yield Detail(*match.span(), PHONE)
        elif sum(map(str.isdigit, rest)) >= _LEAST_DIGITS or re.search(r"\d{7}", rest):
            yield Detail(*match.span(), NUMBER)


def _is_phone(digits: str) -> bool:
    """A number of another country, without its prefix, is still masked as a long number."""
    leniency = phonenumbers.Leniency.POSSIBLE
    return any(
        match.raw_string == digits and (len(digits) > 9 or "-" in digits)
        for region in ("US", "GB")
        for match in phonenumbers.PhoneNumberMatcher(digits, region, leniency)
    )
