"""Text to features: a pretrained model's token vectors, or word hashes."""

import threading
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from l2pg.arrays import Array
from l2pg.encoders.bundled import bundled_cnn
from l2pg.encoders.cache import RECIPE
from l2pg.encoders.download import download_megabytes, resolve
from l2pg.encoders.encoder import BATCH_TOKENS, Encoder
from l2pg.encoders.runtime import check_device
from l2pg.encoders.spec import (
    BAG_OF_WORDS,
    BUNDLED,
    MAX_TOKENS,
    PRESETS,
    SCRATCH,
    EncoderSpec,
    label_topics,
    theme_space,
    topic_encoder,
)

if TYPE_CHECKING:
    from l2pg.encoders.frozen import FrozenEncoder

__all__ = [
    "BAG_OF_WORDS",
    "BATCH_TOKENS",
    "BUNDLED",
    "MAX_TOKENS",
    "PRESETS",
    "RECIPE",
    "SCRATCH",
    "Encoder",
    "EncoderSpec",
    "bundled_cnn",
    "check_device",
    "download_megabytes",
    "label_topics",
    "load_embeddings",
    "load_encoder",
    "resolve",
    "theme_space",
    "topic_encoder",
]

_loading = threading.Lock()


def load_encoder(spec: EncoderSpec, device: str = "cpu") -> Encoder:
    """Load an encoder once per process, however many stores and domains use it."""
    with _loading:
        return _load(replace(spec, name=BUNDLED.name) if spec.bundled else spec, device)


def load_embeddings(spec: EncoderSpec) -> Array:
    """A frozen encoder's word embeddings. Its layers are not loaded."""
    return cast("FrozenEncoder", load_encoder(spec)).embeddings()


@lru_cache(maxsize=8)
def _load(spec: EncoderSpec, device: str) -> Encoder:
    if spec.frozen:
        from l2pg.encoders.frozen import BundledEncoder, FrozenEncoder

        return (BundledEncoder if spec.bundled else FrozenEncoder)(spec, device)
    if spec == BAG_OF_WORDS:
        from l2pg.encoders.bag_of_words import BagOfWordsEncoder

        return BagOfWordsEncoder()
    from l2pg.encoders.words import WordEncoder

    return WordEncoder()
