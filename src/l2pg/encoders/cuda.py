"""Run an encoder in float through PyTorch, for GPUs."""

import threading

import torch

from l2pg.arrays import Array
from l2pg.encoders.download import model_folder
from l2pg.encoders.pretrained import load_model
from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError


def require_gpu() -> None:
    if not torch.cuda.is_available():
        raise EncoderError(
            "--device cuda needs an NVIDIA GPU and a CUDA build of PyTorch, and PyTorch finds "
            "no GPU here. Leave the option out to use the CPU."
        )


class TorchRuntime:
    """One text per call, as on the CPU, so that neighbours cannot change its vectors."""

    def __init__(self, spec: EncoderSpec, device: str) -> None:
        self._model = load_model(model_folder(spec), spec).to(device)
        self._device = device
        self._turn = threading.Lock()

    def __call__(self, ids: list[int]) -> Array:
        with self._turn, torch.inference_mode():
            batch = torch.tensor([ids], device=self._device)
            vectors: Array = self._model(batch, torch.ones_like(batch))[0].cpu().numpy()
        return vectors
