"""Where a batch's token vectors come from: a frozen encoder, or the trainable table."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from l2pg.arrays import Array, Tensors
from l2pg.models.cnn import pad_short, starts_of
from l2pg.models.vocabulary import find_words
from l2pg.network.convolution import Batch
from l2pg.network.kernels import adam_on_rows

TABLE_DIMENSIONS = 300


def is_hashed(features: Sequence[Array]) -> bool:
    return features[0].ndim == 1


def dimensions(features: Sequence[Array]) -> int:
    return TABLE_DIMENSIONS if is_hashed(features) else int(features[0].shape[1])


def _pack(texts: Sequence[Array], rows: Array) -> tuple[Array, Array]:
    chosen = [texts[row] for row in rows]
    return np.concatenate(chosen), starts_of(chosen)


class FrozenVectors(nn.Module):
    """Vectors computed once per domain. Nothing here trains."""

    def __init__(self, features: Sequence[Array], device: str) -> None:
        super().__init__()
        self.texts = [pad_short(text) for text in features]
        self.device = device

    def batch(self, rows: Array) -> Batch:
        vectors, starts = _pack(self.texts, rows)
        tokens = torch.from_numpy(vectors).to(self.device, torch.float32)
        return Batch(tokens, np.arange(len(tokens)), starts, rows)

    def step(self, batch: Batch, rate: float) -> None:
        pass

    def arrays(self) -> dict[str, Array]:
        return {}


class WordTable(nn.Module):
    """The rows of the `scratch` table that one domain's texts use.

    Row 0 stands for padding and unknown words, and stays zero. The table stays in main memory
    on any device: a batch takes out the rows that it touches, and Adam moves only those.
    """

    weight: Tensor

    def __init__(self, features: Sequence[Array], start: Tensors, device: str) -> None:
        super().__init__()
        self._whole = {name: start[name] for name in ("vocabulary", "table")}
        words = np.intersect1d(np.concatenate(features), start["vocabulary"])
        self._rows = find_words(start["vocabulary"], words)[0]
        found = (find_words(words, text) for text in features)
        self.texts = [pad_short((rows + 1) * known) for rows, known in found]
        weight = np.pad(start["table"][self._rows], ((1, 0), (0, 0)))
        self.register_buffer("weight", torch.from_numpy(weight))
        self.device = device
        self._moments = np.zeros((len(weight), 2, weight.shape[1]), np.float32)
        self._steps = 0

    def batch(self, rows: Array) -> Batch:
        words, starts = _pack(self.texts, rows)
        distinct, index = np.unique(words, return_inverse=True)
        tokens = self.weight.index_select(0, torch.from_numpy(distinct)).to(self.device)
        return Batch(tokens.requires_grad_(self.training), index, starts, rows, distinct)

    def step(self, batch: Batch, rate: float) -> None:
        assert batch.table_rows is not None and batch.tokens.grad is not None
        self._steps += 1
        size = rate * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        values, gradients = batch.tokens.detach().cpu().numpy(), batch.tokens.grad.cpu().numpy()
        adam_on_rows(self.weight.numpy(), self._moments, batch.table_rows, values, gradients, size)
        self.weight[0] = 0

    def arrays(self) -> dict[str, Array]:
        table = self._whole["table"].copy()
        table[self._rows] = self.weight[1:].numpy()
        return {**self._whole, "table": table}


def grow_vocabulary(start: Tensors, features: Sequence[Array], seed: int) -> dict[str, Array]:
    """Give each new word a random row. Pass training rows only."""
    old = start.get("vocabulary", np.empty(0, np.int64))
    new = np.setdiff1d(np.concatenate(features), old)
    rows = np.random.default_rng(seed).uniform(-0.1, 0.1, (len(new), TABLE_DIMENSIONS))
    table = start.get("table", np.empty((0, TABLE_DIMENSIONS), np.float32))
    places = np.searchsorted(old, new)
    return {
        "vocabulary": np.insert(old, places, new),
        "table": np.insert(table, places, rows, axis=0),
    }
