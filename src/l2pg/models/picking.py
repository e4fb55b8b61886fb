"""The picker: which unlabelled texts are most worth a label."""

import hashlib
import heapq
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.answers import is_non_answer
from l2pg.data.cells import unprotect
from l2pg.encoders import EncoderSpec
from l2pg.models.predictor import mark_foreign

SAMPLE = 6000  # Distinct texts that stand in for a larger file.
RANDOM_EVERY = 3  # One label in this many is spent on a random row, for the score.
_RARE = 0.1  # Below this share, rarity adds no weight. Among many classes it would be noise.
_MAX_COMPARED = 4000  # Texts whose distances from each other are held in memory.


class Draw(NamedTuple):
    """Distinct texts in a random order, of which the picker may see only the `pickable`.

    Were it to take the hard texts out of `random`, those that are left would flatter the score.
    """

    random: list[str]
    pickable: list[str]


def identity(text: str) -> int:
    """A random number for a text, which survives a spreadsheet, a change of case and of spacing."""
    plain = " ".join(unprotect(text).casefold().split())
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest())


def draw(texts: Iterable[str], labelled: Iterable[str], most: int = SAMPLE) -> Draw:
    """A sample of the texts that give an answer, and have no label.

    A text's side and its turn depend on that text alone, so a later round carries on from an
    earlier one, whatever the order of the file.
    """
    known, found = set(map(identity, labelled)), dict[int, str]()
    for text in filter(None, texts):
        if (number := identity(text)) not in known and not is_non_answer(text):
            found.setdefault(number, text)
    sides, share = Draw([], []), most // RANDOM_EVERY
    for number in heapq.nsmallest(share, (n for n in found if not n % RANDOM_EVERY)):
        sides.random.append(found[number])
    for number in heapq.nsmallest(most - share, (n for n in found if n % RANDOM_EVERY)):
        sides.pickable.append(found[number])
    return sides


def random_is_due(random: Sequence[bool]) -> bool:
    """Whether the next label should go to a random row, given which of the earlier ones did."""
    return RANDOM_EVERY * sum(random) <= len(random)


def readable(texts: list[str], encoders: Sequence[EncoderSpec], any_language: bool) -> list[str]:
    """Those in a language that one of the encoders reads. A label on another would be wasted."""
    if not all(encoder.english_only for encoder in encoders):
        return texts
    return list(compress(texts, ~mark_foreign(encoders, texts, any_language)))


def pick(vectors: Array, chances: Array | None, labelled: Array, count: int) -> list[int]:
    """The positions of the texts to label next, the best first.

    Each is the one that brings the others closest to a label, given the vectors of those that are
    `labelled` already. A text counts for more if the model's `chances` are in doubt about it, and
    if its likeliest class is rare. With no model yet, all count alike.
    """
    if not (count and len(vectors)):
        return []
    weights = np.ones(len(vectors)) if chances is None else _worth(chances)
    ranked = np.argsort(-weights, kind="stable")
    compared, rest = np.split(ranked, [_MAX_COMPARED])
    chosen = _cover(vectors[compared], weights[compared], labelled, min(count, len(compared)))
    return [*compared[chosen].tolist(), *rest[: count - len(chosen)].tolist()]


def _worth(chances: Array) -> Array:
    top, likeliest = np.sort(chances, axis=1), chances.argmax(axis=1)
    shares = np.bincount(likeliest)[likeliest] / len(chances)
    worth: Array = top[:, -2] / top[:, -1] / np.maximum(shares, _RARE)
    return worth


def _cover(points: Array, weights: Array, labelled: Array, count: int) -> list[int]:
    """Greedy facility location. Gains only ever fall, so few need to be worked out again."""
    distances = _squared_distances(points, points)
    nearest = distances.max(axis=0)
    if len(labelled):
        nearest = _squared_distances(labelled, points).min(axis=0)

    def gain(row: int) -> float:
        return float(np.maximum(nearest - distances[row], 0) @ weights)

    queue, chosen = [(-np.inf, row) for row in range(len(points))], list[int]()
    while len(chosen) < count:
        row = heapq.heappop(queue)[1]
        entry = -gain(row), row
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(row)
            nearest = np.minimum(nearest, distances[row])
    return chosen


def _squared_distances(centres: Array, points: Array) -> Array:
    """A row for each centre, and a column for each point."""
    lengths = (points**2).sum(axis=1)
    found: Array = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + lengths
    return found
