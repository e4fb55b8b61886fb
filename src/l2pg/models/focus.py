"""Turn a text's token vectors towards one term in it, so that the CNN judges that term.

The vectors fade with their distance from the term. An encoder also spreads a sentence's overall
sentiment over all its tokens, so the term's clause is encoded on its own as well, and counts for
more. Each sentence and clause is encoded once for all of its terms.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import xxhash

from l2pg.arrays import Array, Span
from l2pg.encoders import EncoderSpec, load_encoder
from l2pg.encoders.batching import KEPT_TOKENS, Runner, encode_windows, locate_texts, run_windows
from l2pg.encoders.encoder import Located
from l2pg.models.classifier import Model, Reading
from l2pg.models.clauses import clauses
from l2pg.models.cnn import WIDTHS

_LONGEST_TERM = 100  # Characters. The rest of a longer one is ignored.
_STEM = 5  # So many letters find "batteries" for "battery".
_PIECE = 2048  # Tokens that the CNN reads at once.
_SHORT, _STRETCH = 1024, 128  # A text of more tokens is read in stretches of so many.


class _Fading(NamedTuple):
    """A token fades to the `floor` over about `reach` tokens. The whole text weighs `context`."""

    floor: float
    reach: float
    context: float

    @classmethod
    def of(cls, spec: EncoderSpec) -> "_Fading":
        """Stored domains rest on these."""
        return cls(0.3, 5, 0.3) if spec.bundled else cls(0.3, 15, 0.6)


class _Part(NamedTuple):
    """A string to encode. It stands in the text from `start`."""

    string: str
    start: int
    term: Span | None  # In the string.
    around_clause: bool = False


def encode_focused(
    spec: EncoderSpec,
    device: str,
    texts: Sequence[str],
    terms: Sequence[str],
    threads: int | None = None,
    runner: Runner = run_windows,
) -> Iterator[Array | None]:
    """Each text's features towards its term, or None if it is past the limit on tokens."""
    encoder = load_encoder(spec, device)
    rows = list(map(partial(_parts, cache(clauses)), texts, terms))
    strings = list(dict.fromkeys(part.string for parts in rows for part in parts))
    split = dict(zip(strings, locate_texts(encoder, strings, threads), strict=True))
    for group, wanted in _groups(rows, split):
        read = [string for string in wanted if split[string].windows]
        encoded = encode_windows(encoder, [split[string].windows for string in read], runner)
        vectors = dict(zip(read, encoded, strict=True))
        for parts in group:
            if all(part.string in vectors for part in parts):
                yield np.concatenate(
                    [
                        _faded(
                            part, vectors[part.string], split[part.string].places, _Fading.of(spec)
                        )
                        for part in parts
                    ]
                )
            else:
                yield None


def _groups(
    rows: Sequence[list[_Part]], split: Mapping[str, Located]
) -> Iterator[tuple[Sequence[list[_Part]], list[str]]]:
    """Runs of rows whose vectors fit in memory together, and the strings that they need."""
    start, tokens, wanted = 0, 0, dict[str, None]()
    for end, parts in enumerate(rows, start=1):
        for part in parts:
            tokens += 0 if part.string in wanted else len(split[part.string].places)
            wanted[part.string] = None
        if tokens > KEPT_TOKENS or end == len(rows):
            yield rows[start:end], list(wanted)
            start, tokens, wanted = end, 0, {}


def _faded(part: _Part, vectors: Array, places: Array, fading: _Fading) -> Array:
    if part.term is None:
        return vectors
    weights = _nearness(places, part.term, fading) * (fading.context if part.around_clause else 1)
    return np.multiply(vectors, weights[:, None], dtype=np.float32).astype(np.float16)


class FocusedReader:
    """Reads a text in pieces that bound the memory.

    Far from its term, a long text has the same vectors whatever the term. So it is read in
    stretches, and each that comes again is looked up.
    """

    def __init__(self, model: Model, explain: bool) -> None:
        self._read = partial(model.read, explain=explain)
        self._seen: dict[bytes, Reading] = {}

    def __call__(self, features: Array | None) -> list[Reading]:
        if features is None:
            return []
        if len(features) <= _SHORT:
            return self._read([features])
        found, reach = [], max(WIDTHS) - 1
        for first in range(0, len(features), _PIECE):
            last = min(first + _PIECE, len(features))
            # Counted from the end, since the term's clause comes first and its length varies.
            cuts = range(len(features) % _STRETCH, last - reach, _STRETCH)
            for start, end in pairwise([first, *(cut for cut in cuts if cut > first), last]):
                stretch = features[start : min(end + reach, last)]
                key = xxhash.xxh3_128_digest(stretch.tobytes())
                if key not in self._seen:
                    [self._seen[key]] = self._read([stretch])
                found.append(self._seen[key]._replace(length=end - start))
        return found


def focused_places(spec: EncoderSpec, device: str, text: str, term: str) -> Array:
    """Where each vector of `encode_focused` stands in the text."""
    parts = _parts(clauses, text, term)
    located = load_encoder(spec, device).locate([part.string for part in parts])
    return np.concatenate(
        [
            places + part.start * (places[:, 1:] > 0)
            for part, (_, places) in zip(parts, located, strict=True)
        ]
    )


def find_term(text: str, term: str) -> Span | None:
    """The term as whole words if possible, else anywhere, else by the stem of one of its words."""
    words = term.split()
    exact = r"\s+".join(map(re.escape, words))
    stems = [rf"\b{re.escape(word[:_STEM])}\w*" for word in reversed(words) if len(word) >= _STEM]
    for pattern in [rf"(?<!\w){exact}(?!\w)", exact, *stems] if words else []:
        if match := re.search(pattern, text, re.IGNORECASE):
            return match.span()
    return None


def _parts(cut: Callable[[str], list[Span]], text: str, term: str) -> list[_Part]:
    found = find_term(text, term[:_LONGEST_TERM])
    whole = _Part(text, 0, found)
    around = (
        [each for each in cut(text) if each[0] < found[1] and each[1] > found[0]] if found else []
    )
    if not (found and around) or (around[0][0], around[-1][1]) == (0, len(text)):
        return [whole]
    start, end = around[0][0], around[-1][1]
    clause = _Part(text[start:end], start, (found[0] - start, found[1] - start))
    return [clause, whole._replace(around_clause=True)]


def _nearness(places: Array, term: Span, fading: _Fading) -> Array:
    inside = np.flatnonzero((places[:, 0] < term[1]) & (places[:, 1] > max(term[0], 0)))
    if not len(inside):
        return np.ones(len(places))
    tokens = np.arange(len(places))
    distance = np.abs(tokens - tokens.clip(inside[0], inside[-1]))
    nearness: Array = fading.floor + (1 - fading.floor) * np.exp(-distance / fading.reach)
    return nearness
