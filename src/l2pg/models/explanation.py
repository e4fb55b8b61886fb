"""From the evidence of single tokens to the phrases that decided a prediction."""

from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array
from l2pg.models.clauses import stretches

MAX_PHRASES = 3
_MIN_SHARE = 0.4  # Of the strongest phrase's weight.


@dataclass(frozen=True)
class Phrase:
    """`text` is the input's characters from `start` to `end`. `weight` is in logits."""

    text: str
    start: int
    end: int
    weight: float


def deciding_phrases(text: str, tokens: Array, evidence: Array) -> list[Phrase]:
    """The clauses, or parts of long ones, that hold the most evidence, strongest first.

    `tokens` gives each one's place, in any order, so that several encoders' tokens may add up.
    """
    places = [(start, start + len(text[start:end].rstrip(". "))) for start, end in stretches(text)]
    if not (places := [(start, end) for start, end in places if start < end]):
        return []
    own = tokens[:, 1] > 0
    lasts = tokens[own, 1] - 1  # A token may start with the space before it.
    # The evidence of a full stop, or of "but", goes to the clause before it.
    owners = np.searchsorted([start for start, _ in places[1:]], lasts, side="right")
    weights = np.bincount(owners, evidence[own], len(places))
    floor = max(_MIN_SHARE * weights.max(), 0)
    ranked = sorted(zip(places, weights.tolist(), strict=True), key=lambda pair: -pair[1])
    return [
        Phrase(text[start:end], start, end, weight)
        for (start, end), weight in ranked[:MAX_PHRASES]
        if weight > floor
    ]
