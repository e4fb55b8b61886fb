"""From the evidence of single tokens to the phrases that decided a prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array, Span

MAX_PHRASES = 3
_PHRASE_TOKENS = 4
_MIN_SHARE = 0.4  # Of the strongest phrase's weight.


@dataclass(frozen=True)
class Phrase:
    """`text` is the input's characters from `start` to `end`. `weight` is in logits."""

    text: str
    start: int
    end: int
    weight: float


def deciding_phrases(text: str, spans: Sequence[Span | None], evidence: Array) -> list[Phrase]:
    """The strongest runs of tokens, widened to whole words, strongest first."""
    places = [span for span in spans if span]
    if not places:
        return []
    weights = evidence[[span is not None for span in spans]]
    size = min(_PHRASE_TOKENS, len(places))
    sums = np.convolve(weights, np.ones(size), "valid")
    floor = _MIN_SHARE * sums.max()
    phrases: list[Phrase] = []
    for first in np.argsort(-sums, kind="stable").tolist():
        if sums[first] <= max(floor, 0) or len(phrases) == MAX_PHRASES:
            break
        start, end = _whole_words(text, places[first][0], places[first + size - 1][1])
        if start < end and all(end <= old.start or start >= old.end for old in phrases):
            phrases.append(Phrase(text[start:end], start, end, float(sums[first])))
    return phrases


def _whole_words(text: str, start: int, end: int) -> Span:
    """Drop outer spaces and finish cut words, but not whole lines of scripts without spaces."""
    piece = text[start:end]
    start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
    while 0 < start < end and _joined(text[start - 1 : start + 1]):
        start -= 1
    while start < end < len(text) and _joined(text[end - 1 : end + 1]):
        end += 1
    return start, end


def _joined(pair: str) -> bool:
    return all(char.islower() or char.isupper() or char.isdigit() or char in "'’" for char in pair)
