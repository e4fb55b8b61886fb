"""Name each group of clauses in the reviewers' own words."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.models.cues import stem, words_in
from l2pg.themes.phrases import Phrase

KEPT_USES = 5  # The fewest distinct reviews that use a found name, if a store is to hold it.
# Shares of the clauses that hold the first phrase:
_FULLER = 0.35  # that a longer one must hold to replace it,
_ADDS = 0.25  # and that a second must add.
_INITIALS = re.compile(r"\b(?:[b-df-hj-np-tv-xz]{2,4}|usb)\b")  # Some files have no capitals.


class Name(NamedTuple):
    """Each phrase in the `text` is in so many distinct reviews, or more."""

    text: str
    uses: int


def name_groups(
    members: Array, weights: Array, phrases: Sequence[Phrase], likeness: Array, taken: Iterable[str]
) -> list[Name | None]:
    """`members` tells which clauses (rows) are in which groups, and each has its weight.

    `likeness` has each group's cosine with each phrase. A group gets no name if its best is
    `taken`, since it is then that theme again.
    """
    barred = {_stems(part) for name in taken for part in name.split(" and ")}
    used, names = set[frozenset[str]](), list[Name | None]()
    for own, near in zip(members.T, likeness, strict=True):
        free = [each for each in phrases if _stems(each.name) not in used]
        fitness = {each.name: max(cosine, 0) for each, cosine in zip(phrases, near, strict=True)}
        chosen = _best_phrases(own * weights, weights, free, fitness)
        if not chosen or _stems(chosen[0].name) in barred:
            names.append(None)
            continue
        chosen = [each for each in chosen if _stems(each.name) not in barred]
        used.update(_stems(each.name) for each in chosen)
        text = _INITIALS.sub(lambda found: found[0].upper(), " and ".join(p.name for p in chosen))
        text = text if text[1:2].isupper() else text[0].upper() + text[1:]  # As "iPhone".
        names.append(Name(text, min(each.reviews for each in chosen)))
    return names


def _best_phrases(
    inside: Array, weights: Array, phrases: Sequence[Phrase], fitness: Mapping[str, float]
) -> list[Phrase]:
    """One that is in many of the group's clauses and few others, and perhaps a second."""

    def held(phrase: Phrase, among: Array) -> float:
        return float(among[phrase.rows].sum())

    def merit(phrase: Phrase, among: Array) -> float:
        precision = held(phrase, inside) / held(phrase, weights)
        as_heading = (0.4 + 2 * min(phrase.noun, 0.3)) / (1 + (phrase.reviews < KEPT_USES))
        return held(phrase, among) * math.sqrt(precision) * fitness[phrase.name] * as_heading

    def best(candidates: Sequence[Phrase], among: Array) -> Phrase:
        found = max(candidates, key=lambda each: merit(each, among))
        longer = (
            each
            for each in candidates
            if _stems(each.name) > _stems(found.name) and each.reviews >= KEPT_USES
        )
        fuller = max(longer, key=lambda each: held(each, among), default=found)
        needed = _FULLER / (1 if found.noun > 0.1 else 2)  # "Easy" says little by itself.
        return fuller if held(fuller, among) >= needed * held(found, among) else found

    if not (candidates := [each for each in phrases if np.count_nonzero(inside[each.rows]) > 1]):
        return []
    first, rest = best(candidates, inside), inside.copy()
    if " " in first.name:
        return [first]
    starts = {word[:4] for word in _stems(first.name)}
    others = []
    for each in candidates:
        if not starts.isdisjoint(word[:4] for word in _stems(each.name)):
            rest[each.rows] = 0
        elif each.reviews >= KEPT_USES:
            others.append(each)
    if others and merit(second := best(others, rest), rest) >= _ADDS * merit(first, inside):
        return [first, second]
    return [first]


def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, words_in(name)))
