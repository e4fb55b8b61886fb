"""Choose the clauses that are worth quoting."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from l2pg.models.cues import stem
from l2pg.models.mentions import Opinion
from l2pg.models.wording import words_of

Said: TypeAlias = tuple[str, Opinion]  # With its whole text.

QUOTATIONS = 3  # For each class.
_SHORTLIST = 40
_BEST_LENGTH = (45, 130)  # Characters.
_BEHIND = 0.25  # A clause with this much less merit than its class's best is not worth adding.
_ALIKE = 0.5  # The share of one quotation's words that makes another a repeat.
#: A clause that opens with one of these leans on the one before it.
_LEANING = words_of(
    """and or so etc of because which who that as if when while since then also especially to
    with thus is are was were has have had does did not just even however plus first second
    finally further"""
)
_NOT_PROSE = re.compile(r"&#?\w+;|https?:|www\.|@|``|[<>{}\[\]\ufffd]|\.\.|…")


def typical(
    name: str, said: Sequence[Said], labels: Mapping[str, str | None], taken: Collection[str]
) -> dict[str, list[Said]]:
    """For each class, a few clauses that are central, clear, whole and unlike each other.

    Those that go against their whole text's class in `labels` are the likeliest to be misjudged,
    so they come later. Those that another theme has `taken` come last.
    """
    subject = _words(name) - {"and"}
    by_label = defaultdict(list)
    for each in said:
        text, opinion = each
        against = labels.get(text, opinion.label) != opinion.label
        merit = _merit(each, subject) - 0.2 * against - (clause_of(each) in taken)
        by_label[opinion.label].append((merit, each))
    quoted: dict[str, list[Said]] = {}
    for label, candidates in by_label.items():
        shortlist, kept = heapq.nlargest(_SHORTLIST, candidates), dict[frozenset[str], Said]()
        for merit, each in shortlist:
            words = _words(clause_of(each)) - subject
            if merit > shortlist[0][0] - _BEHIND and not any(_alike(words, one) for one in kept):
                kept[words] = each
        quoted[label] = list(kept.values())[:QUOTATIONS]
    return quoted


def clause_of(said: Said) -> str:
    text, opinion = said
    return text[opinion.start : opinion.end]


def _merit(said: Said, subject: frozenset[str]) -> float:
    (text, opinion), clause = said, clause_of(said)
    shortest, longest = _BEST_LENGTH
    misfit = max(1 - len(clause) / shortest, len(clause) / longest - 1, 0)
    starts = text[max(opinion.start - 3, 0) : opinion.start].strip()[-1:] in ("", ".", "!", "?")
    ends = not clause[-1].isalnum() or opinion.end == len(text)
    broken = clause.count("(") != clause.count(")") or clause.count('"') % 2
    leans = clause.split()[0].lower() in _LEANING and not clause.endswith("?")
    return (
        min(opinion.strength / 9, 0.45)
        + opinion.confidence
        + 0.15 * bool(subject & _words(clause))
        + 0.05 * (starts + ends)
        - 0.5 * misfit
        - 0.15 * bool(broken or leans or _NOT_PROSE.search(clause) or clause.isupper())
    )


def _alike(words: frozenset[str], other: frozenset[str]) -> bool:
    return len(words & other) >= _ALIKE * min(len(words), len(other))


def _words(clause: str) -> frozenset[str]:
    return frozenset(map(stem, re.findall(r"\w+", clause.lower())))
