"""Choose the clauses that are worth quoting."""

import heapq
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

QUOTATIONS = 3
_SHORTLIST = 150
_BEST_LENGTH = (45, 130)  # Characters.
_BEHIND = 0.25  # A clause with this much less merit than the best is not worth adding.
_ALIKE = 0.5  # The share of one quotation's words that makes another a repeat.
_STEM = 5  # Letters.
#: A clause that opens with one of these leans on the one before it.
_LEANING = re.compile(
    r"(?i)(?:and|or|so|etc|of|because|which|who|that|as|if|when|while|since|then|also|especially"
    r"|to|with|thus|is|are|was|were|has|have|had|does|did|not|just|even|however|plus|first|second"
    r"|finally|further)\b.*[^?]$"
)
_NOT_PROSE = re.compile(r"https?:|www\.|@|``|[<>{}\[\]\ufffd]|\.\.|…|\d{4}")


class Remark(NamedTuple):
    """The clause from `start` to `end` of the text at `position`, with its class."""

    position: int
    start: int
    end: int
    label: str
    confidence: float


class Candidate(NamedTuple):
    """A remark in its text. `clarity` runs from 0 to 1: how sure its tone and its theme are."""

    remark: Remark
    text: str
    clarity: float

    @property
    def clause(self) -> str:
        return self.text[self.remark.start : self.remark.end]


def typical(name: str, candidates: Sequence[Candidate], taken: Collection[str]) -> list[Candidate]:
    """A few clauses that are clear, whole and unlike each other, and that no other has `taken`."""
    subject = _words(name) - {"and"}
    shortlist = heapq.nlargest(_SHORTLIST, candidates, key=lambda each: (each.clarity, each.text))
    merits = [_merit(each, subject) - (each.clause in taken) for each in shortlist]
    kept: dict[frozenset[str], Candidate] = {}
    for merit, each in sorted(zip(merits, shortlist, strict=True), key=lambda pair: -pair[0]):
        if len(kept) == QUOTATIONS or merit < max(merits) - _BEHIND:
            break
        words = _words(each.clause) - subject
        if not any(len(words & one) >= _ALIKE * min(len(words), len(one)) for one in kept):
            kept[words] = each
    return list(kept.values())


def _merit(candidate: Candidate, subject: frozenset[str]) -> float:
    (_, start, end, *_), text, clause = candidate.remark, candidate.text, candidate.clause
    shortest, longest = _BEST_LENGTH
    misfit = max(1 - len(clause) / shortest, len(clause) / longest - 1, 0)
    starts = text[max(start - 3, 0) : start].strip()[-1:] in ("", ".", "!", "?")
    ends = not clause[-1].isalnum() or end == len(text)
    broken = clause.count("(") != clause.count(")") or clause.count('"') % 2
    rough = broken or _LEANING.match(clause) or _NOT_PROSE.search(clause) or clause.isupper()
    return (
        candidate.clarity
        + 0.15 * bool(subject & _words(clause))
        + 0.05 * (starts + ends)
        - 0.5 * misfit
        - 0.15 * bool(rough)
    )


def _words(clause: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:_STEM] for word in re.findall(r"\w+", clause.lower()))
