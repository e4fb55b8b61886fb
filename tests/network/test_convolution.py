"""The fast trainer against padded `nn.Conv1d`, and the NumPy forward pass against both."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from l2pg.data.labels import SENTIMENT
from l2pg.inference import Classifier, classifier
from l2pg.network.cnn import Network, random_cnn, random_head
from l2pg.network.convolution import Batch, pool_packed, pool_padded
from l2pg.network.inputs import WordTable, grow_vocabulary


def conv1d_modules(batch, filters):
    """Written apart from the library: one `nn.Conv1d` per width, one text at a time."""
    rows = []
    for start, end in zip(batch.starts, batch.starts[1:], strict=False):
        text = batch.tokens[batch.index[start:end]].T[None]
        row = []
        for first, width in ((0, 3), (3, 4), (7, 5)):
            weight = filters[first : first + width].permute(1, 2, 0)
            layer = nn.Conv1d(text.shape[1], 100, width, bias=False)
            row.append(
                torch.func.functional_call(layer, {"weight": weight}, text).max(dim=2).values
            )
        rows.append(torch.cat(row, dim=1))
    return torch.cat(rows)


@pytest.mark.parametrize("pool", [pool_packed, pool_padded])
@settings(max_examples=15)
@given(lengths=st.lists(st.integers(5, 30), min_size=1, max_size=5), seed=st.integers(0, 99))
def test_outputs_and_gradients_match_conv1d(pool, lengths, seed):
    random = torch.Generator().manual_seed(seed)
    index = np.random.default_rng(seed).integers(0, 12, sum(lengths))  # Tokens repeat.
    tokens = torch.randn(12, 8, generator=random, requires_grad=True)
    filters = torch.randn(12, 100, 8, generator=random, requires_grad=True)
    batch = Batch(tokens, index, np.cumsum([0, *lengths]), np.arange(len(lengths)))
    upstream = torch.randn(len(lengths), 300, generator=random).relu()  # Half are zero.
    results = []
    for function in (pool, conv1d_modules):
        pooled = function(batch, filters)
        results.append([pooled, *torch.autograd.grad(pooled, [tokens, filters], upstream)])
    torch.testing.assert_close(*results, atol=2e-4, rtol=1e-4)


def test_the_table_moves_as_under_sparse_adam():
    texts = [np.array(words) for words in ([5, 6, 7, 5, 6], [8, 9, 5, 5, 9], [7, 7, 7, 7, 10])]
    start = grow_vocabulary({}, texts, seed=0)
    table = WordTable(texts, start, "cpu")
    plain = nn.Embedding.from_pretrained(torch.tensor(start["table"]), freeze=False, sparse=True)
    optimiser = torch.optim.SparseAdam(plain.parameters(), lr=0.01)
    for row in (0, 1, 0, 2, 1):
        batch = table.batch(np.array([row]))
        batch.tokens[batch.index].sin().sum().backward()
        table.step(batch, 0.01)
        optimiser.zero_grad()
        plain(torch.tensor(texts[row] - 5)).sin().sum().backward()
        optimiser.step()
    assert np.abs(table.arrays()["table"] - start["table"]).min() > 0.001
    np.testing.assert_allclose(table.arrays()["table"], plain.weight.detach(), atol=1e-6)


@pytest.mark.parametrize("hashed", [False, True])
def test_numpy_predicts_what_pytorch_trained(hashed, monkeypatch):
    monkeypatch.setattr(classifier, "_STRETCH", 7)  # So that long texts come in pieces.
    random = np.random.default_rng(0)
    lengths = [0, 1, 4, 5, 6, 11, 12, 40] if hashed else [1, 4, 5, 6, 11, 12, 40]
    start = random_cnn(300, 0) | random_head(0)
    start["filter_bias"] = random.normal(0, 0.05, 300).astype(np.float32)
    if hashed:
        texts = [random.integers(0, 30, length) for length in lengths]
        start |= grow_vocabulary({}, [np.arange(20)], seed=0)  # A third of the words are unknown.
    else:
        texts = [random.normal(size=(length, 300)).astype(np.float16) for length in lengths]
    network = Network(start, texts, seed=0).eval()
    expected = network.classify(network.features(network.inputs.batch(np.arange(len(texts)))))
    actual = [Classifier(network.arrays(), SENTIMENT).logits(text) for text in texts]
    np.testing.assert_allclose(actual, expected.detach(), atol=1e-5)
