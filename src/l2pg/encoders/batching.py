"""Run many texts through an encoder, in batches of windows that are equally long.

Padding would change a window's last bits with its neighbours. Equal lengths need none. Only a GPU
pads, since small batches would leave it idle.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders.encoder import BATCH_TOKENS, PADDED_BATCH_TOKENS, Encoder, Located, Windows
from l2pg.parallel import map_threads, single_threaded_blas

T = TypeVar("T")
R = TypeVar("R")
#: From the features of a batch, and its windows' positions among all, to what is kept of each.
Read: TypeAlias = Callable[[Sequence[Array], Sequence[int]], Sequence[R]]
#: Gives what `Read` keeps of each window, in order. The server has a runner of its own.
Runner: TypeAlias = Callable[[Encoder, Sequence[Array], Read[Any]], list[Any]]

_CHUNK_TEXTS = 4096  # The more texts in hand, the fuller the batches of equal length.
_CHUNK_CHARACTERS = 400_000
KEPT_TOKENS = 200_000  # The most whose vectors a prediction holds at once.
_SPLIT_TEXTS = 32  # Tokenized in one call.
_LONGEST_WINDOW = 2048  # Word encoders have no limit of their own, and memory needs one.


def chunks_of(texts: Sequence[str], repeats: float = 1) -> Iterator[slice]:
    """Runs of texts whose tokens and results fit in memory together.

    A text that comes again in its run counts for `repeats` times its size.
    """
    start, size, seen = 0, 0.0, set[str]()
    for end, text in enumerate(texts, start=1):
        size += len(text) * (repeats if text in seen else 1)
        seen.add(text)
        if end - start == _CHUNK_TEXTS or size > _CHUNK_CHARACTERS or end == len(texts):
            yield slice(start, end)
            start, size, seen = end, 0, set()


def split_texts(
    encoder: Encoder, texts: Sequence[str], threads: int | None = None
) -> list[list[Array]]:
    """Each text's windows of token ids. A text past the limit on tokens has none."""
    return list(map(_bounded, in_groups(encoder.windows, texts, threads)))


def locate_texts(
    encoder: Encoder, texts: Sequence[str], threads: int | None = None
) -> list[Located]:
    """The same windows, with their tokens' places."""
    found = in_groups(encoder.locate, texts, threads)
    return [Located(_bounded(windows), places) for windows, places in found]


def in_groups(
    function: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T], threads: int | None = None
) -> Iterator[R]:
    """Call `function` on a few items at a time, side by side."""
    groups = [items[start : start + _SPLIT_TEXTS] for start in range(0, len(items), _SPLIT_TEXTS)]
    return chain.from_iterable(map_threads(function, groups, threads))


def _bounded(windows: list[Array]) -> list[Array]:
    return [
        window[start : start + _LONGEST_WINDOW]
        for window in windows
        for start in range(0, max(len(window), 1), _LONGEST_WINDOW)
    ]


def run_windows(
    encoder: Encoder, windows: Sequence[Array], read: Read[R], threads: int | None = None
) -> list[R]:
    def run(batch: list[int]) -> Sequence[R]:
        ids = [windows[position] for position in batch]
        features = zip(encoder.run(ids), ids, strict=True)
        return read([padded[: len(window)] for padded, window in features], batch)

    batches = list((_padded_batches if encoder.padded else _batches)(windows))
    results: dict[int, R] = {}
    for batch, found in zip(batches, map_threads(run, batches, threads), strict=True):
        results.update(zip(batch, found, strict=True))
    return [results[position] for position in range(len(windows))]


def remembering() -> Runner:
    """A runner that keeps features, so that several models can share one encoding."""
    seen: dict[tuple[Encoder, bytes], Array] = {}

    def run(encoder: Encoder, windows: Sequence[Array], read: Read[R]) -> list[R]:
        keys = [(encoder, window.tobytes()) for window in windows]
        new = {key: window for key, window in zip(keys, windows, strict=True) if key not in seen}
        if sum(map(len, [*seen.values(), *new.values()])) > KEPT_TOKENS:
            return run_windows(encoder, windows, read)
        seen.update(zip(new, run_windows(encoder, list(new.values()), _whole), strict=True))
        found = in_groups(lambda at: read([seen[keys[i]] for i in at], at), range(len(keys)))
        return list(found)

    return run


def _whole(batch: Sequence[Array], _: Sequence[int]) -> Sequence[Array]:
    return batch


def read_texts(
    encoder: Encoder,
    texts: Sequence[list[Array]],
    read: Callable[[Sequence[Array]], Sequence[R]],
    run: Runner = run_windows,
) -> list[list[R]]:
    """What `read` keeps of each window, text by text."""
    windows = list(chain.from_iterable(texts))
    return by_text(texts, run(encoder, windows, lambda batch, _: read(batch)))


def by_text(texts: Sequence[list[Array]], results: Sequence[R]) -> list[list[R]]:
    rest = iter(results)
    return [list(islice(rest, len(windows))) for windows in texts]


def encode_windows(
    encoder: Encoder, texts: Sequence[list[Array]], run: Runner = run_windows
) -> list[Array]:
    """What a model reads of each text, whole."""
    with single_threaded_blas():
        views = read_texts(encoder, texts, lambda batch: [kept(encoder, w) for w in batch], run)
    return list(map(end_to_end, views))


def encode_texts(
    encoder: Encoder, texts: Sequence[str], max_windows: int | None
) -> list[Array | None]:
    """What a model reads of each text's first windows. A text past the limit on tokens has None."""
    split = [windows[:max_windows] for windows in split_texts(encoder, texts)]
    encoded = iter(encode_windows(encoder, list(filter(None, split))))
    return [next(encoded) if windows else None for windows in split]


def kept(encoder: Encoder, window: Array) -> Array:
    """A window's view. Vectors are in half precision, so that many fit in memory."""
    view = encoder.view(window)
    return view.astype(np.float16) if view.dtype == np.float32 else view


def end_to_end(windows: Sequence[Array]) -> Array:
    return np.concatenate(windows) if windows[1:] else windows[0]


def batch_size(length: int) -> int:
    """How many windows of this length to run at once."""
    return max(BATCH_TOKENS // max(length, 1), 1)


def _batches(windows: Sequence[Array]) -> Iterator[list[int]]:
    """Longest first, so that no thread is left alone with a long window at the end."""
    by_length = defaultdict(list)
    for position, window in enumerate(windows):
        by_length[len(window)].append(position)
    for length, positions in sorted(by_length.items(), reverse=True):
        size = batch_size(length)
        yield from (positions[start : start + size] for start in range(0, len(positions), size))


def _padded_batches(windows: Sequence[Array]) -> Iterator[list[int]]:
    """Of similar lengths, so that little is padding."""
    order, start = sorted(range(len(windows)), key=lambda position: -len(windows[position])), 0
    while start < len(order):
        size = max(PADDED_BATCH_TOKENS // len(windows[order[start]]), 1)
        yield order[start : start + size]
        start += size


class TokenIds(Encoder):
    """An encoder's tokenizer alone: its features are the ids themselves."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        return self._encoder.windows(texts)

    def run(self, ids: Windows) -> Array:
        return np.asarray(ids)

    def locate(self, texts: Sequence[str]) -> list[Located]:
        return self._encoder.locate(texts)
