"""Where a batch's token vectors come from: a frozen encoder, or the trainable table."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from l2pg.arrays import Array, Tensors
from l2pg.inference import find_words
from l2pg.inference.classifier import WIDTHS
from l2pg.network.convolution import Batch

TABLE_DIMENSIONS = 300


def is_hashed(features: Sequence[Array]) -> bool:
    return features[0].ndim == 1


def dimensions(features: Sequence[Array]) -> int:
    return TABLE_DIMENSIONS if is_hashed(features) else int(features[0].shape[1])


def _pad_short(text: Array) -> Array:
    missing = max(WIDTHS) - len(text)
    return np.pad(text, [(0, missing)] + [(0, 0)] * (text.ndim - 1)) if missing > 0 else text


def _pack(texts: Sequence[Array], rows: Array) -> tuple[Array, Array]:
    chosen = [texts[row] for row in rows]
    return np.concatenate(chosen), np.cumsum([0, *map(len, chosen)])


class FrozenVectors(nn.Module):
    """Vectors computed once per domain. Nothing here trains."""

    def __init__(self, features: Sequence[Array], device: str) -> None:
        super().__init__()
        self.texts = [_pad_short(text) for text in features]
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

    Row 0 stands for padding and unknown words, and stays zero. Adam moves only the rows that
    a batch touches, as `torch.optim.SparseAdam` does, but in one fused call.
    """

    weight: Tensor

    def __init__(self, features: Sequence[Array], start: Tensors, device: str) -> None:
        super().__init__()
        self._whole = {name: start[name] for name in ("vocabulary", "table")}
        words = np.intersect1d(np.concatenate(features), start["vocabulary"])
        self._rows = find_words(start["vocabulary"], words)[0]
        found = (find_words(words, text) for text in features)
        self.texts = [_pad_short((rows + 1) * known) for rows, known in found]
        weight = torch.tensor(np.pad(start["table"][self._rows], ((1, 0), (0, 0))), device=device)
        self.register_buffer("weight", weight)
        self._moments = (torch.zeros_like(weight), torch.zeros_like(weight))
        self._steps = torch.zeros((), device=device)

    def batch(self, rows: Array) -> Batch:
        words, starts = _pack(self.texts, rows)
        distinct, index = np.unique(words, return_inverse=True)
        table_rows = torch.as_tensor(distinct, device=self.weight.device)
        tokens = self.weight.index_select(0, table_rows).requires_grad_(self.training)
        return Batch(tokens, index, starts, rows, table_rows)

    @torch.no_grad()
    def step(self, batch: Batch, rate: float) -> None:
        rows, tokens = batch.table_rows, batch.tokens
        assert rows is not None and tokens.grad is not None
        mean, square = (moment.index_select(0, rows) for moment in self._moments)
        adam(
            [tokens], [tokens.grad], [mean], [square], [], [self._steps], fused=True,
            amsgrad=False, beta1=0.9, beta2=0.999, lr=rate, weight_decay=0, eps=1e-8,
            maximize=False,
        )  # fmt: skip
        for whole, part in zip((self.weight, *self._moments), (tokens, mean, square), strict=True):
            whole.index_copy_(0, rows, part)
        self.weight[0] = 0

    def arrays(self) -> dict[str, Array]:
        table = self._whole["table"].copy()
        table[self._rows] = self.weight[1:].cpu().numpy()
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
