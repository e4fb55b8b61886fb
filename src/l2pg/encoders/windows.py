"""Text to windows of token ids, in bounded memory."""

import math
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from tokenizers import Tokenizer

from l2pg.arrays import Array, Span
from l2pg.encoders.spec import MAX_TOKENS

# Only the tokenizer's batch calls release the GIL, and they would start a pool of their own.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

# The tokenizer takes hundreds of bytes for each character, so it gets this many at a time.
PIECE_CHARACTERS = 10_000
_TEXTS_AT_ONCE = 16
_TO_LAST_WORD_END = re.compile(r".*\S(?=\s)", re.DOTALL)

Tokens = TypeVar("Tokens", Array, list[Span | None])


class WindowReader:
    """Reads a long text whole, in even windows that each repeat the prefix and end marks."""

    def __init__(self, tokenizer: Path, prefix: str, window: int, unknown: int | None) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a review is only text.
        self._unknown = unknown
        # The space after a prefix belongs to the text's first word.
        self._gap = prefix[len(prefix.rstrip()) :]
        sample = self._tokenizer.encode("a")
        first = sample.sequence_ids.index(0)
        last = first + sample.sequence_ids.count(0)
        self._lead = np.array(sample.ids[:first] + self._plain_ids([prefix.rstrip()])[0], np.int32)
        self._tail = np.array(sample.ids[last:], np.int32)
        self._room = window - len(self._lead) - len(self._tail)

    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        return [
            []
            if body is None
            else [np.concatenate([self._lead, part, self._tail]) for part in self._split(body)]
            for start in range(0, len(texts), _TEXTS_AT_ONCE)
            for body in self._bodies(texts[start : start + _TEXTS_AT_ONCE])
        ]

    def spans(self, text: str) -> list[Span | None]:
        body: list[Span | None] = []
        shift = -len(self._gap)
        for piece in _pieces(self._gap + text):
            for _, (start, end) in self._spelled(piece):
                body.append((max(start + shift, 0), end + shift) if end + shift > 0 else None)
            if len(body) > MAX_TOKENS:
                return []
            shift += len(piece)
        lead, tail = [None] * len(self._lead), [None] * len(self._tail)
        return [span for part in self._split(body) for span in (*lead, *part, *tail)]

    def _split(self, body: Tokens) -> list[Tokens]:
        count = max(1, math.ceil(len(body) / self._room))
        size = math.ceil(len(body) / count)
        return [body[i * size : (i + 1) * size] for i in range(count)]

    def _bodies(self, texts: Sequence[str]) -> Iterator[Array | None]:
        """Each text's own ids, or None if there are too many. Most texts are a single piece."""
        pieces = [_pieces(self._gap + text) for text in texts]
        for ids, rest in zip(self._ids([next(each) for each in pieces]), pieces, strict=True):
            for piece in rest:
                ids += self._ids([piece])[0]
                if len(ids) > MAX_TOKENS:
                    break
            yield np.array(ids, np.int32) if len(ids) <= MAX_TOKENS else None

    def _ids(self, pieces: list[str]) -> list[list[int]]:
        return [
            [token for token, _ in self._spelled(piece)] if self._unknown in ids else ids
            for piece, ids in zip(pieces, self._plain_ids(pieces), strict=True)
        ]

    def _plain_ids(self, pieces: list[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(pieces, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def _spelled(self, piece: str) -> Iterator[tuple[int, Span]]:
        """Ids and their places. Most vocabularies lack emoji, but hold the words of their names."""
        (encoding,) = self._tokenizer.encode_batch([piece], add_special_tokens=False)
        tokens = list(zip(encoding.ids, encoding.offsets, strict=True))
        unknown = list({piece[slice(*span)] for token, span in tokens if token == self._unknown})
        spellings = dict(zip(unknown, self._plain_ids([*map(_name_symbols, unknown)]), strict=True))
        for token, span in tokens:
            spelling = spellings[piece[slice(*span)]] if token == self._unknown else None
            for part in spelling or [token]:
                yield part, span


def _pieces(text: str) -> Iterator[str]:
    """At least one piece. Cuts fall at the end of a word, where they change no token."""
    start = 0
    while True:
        end = start + PIECE_CHARACTERS
        if end < len(text) and (words := _TO_LAST_WORD_END.match(text, start, end)):
            end = words.end()
        # Lone surrogates, which JSON can carry, are not text to the tokenizer.
        yield text[start:end].encode(errors="replace").decode()
        if end >= len(text):
            return
        start = end


def _name_symbols(text: str) -> str:
    return "".join(
        f" {unicodedata.name(char, '').lower()} " if unicodedata.category(char) == "So" else char
        for char in text
    )
