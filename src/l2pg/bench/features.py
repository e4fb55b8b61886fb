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
from l2pg.encoders import EncoderSpec, load_encoder
from l2pg.parallel import map_threads
from l2pg.progress import track

_SHARD = 400  # Texts per file: the most work that a kill can lose.


def encode(texts: Sequence[str], spec: EncoderSpec, cache: Path | None, device: str) -> list[Array]:
    return _encode_once(tuple(texts), spec, cache, device)


@lru_cache(maxsize=1024)
def _encode_once(
    texts: tuple[str, ...], spec: EncoderSpec, cache: Path | None, device: str
) -> list[Array]:
    if cache and spec.frozen:
        return encode_cached(texts, spec, cache, device)
    threads = None if spec.frozen else 1
    encoded = map_threads(load_encoder(spec, device).encode, texts, threads)
    return list(track(encoded, "Encoding", len(texts)))


def encode_cached(
    texts: Sequence[str], spec: EncoderSpec, folder: Path, device: str = "cpu"
) -> list[Array]:
    """Features of `texts`. Vectors are mapped from disk, so all workers share one copy."""
    features = []
    for start in track(range(0, len(texts), _SHARD), "Encoding", math.ceil(len(texts) / _SHARD)):
        shard = list(texts[start : start + _SHARD])
        key = hashlib.sha256(json.dumps([asdict(spec), device, shard]).encode()).hexdigest()[:24]
        vectors, ends = folder / f"{key}.npy", folder / f"{key}.ends.npy"
        if not vectors.exists():
            encoded = list(map_threads(load_encoder(spec, device).encode, shard))
            _save(ends, np.cumsum([len(text) for text in encoded]))
            _save(vectors, np.concatenate(encoded))
        features += np.split(np.asarray(np.load(vectors, mmap_mode="r")), np.load(ends)[:-1])
    return features


def _save(path: Path, array: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft.npy")
    np.save(draft, array)
    draft.replace(path)
