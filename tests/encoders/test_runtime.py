"""The GPU's path and CTranslate2's faults. A CPU stands in for the GPU."""

import ctypes
import sys
from types import SimpleNamespace

import ctranslate2
import numpy as np
import pytest

from l2pg.encoders import BUNDLED, load_encoder, resolve
from l2pg.encoders.batching import encode_windows
from l2pg.encoders.cache import encoder_folder
from l2pg.encoders.frozen import BundledEncoder, FrozenEncoder
from l2pg.encoders.runtime import Runtime
from l2pg.errors import EncoderError

IDS = np.array([[0, 5, 6, 2]])


@pytest.fixture
def gpu(monkeypatch):
    """Records how the model is made, and the lengths in each of its batches."""
    real, seen = ctranslate2.Encoder, SimpleNamespace(options=None, batches=[])

    class Model:
        def __init__(self, folder, device, **options):
            seen.options, self.model = (
                options | {"device": device},
                real(folder, compute_type="float32"),
            )

        def forward_batch(self, ids):
            seen.batches.append(list(map(len, ids)))
            return self.model.forward_batch(ids)

    monkeypatch.setattr(ctranslate2, "Encoder", Model)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: {"float16"})
    monkeypatch.setattr(ctypes, "CDLL", lambda path: None)
    return seen


def test_a_gpu_runs_padded_batches_in_half_precision(request):
    texts = ["Fine.", "The room was spotless, but the bed creaked. " * 3, "It broke at once."]
    windows = load_encoder(BUNDLED).windows(texts)
    expected, gpu = encode_windows(load_encoder(BUNDLED), windows), request.getfixturevalue("gpu")
    found = encode_windows(BundledEncoder(BUNDLED, "cuda"), windows)
    assert (gpu.options["device"], gpu.options["compute_type"]) == ("cuda", "float16")
    assert gpu.batches == [sorted((len(ids) for [ids] in windows), reverse=True)]
    for padded, alone in zip(found, expected, strict=True):
        assert np.corrcoef(padded.ravel(), alone.ravel())[0, 1] > 0.995


def test_a_model_that_would_overflow_stays_in_float(gpu, tiny):
    load_encoder(resolve(tiny))
    Runtime(encoder_folder(resolve(tiny)), "int8", "cuda", half=False)
    assert gpu.options["compute_type"] == "float32"


def test_cublas_is_loaded_from_its_wheel(gpu, tiny, tmp_path, monkeypatch):
    libraries = [f"nvidia/cublas/lib/{name}.so.12" for name in ("libcublasLt", "libcublas")]
    (wheel := tmp_path / "nvidia_cublas_cu12-12.0.dist-info").mkdir()
    (wheel / "METADATA").write_text("Name: nvidia-cublas-cu12\nVersion: 12.0\n")
    (wheel / "RECORD").write_text("".join(f"{path},,\n" for path in reversed(libraries)))
    (tmp_path / "nvidia/cublas/lib").mkdir(parents=True)
    for path in libraries:
        (tmp_path / path).touch()
    loaded = []
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(ctypes, "CDLL", loaded.append)
    FrozenEncoder(resolve(tiny), "cuda").run(IDS)
    assert loaded == [str(tmp_path / path) for path in libraries]


@pytest.mark.parametrize("step", ["load", "run"])
@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (RuntimeError("Library libcublas.so.12 is not found or cannot be loaded"), "'.[gpu]'"),
        (RuntimeError("CUDA failed with error out of memory"), "leave out device='cuda'"),
        (ValueError("Requested int8_float32 compute type"), "--upgrade ctranslate2"),
        (MemoryError("std::bad_alloc"), "L2PG_THREADS"),
    ],
)
def test_the_runtimes_faults_come_with_a_remedy(tiny, monkeypatch, step, error, remedy):
    def fail(*_, **__):
        raise error

    encoder = FrozenEncoder(resolve(tiny))
    model = type("Model", (), {"forward_batch": fail})()
    monkeypatch.setattr(ctranslate2, "Encoder", fail if step == "load" else lambda *_, **__: model)
    with pytest.raises(EncoderError) as refusal:
        encoder.run(IDS)
    assert str(error) in str(refusal.value)
    assert remedy in str(refusal.value)
