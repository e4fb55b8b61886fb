"""Text to windows of token ids, in bounded memory."""

import math
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from l2pg.arrays import Array, Span
from l2pg.encoders.encoder import Located
from l2pg.encoders.spec import MAX_TOKENS

# Only the tokenizer's batch calls release the GIL, and they would start a pool of their own.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

# The tokenizer takes hundreds of bytes for each character, so it gets this many at a time.
PIECE_CHARACTERS = 10_000
_TEXTS_AT_ONCE = 16
_TO_LAST_WORD_END = re.compile(r".*\S(?=\s)", re.DOTALL)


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
            [np.concatenate([self._lead, part, self._tail]) for part in self._split(body)]
            for body in self._bodies(texts, self._ids)
        ]

    def locate(self, texts: Sequence[str]) -> list[Located]:
        lead, tail = (
            np.outer(ids, np.array([1, 0, 0], np.int32)) for ids in (self._lead, self._tail)
        )
        found = []
        for body in self._bodies(texts, self._tokens):
            windows = [np.concatenate([lead, part, tail]) for part in self._split(body)]
            places = np.concatenate([lead[:0], *windows])[:, 1:]
            found.append(Located([window[:, 0].copy() for window in windows], places))
        return found

    def _split(self, body: Array | None) -> list[Array]:
        if body is None:
            return []
        count = max(1, math.ceil(len(body) / self._room))
        size = math.ceil(len(body) / count)
        return [body[i * size : (i + 1) * size] for i in range(count)]

    def _bodies(
        self, texts: Sequence[str], read: Callable[[list[str], int], list[Array]]
    ) -> Iterator[Array | None]:
        """Each text's own tokens, or None if there are too many. Most texts are a single piece."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            pieces = [_pieces(self._gap + text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            firsts = [next(each) for each in pieces]
            shift = -len(self._gap)
            for first, tokens, rest in zip(firsts, read(firsts, shift), pieces, strict=True):
                body, count, place = [tokens], len(tokens), shift + len(first)
                for piece in rest:
                    body += read([piece], place)
                    count, place = count + len(body[-1]), place + len(piece)
                    if count > MAX_TOKENS:
                        break
                yield None if count > MAX_TOKENS else np.concatenate(body) if body[1:] else tokens

    def _ids(self, pieces: list[str], _: int) -> list[Array]:
        return [
            self._tokens([piece], 0)[0][:, 0] if self._unknown in ids else np.array(ids, np.int32)
            for piece, ids in zip(pieces, self._plain_ids(pieces), strict=True)
        ]

    def _plain_ids(self, pieces: list[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(pieces, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def _tokens(self, pieces: list[str], shift: int) -> list[Array]:
        """For each token its id, start and end, where the piece itself starts at `shift`."""
        found = []
        encodings = self._tokenizer.encode_batch(pieces, add_special_tokens=False)
        for piece, encoding in zip(pieces, encodings, strict=True):
            ids, spans = encoding.ids, encoding.offsets
            if self._unknown in ids:
                spelled = list(self._spelled(piece, ids, spans))
                ids, spans = [token for token, _ in spelled], [span for _, span in spelled]
            tokens = np.empty((len(ids), 3), np.int32)
            tokens[:, 0] = ids
            places = np.fromiter(chain.from_iterable(spans), np.int32, 2 * len(ids)).reshape(-1, 2)
            tokens[:, 1:] = np.maximum(places + shift, 0) if shift else places
            found.append(tokens)
        return found

    def _spelled(self, piece: str, ids: list[int], spans: list[Span]) -> Iterator[tuple[int, Span]]:
        """Most vocabularies lack emoji, but hold the words of their names."""
        tokens = list(zip(ids, spans, strict=True))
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
