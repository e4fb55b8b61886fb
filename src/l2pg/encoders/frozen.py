"""Text to a pretrained model's token vectors."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders.bundled import tensor
from l2pg.encoders.cache import make_once, verified
from l2pg.encoders.encoder import Encoder, Located, Windows
from l2pg.encoders.runtime import Runtime
from l2pg.encoders.spec import EncoderSpec
from l2pg.encoders.windows import WindowReader


class FrozenEncoder(Encoder):
    """The weights and the embedding table are each checked and loaded when first needed."""

    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        self._folder = make_once(spec, _convert)
        self._device, self.padded = device, device == "cuda"
        facts = json.loads(verified(self._folder / "encoder.json").read_bytes())
        self.dimensions = facts["dimensions"]
        self._precision: str = facts["precision"]
        self._half: bool = facts.get("half", False)
        self._reader = WindowReader(
            verified(self._folder / "tokenizer.json"),
            spec.prefix,
            min(spec.window, facts["positions"]),
            facts["unknown"],
        )
        self._loading = threading.Lock()
        self._embeddings: Array | None = None
        # By process id: a forked child inherits a runtime, but not the threads that serve it.
        self._runtimes: dict[int, Runtime] = {}

    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        return self._reader.windows(texts)

    def locate(self, texts: Sequence[str]) -> list[Located]:
        return self._reader.locate(texts)

    def run(self, ids: Windows) -> Array:
        """Float32 vectors, of shape (windows, length, dimensions)."""
        with self._loading:
            if os.getpid() not in self._runtimes:
                for name in ("model.bin", "config.json", "vocabulary.json"):
                    verified(self._folder / name)
                self._runtimes[os.getpid()] = Runtime(
                    self._folder, self._precision, self._device, self._half
                )
        return self._runtimes[os.getpid()](ids)

    def embeddings(self) -> Array:
        """The model's word embeddings, of shape (vocabulary, dimensions), mapped from disk."""
        with self._loading:
            if self._embeddings is None:
                path = verified(self._folder / "embeddings.npy")
                self._embeddings = np.asarray(np.load(path, mmap_mode="r"))
            return self._embeddings


class BundledEncoder(FrozenEncoder):
    """Two linear maps follow its layers: to the narrower view that a CNN reads, and to topics.

    BLAS may sum in another order for another shape, so a call must hold one text's vectors only.
    """

    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        super().__init__(spec, device)
        self._view = np.ascontiguousarray(tensor("view.weight").T), tensor("view.bias")
        self._topic = np.ascontiguousarray(tensor("topic.weight").T), tensor("topic.bias")

    def view(self, window: Array) -> Array:
        view: Array = window @ self._view[0]
        view += self._view[1]
        return view

    def topics(self, sums: Array, counts: Array | int) -> Array:
        topics: Array = sums @ self._topic[0]
        topics += np.asarray(counts, np.float32)[..., None] * self._topic[1]
        return topics

    def embeddings(self) -> Array:
        with self._loading:
            if self._embeddings is None:
                name = "embeddings.word_embeddings.weight"
                self._embeddings = (tensor(name) * tensor(f"{name}_scale")).astype(np.float16)
            return self._embeddings


def _convert(spec: EncoderSpec, target: Path) -> None:
    from l2pg.encoders.conversion import convert

    convert(spec, target)
