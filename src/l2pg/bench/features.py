"""Encode each text of a benchmark once per process or, with a cache folder, once for good."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import MAX_TOKENS, RECIPE, EncoderSpec
from l2pg.errors import InputError
from l2pg.files import private_folder, replacing
from l2pg.learning.lesson import encode_texts
from l2pg.progress import track

_SHARD = 800  # Texts per file: the most work that a kill can lose.


def encode(texts: Sequence[str], spec: EncoderSpec, cache: Path | None, device: str) -> list[Array]:
    return _encode_once(tuple(texts), spec, cache if spec.frozen else None, device)


@lru_cache(maxsize=1024)
def _encode_once(
    texts: tuple[str, ...], spec: EncoderSpec, cache: Path | None, device: str
) -> list[Array]:
    features = []
    for start in track(range(0, len(texts), _SHARD), "Encoding", math.ceil(len(texts) / _SHARD)):
        shard = texts[start : start + _SHARD]
        features += _cached(shard, spec, cache, device) if cache else _encoded(shard, spec, device)
    return features


def _encoded(texts: Sequence[str], spec: EncoderSpec, device: str) -> list[Array]:
    features = [text for text in encode_texts(texts, spec, device) if text is not None]
    if len(features) < len(texts):
        raise InputError(f"A text of the benchmark has over {MAX_TOKENS:,} tokens. Remove it.")
    return features


def _cached(texts: Sequence[str], spec: EncoderSpec, folder: Path, device: str) -> list[Array]:
    """Vectors are mapped from disk, so all workers share one copy."""
    key = hashlib.sha256(json.dumps([asdict(spec), RECIPE, device, texts]).encode()).hexdigest()
    vectors, ends = folder / f"{key[:24]}.npy", folder / f"{key[:24]}.ends.npy"
    if not vectors.exists():
        encoded = _encoded(texts, spec, device)
        private_folder(folder)
        arrays = {ends: np.cumsum(list(map(len, encoded))), vectors: np.concatenate(encoded)}
        for path, array in arrays.items():
            with replacing(path, private=True) as stream:
                np.save(stream, array)
    return np.split(np.asarray(np.load(vectors, mmap_mode="r")), np.load(ends)[:-1])
