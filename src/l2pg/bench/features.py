"""Encode each text of a benchmark once per process or, with a cache folder, once for good."""

import hashlib
import inspect
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.bench.provenance import fingerprint
from l2pg.encoders import MAX_TOKENS, RECIPE, EncoderSpec
from l2pg.errors import InputError
from l2pg.files import private_folder, replacing
from l2pg.learning.kinds import Aspects
from l2pg.models import clauses, focus
from l2pg.progress import track

_SHARD = 800  # Texts per file: the most work that a kill can lose.


def encode(
    texts: Sequence[str],
    spec: EncoderSpec,
    cache: Path | None,
    device: str,
    terms: Sequence[str] | None = None,
) -> list[Array]:
    """With `terms`, each text's vectors are turned towards its term."""
    if terms and not spec.frozen:
        raise InputError(f"Rows with an aspect need a frozen encoder, and {spec.name} is none.")
    rows = _Texts(tuple(texts), tuple(terms or ()))
    return _encode_once(rows, spec, cache if spec.frozen else None, device)


class _Texts(NamedTuple):
    texts: tuple[str, ...]
    terms: tuple[str, ...]


@lru_cache(maxsize=1024)
def _encode_once(rows: _Texts, spec: EncoderSpec, cache: Path | None, device: str) -> list[Array]:
    features, starts = [], range(0, len(rows.texts), _SHARD)
    for start in track(starts, "Encoding", len(starts)):
        shard = _Texts(*(column[start : start + _SHARD] for column in rows))
        features += _cached(shard, spec, cache, device) if cache else _encoded(shard, spec, device)
    return features


def _encoded(rows: _Texts, spec: EncoderSpec, device: str) -> list[Array]:
    encoded = Aspects().encode(rows.texts, rows.terms, spec, device).features
    features = [text for text in encoded if text is not None]
    if len(features) < len(encoded):
        raise InputError(f"A text of the benchmark has over {MAX_TOKENS:,} tokens. Remove it.")
    return features


def _cached(rows: _Texts, spec: EncoderSpec, folder: Path, device: str) -> list[Array]:
    """Vectors are mapped from disk, so all workers share one copy."""
    causes = [asdict(spec), RECIPE, device, rows.texts]
    if rows.terms:
        causes += [rows.terms, fingerprint(Path(inspect.getfile(m)) for m in (clauses, focus))]
    key = hashlib.sha256(json.dumps(causes).encode()).hexdigest()
    vectors, ends = folder / f"{key[:24]}.npy", folder / f"{key[:24]}.ends.npy"
    if not vectors.exists():
        encoded = _encoded(rows, spec, device)
        private_folder(folder)
        arrays = {ends: np.cumsum(list(map(len, encoded))), vectors: np.concatenate(encoded)}
        for path, array in arrays.items():
            with replacing(path, private=True) as stream:
                np.save(stream, array)
    return np.split(np.asarray(np.load(vectors, mmap_mode="r")), np.load(ends)[:-1])
