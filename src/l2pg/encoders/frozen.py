"""Text to a pretrained model's token vectors."""

import json
import math
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from l2pg.arrays import Array, Span
from l2pg.encoders.cache import exported
from l2pg.encoders.runtime import OnnxRuntime
from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError


class _Token(NamedTuple):
    id: int
    span: Span | None


class FrozenEncoder:
    """Reads a long text whole, in even windows that each repeat the prefix and end marks."""

    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        folder = exported(spec)
        self._prefix = spec.prefix
        self._run: Callable[[list[int]], Array]
        try:
            facts = json.loads((folder / "export.json").read_text())
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            if device == "cpu":
                self._run = OnnxRuntime(folder / "model.onnx")
        except Exception as error:  # Both libraries raise bare exceptions.
            raise EncoderError(
                f"The encoder in {folder} is damaged. Delete that folder; it will be made again."
            ) from error
        if device != "cpu":
            from l2pg.encoders.cuda import TorchRuntime

            self._run = TorchRuntime(spec, device)
        self._window = min(spec.window, facts["positions"])
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a review is only text.
        self._unknown = {self._tokenizer.token_to_id(mark) for mark in ("[UNK]", "<unk>")}

    def encode(self, text: str) -> Array:
        """One row per token. Half precision, so that a large file's vectors fit in memory."""
        windows = [self._run([token.id for token in window]) for window in self._windows(text)]
        return np.concatenate(windows, dtype=np.float16)

    def spans(self, text: str) -> list[Span | None]:
        return [token.span for window in self._windows(text) for token in window]

    def _windows(self, text: str) -> list[list[_Token]]:
        shift = len(self._prefix)
        # Lone surrogates, which JSON can carry, are not text to the tokenizer.
        encoding = self._tokenizer.encode(self._prefix + text.encode(errors="replace").decode())
        lead: list[_Token] = []
        body: list[_Token] = []
        tail: list[_Token] = []
        for token_id, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            span = (max(start - shift, 0), end - shift)
            if end <= shift:
                (tail if body else lead).append(_Token(token_id, None))
            elif token_id in self._unknown:
                spelled = self._spell_symbols(text[span[0] : span[1]])
                body.extend(_Token(part, span) for part in spelled or [token_id])
            else:
                body.append(_Token(token_id, span))
        room = self._window - len(lead) - len(tail)
        count = max(1, math.ceil(len(body) / room))
        size = math.ceil(len(body) / count)
        return [lead + body[i * size : (i + 1) * size] + tail for i in range(count)]

    def _spell_symbols(self, piece: str) -> list[int]:
        """Most vocabularies lack emoji, but hold the words of their Unicode names."""
        words = "".join(
            f" {unicodedata.name(char, '').lower()} "
            if unicodedata.category(char) == "So"
            else char
            for char in piece.encode(errors="replace").decode()
        )
        ids: list[int] = self._tokenizer.encode(words, add_special_tokens=False).ids
        return ids
