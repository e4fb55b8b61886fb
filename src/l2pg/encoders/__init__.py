"""Text to features: a pretrained model's token vectors, or word hashes."""

import threading
from functools import lru_cache
from typing import Protocol

from l2pg.arrays import Array, Span
from l2pg.encoders.download import resolve
from l2pg.encoders.spec import BAG_OF_WORDS, PRESETS, SCRATCH, EncoderSpec
from l2pg.errors import InputError

__all__ = [
    "BAG_OF_WORDS",
    "PRESETS",
    "SCRATCH",
    "Encoder",
    "EncoderSpec",
    "check_device",
    "load_encoder",
    "resolve",
]

_loading = threading.Lock()


class Encoder(Protocol):
    """Safe to call from many threads. A text's features depend on that text alone."""

    def encode(self, text: str) -> Array:
        """One entry per token: a vector, or a hash."""

    def spans(self, text: str) -> list[Span | None]:
        """Where each entry of `encode` stands in the text; None for tokens that we added."""


def load_encoder(spec: EncoderSpec, device: str = "cpu") -> Encoder:
    """Load an encoder once per process, however many stores and domains use it."""
    with _loading:
        return _load(spec, device)


def check_device(device: str) -> None:
    if device == "cuda":
        from l2pg.encoders.cuda import require_gpu

        require_gpu()
    elif device != "cpu":
        raise InputError(f"There is no device '{device}'. Choose cpu or cuda.")


@lru_cache(maxsize=4)
def _load(spec: EncoderSpec, device: str) -> Encoder:
    if spec.frozen:
        from l2pg.encoders.frozen import FrozenEncoder

        return FrozenEncoder(spec, device)
    if spec == BAG_OF_WORDS:
        from l2pg.encoders.bag_of_words import BagOfWordsEncoder

        return BagOfWordsEncoder()
    from l2pg.encoders.words import WordEncoder

    return WordEncoder()
