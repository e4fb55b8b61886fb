"""What the shipped weights were made with, and the pretrained models as they were used."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

PROMPT = "Is this review positive, negative or neutral? "
CLASSES = ("negative", "neutral", "positive")
#: What each number of stars says about the three classes.
STARS = [[1, 0, 0], [0.9, 0.1, 0], [0.35, 0.4, 0.25], [0, 0.05, 0.95], [0, 0, 1]]
MOST_CLAUSES = 24  # Of one text.

_GROUP = 64  # Weights that share a scale.
_LEAST_ROUNDED = 100_000  # Smaller matrices stay as they are.


@dataclass(frozen=True)
class Pretrained:
    """A hub name or a folder. Its large matrices are rounded to `levels` steps each side of 0."""

    name: str
    levels: int

    def config(self) -> dict[str, Any]:
        return dict(json.loads(self._file("config.json").read_bytes()))

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def weight(self, name: str) -> torch.Tensor:
        with safe_open(self._file("model.safetensors"), "np") as file:
            array = file.get_tensor(name).astype(np.float32)
        if array.ndim == 2 and array.size > _LEAST_ROUNDED:
            groups = array.reshape(-1, _GROUP)
            scale = np.abs(groups).max(1, keepdims=True) / self.levels + 1e-7
            rounded = np.rint(groups / scale).astype(np.int8)
            array = (rounded * scale.astype(np.float16).astype(np.float32)).reshape(array.shape)
        return torch.tensor(array)

    def _file(self, name: str) -> Path:
        return Path(self.name, name) if Path(self.name).is_dir() else _download(self.name, name)


@cache
def _download(model: str, name: str) -> Path:
    return Path(hf_hub_download(model, name))


@dataclass(frozen=True)
class Recipe:
    """The student and the topic teacher must share a vocabulary and a width."""

    student: Pretrained = Pretrained("intfloat/e5-small-v2", 127)
    topic_teacher: Pretrained = Pretrained("sentence-transformers/all-MiniLM-L6-v2", 127)
    teacher: Pretrained = Pretrained("google/flan-t5-large", 31)
    layers: int = 4
    teacher_layers: int = 22
    teacher_steps: int = 1600
    view: int = 128  # Dimensions that the student's CNN reads.
    longest: int = 384  # Tokens of a text that the student reads.
