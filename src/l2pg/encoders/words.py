"""Text to word hashes, for the `scratch` table. The words themselves are never stored."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from l2pg.arrays import Array, Span
from l2pg.encoders.encoder import Encoder, Located, Windows
from l2pg.encoders.spec import MAX_TOKENS

Word = tuple[str, Span]

_WORD = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|\w+|[^\w\s]", re.IGNORECASE)


def split_words(text: str) -> list[Word]:
    """Lower-case words and marks, each with its place. "don't" gives "do" and "n't"."""
    return list(_find_words(text))


def _find_words(text: str) -> Iterator[Word]:
    return ((match[0].lower().replace("’", "'"), match.span()) for match in _WORD.finditer(text))


def hash_words(words: Iterable[str]) -> Array:
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=8) for word in words)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), dtype="<i8")


class WordEncoder(Encoder):
    """Every word and mark, in order, in one window."""

    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        return [_windows(self._read(text)) for text in texts]

    def run(self, ids: Windows) -> Array:
        return np.asarray(ids)

    def locate(self, texts: Sequence[str]) -> list[Located]:
        return [
            Located(
                _windows(words), np.array([span for _, span in words or []], int).reshape(-1, 2)
            )
            for words in map(self._read, texts)
        ]

    def _read(self, text: str) -> list[Word] | None:
        """None for a text that is too long."""
        words = list(islice(_find_words(text), MAX_TOKENS + 1))
        return self._features(words) if len(words) <= MAX_TOKENS else None

    def _features(self, words: list[Word]) -> list[Word]:
        return words


def _windows(words: list[Word] | None) -> list[Array]:
    return [] if words is None else [hash_words(word for word, _ in words)]
