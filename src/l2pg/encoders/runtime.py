"""Run a converted encoder with CTranslate2."""

import ctypes
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders.encoder import Windows
from l2pg.errors import EncoderError, InputError, option
from l2pg.parallel import thread_count

_GPU_STREAMS = 2  # One computes while the other copies.
# For Linux and Windows. The second of each pair needs the first.
_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12", "cublasLt64_12.dll", "cublas64_12.dll")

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
    """One copy of the weights, for single-threaded calls from as many threads as we use.

    A GPU runs in half precision if `half` says that the model's values fit in it.
    """

    def __init__(
        self, folder: Path, precision: str, device: str = "cpu", half: bool = False
    ) -> None:
        import ctranslate2

        check_device(device)
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise
        # each layer's buffers are fresh pages, and faulting them in takes a third of the time.
        np.empty(30 << 20, np.uint8)
        if device == "cuda":
            _load_cublas()
            half = half and "float16" in ctranslate2.get_supported_compute_types(device)
            compute_type = "float16" if half else "float32"
        else:
            compute_type = "int8_float32" if precision == "int8" else "float32"
        # Integer sums are exact, and each token has its own scale, so a batch changes no bit.
        # Float products round by the shape of the batch, so a CPU takes one row at a time.
        self._batches = precision == "int8" or device == "cuda"
        with _explained(f"The encoder in {folder} cannot be loaded"):
            self._model = ctranslate2.Encoder(
                str(folder),
                device,
                compute_type=compute_type,
                inter_threads=thread_count() if device == "cpu" else _GPU_STREAMS,
                intra_threads=1,
                max_queued_batches=-1,
            )
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=partial(_never_free, weakref.ref(self._model)))

    def __call__(self, windows: Windows) -> Array:
        ids = [window.tolist() for window in windows]
        if self._batches:
            return self._forward(ids)
        return np.concatenate([self._forward([row]) for row in ids])

    def _forward(self, ids: list[list[int]]) -> Array:
        import ctranslate2

        with _explained("The encoder cannot run"):
            vectors = self._model.forward_batch(ids).last_hidden_state
            if vectors.device != "cpu":
                vectors = vectors.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        return np.asarray(vectors)


@contextmanager
def _explained(fault: str) -> Iterator[None]:
    """CTranslate2 raises bare errors, as for a type that a processor lacks, or a full memory."""
    try:
        yield
    except (RuntimeError, ValueError, MemoryError) as error:
        cause = str(error).strip().rstrip(".")
        if "cublas" in cause.lower() and "librar" in cause.lower():
            remedy = (
                "It comes with the 'gpu' extra. In your clone of l2pg, run: pip install '.[gpu]'"
            )
        elif "cuda" in cause.lower() or "cublas" in cause.lower():
            remedy = (
                f"Check the GPU's driver and free memory, or leave out {option('device', 'cuda')}."
            )
        elif isinstance(error, MemoryError):
            remedy = "Free some memory, or set L2PG_THREADS lower."
        else:
            remedy = "Another release of CTranslate2 may do: pip install --upgrade ctranslate2"
        raise EncoderError(f"{fault} ({cause}). {remedy}") from error


def _load_cublas() -> None:
    """CTranslate2 asks for cuBLAS by name, and so finds a wheel's copy only if that is loaded."""
    from importlib.metadata import PackageNotFoundError, files

    with suppress(PackageNotFoundError):  # The system may have its own.
        paths = {path.name: path.locate() for path in files("nvidia-cublas-cu12") or ()}
        for name in filter(paths.__contains__, _CUBLAS):
            try:
                ctypes.CDLL(str(paths[name]))
            except OSError as error:
                raise EncoderError(
                    f"{paths[name]} cannot be loaded ({error}). Install nvidia-cublas-cu12 again."
                ) from error


def _never_free(model: weakref.ref[object]) -> None:
    """Freeing a model waits for its threads, which a forked child lacks: it would never exit."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(model()))
