"""Themes and clauses, as the page gets them."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import pairwise
from typing import Any, NamedTuple

from l2pg.data.cells import fold
from l2pg.labelling.themes.questions import Question
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.standing import Match, Standing
from l2pg.labelling.themes.work import BAR, NO, PIN, SKIP, YES, Work

Shown = dict[str, Any]

_CONTEXT = 60  # Characters to each side of a clause in a list.
_ONE_SIDED = 4  # Noes for each yes.
_AROUND = 40  # Clauses to each side of the one that a question is about.
_ORIGINS = {"found": "Found in the reviews", "named": "From its name", "learned": "Learned"}


class Listing(NamedTuple):
    """`which` is a tone, `all`, `weakest` or `judged`. The reviews must hold the `search`.

    The user may be `checking` the theme.
    """

    which: str
    search: str
    most: int
    checking: bool


def figures(standing: Standing | None) -> Shown:
    """A theme that is yet to be counted has zeros."""
    tones = standing.tones if standing else {"negative": 0}
    precision = standing and standing.precision and asdict(standing.precision)
    return {"count": sum(tones.values()), "tones": tones, "precision": precision}


def about(standing: Standing) -> str:
    rules = standing.start.rules
    hints = [hint for rule in rules for hint in rule.hints]
    parts = f"Merged from {', '.join(rule.name for rule in rules)}" if len(rules) > 1 else ""
    facts = [
        parts or _ORIGINS[rules[0].origin],
        hints and f"also called {', '.join(hints)}",
        any(rule.lent for rule in rules) and "helped by other domains",
    ]
    said = [each.answer for each in standing.answers]
    if said.count(NO) >= _ONE_SIDED * (said.count(YES) + 1):
        facts.append("noes alone shrink a theme, so say yes to some right ones too")
    return " · ".join(fact for fact in facts if isinstance(fact, str))


def question(reviews: Reviews, asked: Question) -> Shown:
    """Its `parts` take turns: what stands between two clauses, and then a clause."""
    table, position = reviews.table, reviews.table.owners[asked.row]
    text, (start, end) = table.texts[position], reviews.starts[position : position + 2]
    first, last = max(start, asked.row - _AROUND), min(end, asked.row + _AROUND)
    cuts = table.spans[first:last].ravel().tolist()
    parts = [
        "[…] " if first > start else text[: cuts[0]],
        *(text[left:right] for left, right in pairwise(cuts)),
        " […]" if last < end else text[cuts[-1] :],
    ]
    return _place(reviews, asked.row) | {
        "parts": parts,
        "first": int(first - start),
        "random": asked.random,
    }


def clauses(standing: Standing, work: Work, listing: Listing) -> Shown:
    """A clause that several reviews have stands once."""
    reviews, name, (which, search, most, _) = standing.reviews, standing.name, listing
    if which == "judged":
        marked = [each for each in reversed(work.about(name)) if each.answer != SKIP]
        rows = dict.fromkeys(map(reviews.row_of, marked))
        matches = [Match(n, reviews.tone(reviews.label_of(n))) for n in rows if n is not None]
    else:
        distinct: dict[str, Match] = {}
        for position, match in standing.matches.items():
            if reviews.stands_for[position] and which in ("all", "weakest", match.tone):
                distinct.setdefault(reviews.table.clause(match.row).lower().strip(".! "), match)
        matches = list(distinct.values())
        if which == "weakest":
            matches = [each for each in reversed(matches) if standing.strengths[each.row] > 0]
    if words := fold(search):
        texts, owners = reviews.table.texts, reviews.table.owners
        matches = [each for each in matches if words in fold(texts[owners[each.row]])]
    return {"clauses": list(lines(reviews, matches[:most], work, name)), "total": len(matches)}


def lines(reviews: Reviews, matches: Iterable[Match], work: Work, theme: str) -> Iterable[Shown]:
    for row, tone in matches:
        text, (start, end) = (
            reviews.table.texts[reviews.table.owners[row]],
            reviews.table.spans[row],
        )
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        yield _place(reviews, row) | {
            "before": "… " + before.partition(" ")[2] if start > _CONTEXT else before,
            "text": text[start:end],
            "after": after.rpartition(" ")[0] + " …" if end + _CONTEXT < len(text) else after,
            "tone": tone,
            **{
                mark: word == getattr(work.answers.get(asked.key), "answer", None)
                for mark, word in {"right": YES, "wrong": NO, "pinned": PIN, "barred": BAR}.items()
                for asked in [reviews.answer(row, theme, word)]
            },
        }


def _place(reviews: Reviews, row: int) -> Shown:
    position = reviews.table.owners[row]
    return {
        "key": reviews.keys[position],
        "clause": int(row - reviews.starts[position]),
        "row": reviews.rows.get(reviews.table.texts[position], ""),
    }
