"""What a text is about, as one vector."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import Encoder, EncoderSpec, load_encoder
from l2pg.encoders.batching import (
    Runner,
    chunks_of,
    encode_texts,
    end_to_end,
    kept,
    read_texts,
    run_windows,
    split_texts,
)
from l2pg.parallel import single_threaded_blas


def embed(
    texts: Sequence[str],
    spec: EncoderSpec,
    device: str = "cpu",
    threads: int | None = None,
    runner: Runner | None = None,
) -> Array:
    """The mean of each text's tokens' topics, at length one. Past the limit on tokens, it is zero.

    A text's vector depends on that text alone.
    """
    encoder, runner = load_encoder(spec, device), runner or partial(run_windows, threads=threads)

    def read(batch: Sequence[Array]) -> list[Array]:
        return [_total(encoder, window) for window in batch]

    with single_threaded_blas():
        return _directions(
            [
                np.sum(windows, axis=0)
                for span in chunks_of(texts)
                for windows in read_texts(
                    encoder, split_texts(encoder, texts[span], threads), read, runner
                )
            ]
        )


def encode_with_topics(
    texts: Sequence[str],
    spec: EncoderSpec,
    space: EncoderSpec,
    device: str = "cpu",
    max_windows: int | None = None,
) -> tuple[list[Array | None], Array]:
    """What a model reads of each text's first windows, and its topic vector in that `space`.

    Where one encoder gives both, it runs once. A text past the limit on tokens has None and zeros.
    """
    encoder = load_encoder(spec, device)
    if load_encoder(space, device) is not encoder:
        return encode_texts(encoder, texts, max_windows), embed(texts, space, device)
    split = [windows[:max_windows] for windows in split_texts(encoder, texts)]

    def read(batch: Sequence[Array]) -> list[tuple[Array, Array]]:
        return [(kept(encoder, window), _total(encoder, window)) for window in batch]

    with single_threaded_blas():
        found = read_texts(encoder, split, read)
    features = [end_to_end([view for view, _ in text]) if text else None for text in found]
    return features, _directions([np.sum([total for _, total in text], axis=0) for text in found])


def unit(vectors: Array) -> Array:
    """At length one, along the last axis. Zero stays zero."""
    scaled: Array = vectors / np.maximum(np.sqrt((vectors**2).sum(-1, keepdims=True)), 1e-12)
    return scaled


def _total(encoder: Encoder, window: Array) -> Array:
    return encoder.topics(window.sum(axis=0), len(window))


def _directions(sums: Sequence[Array]) -> Array:
    vectors = np.zeros((len(sums), max((each.size for each in sums), default=0)), np.float32)
    for row, total in enumerate(sums):
        vectors[row] = total
    return unit(vectors)
