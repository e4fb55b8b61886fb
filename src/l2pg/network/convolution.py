"""Convolution and max over time (eq. 1 to 3), in a plain form and a fast one that agree."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from l2pg.arrays import Array
from l2pg.models.cnn import FILTERS, WIDTHS
from l2pg.network.kernels import pool_windows, spread_gradient


@dataclass
class Batch:
    """Texts end to end, each padded with zero vectors only up to the widest filter.

    `tokens[index[starts[t] : starts[t + 1]]]` are the vectors of text `t`, which is row
    `rows[t]` of its source. `table_rows` says where in a word table `tokens` came from.
    """

    tokens: Tensor
    index: Array
    starts: Array
    rows: Array
    table_rows: Array | None = None


def pool(batch: Batch, filters: Tensor) -> Tensor:
    """Each filter's largest response to each text, before bias and ReLU."""
    return pool_packed(batch, filters) if filters.is_cpu else pool_padded(batch, filters)


def pool_padded(batch: Batch, filters: Tensor) -> Tensor:
    """The textbook form, which suits a GPU: pad to the longest text and run `conv1d`."""
    lengths = torch.as_tensor(batch.starts, device=filters.device).diff()
    texts = batch.tokens[torch.as_tensor(batch.index)].split(lengths.tolist())  # type: ignore[no-untyped-call]
    padded = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True).transpose(1, 2)
    pooled = []
    for width, weight in zip(WIDTHS, filters.split(list(WIDTHS)), strict=True):  # type: ignore[no-untyped-call]
        responses = functional.conv1d(padded, weight.permute(1, 2, 0))
        past_end = (
            torch.arange(responses.shape[2], device=filters.device) > lengths[:, None] - width
        )
        pooled.append(responses.masked_fill(past_end[:, None], -torch.inf).max(dim=2).values)
    return torch.cat(pooled, dim=1)


def pool_packed(batch: Batch, filters: Tensor) -> Tensor:
    """No padding, one product for each distinct token, and gradients for winners only."""
    pooled: Tensor = _Packed.apply(batch.tokens, filters, batch.index, batch.starts)  # type: ignore[no-untyped-call]
    return pooled


class _Packed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tokens: Tensor, filters: Tensor, index: Array, starts: Array) -> Tensor:
        products = (tokens @ filters.flatten(0, 1).T).view(len(tokens), -1, FILTERS)
        best, ctx.where = pool_windows(products.numpy(), index, starts)
        ctx.index = index
        ctx.save_for_backward(tokens, filters)
        return torch.from_numpy(best.reshape(len(best), -1))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        tokens, filters = (tensor.detach().contiguous().numpy() for tensor in ctx.saved_tensors)
        gradient = gradients[0].contiguous().numpy().reshape(ctx.where.shape)
        to_tokens = ctx.needs_input_grad[0]
        for_tokens, for_filters = spread_gradient(
            gradient, ctx.where, ctx.index, tokens, filters, to_tokens
        )
        token_gradient = torch.from_numpy(for_tokens) if to_tokens else None
        return token_gradient, torch.from_numpy(for_filters), None, None
