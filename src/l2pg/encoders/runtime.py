"""Run a converted encoder with CTranslate2."""

import ctypes
import os
import weakref
from functools import partial
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import EncoderError, InputError, option
from l2pg.parallel import thread_count

BATCH_TOKENS = 512

# CTranslate2 leaves its AVX-512 kernels off, since they slow the first processors that had them.
if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def check_device(device: str) -> None:
    if device == "cuda":
        import ctranslate2

        if not ctranslate2.get_cuda_device_count():
            raise EncoderError(
                f"There is no GPU that CUDA can use. Leave out {option('device', 'cuda')}."
            )
    elif device != "cpu":
        raise InputError(f"There is no device '{device}'. Choose cpu or cuda.")


class Runtime:
    """One copy of the weights, for single-threaded calls from as many threads as we use."""

    def __init__(self, folder: Path, precision: str, device: str = "cpu") -> None:
        import ctranslate2

        check_device(device)
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise
        # each layer's buffers are fresh pages, and faulting them in takes a third of the time.
        np.empty(30 << 20, np.uint8)
        # Integer sums are exact, and each token has its own scale, so a batch changes no bit.
        # Float products round by the shape of the batch, so they take one row at a time.
        self._batches = precision == "int8" and device == "cpu"
        self._model = ctranslate2.Encoder(
            str(folder),
            device,
            compute_type="int8_float32" if self._batches else "float32",
            inter_threads=thread_count() if device == "cpu" else 1,
            intra_threads=1,
            max_queued_batches=-1,
        )
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=partial(_never_free, weakref.ref(self._model)))

    def __call__(self, ids: Array) -> Array:
        if self._batches:
            return self._forward(ids)
        return np.concatenate([self._forward(row[None]) for row in ids])

    def _forward(self, ids: Array) -> Array:
        import ctranslate2

        try:
            vectors = self._model.forward_batch(ids.tolist()).last_hidden_state
        except RuntimeError as error:  # Such as a GPU without its libraries, or out of memory.
            raise EncoderError(f"The encoder cannot run: {error}") from error
        if vectors.device != "cpu":
            vectors = vectors.to_device(ctranslate2.Device.cpu)
        return np.asarray(vectors)


def _never_free(model: weakref.ref[object]) -> None:
    """Freeing a model waits for its threads, which a forked child lacks: it would never exit."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(model()))
