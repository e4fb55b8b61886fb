"""Text to word hashes, for the `scratch` table. The words themselves are never stored."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np

from l2pg.arrays import Array, Span

_WORD = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|\w+|[^\w\s]", re.IGNORECASE)


def split_words(text: str) -> list[tuple[str, Span]]:
    """Lower-case words and marks, each with its place. "don't" gives "do" and "n't"."""
    return [(match[0].lower().replace("’", "'"), match.span()) for match in _WORD.finditer(text)]


def hash_words(words: Iterable[str]) -> Array:
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=8) for word in words)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), dtype="<i8")


class WordEncoder:
    """Every word and mark, in order."""

    def encode(self, text: str) -> Array:
        return hash_words(word for word, _ in split_words(text))

    def spans(self, text: str) -> list[Span | None]:
        return [span for _, span in split_words(text)]
