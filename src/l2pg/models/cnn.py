"""The paper's CNN (eq. 1 to 4): the one forward pass, which training uses too.

Its weights are `filters` (12, 100, dimensions), with a slice for each position of each width,
`filter_bias` (300), `head` (classes, 300) and `head_bias` (classes).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.encoders import EncoderSpec, load_embeddings
from l2pg.models.classifier import NOWHERE, Parts, Reading, read_alone
from l2pg.models.vocabulary import look_up

WIDTHS = (3, 4, 5)
FILTERS = 100  # For each width.
FEATURES = len(WIDTHS) * FILTERS
BODY = ("filters", "filter_bias")
HEAD = ("head", "head_bias")

_HALVES = np.array(WIDTHS)[:, None] // 2  # From where a window starts to its centre.
_BLOCK = 128  # Rows of an embedding table whose products are computed together.


def random_body(dimensions: int, seed: int) -> dict[str, Array]:
    """Weights uniform within 1 / sqrt(fan-in), as PyTorch's `Conv1d` draws them."""
    bounds = np.repeat(WIDTHS, WIDTHS)[:, None, None] * dimensions
    unit = np.random.default_rng(seed).uniform(-1, 1, (sum(WIDTHS), FILTERS, dimensions))
    return {
        "filters": (unit / np.sqrt(bounds)).astype(np.float32),
        "filter_bias": np.zeros(FEATURES, np.float32),
    }


def random_head(classes: int, seed: int) -> dict[str, Array]:
    unit = np.random.default_rng(seed).uniform(-1, 1, (classes, FEATURES))
    return {
        "head": (unit / np.sqrt(FEATURES)).astype(np.float32),
        "head_bias": np.zeros(classes, np.float32),
    }


def pad_short(text: Array, fill: int = 0) -> Array:
    """Only up to the widest filter, so that a text's result never depends on its neighbours."""
    if (missing := max(WIDTHS) - len(text)) <= 0:
        return text
    return np.pad(text, [(0, missing)] + [(0, 0)] * (text.ndim - 1), constant_values=fill)


def starts_of(texts: Sequence[Array]) -> Array:
    """Where each text starts when they lie end to end, and where the last one ends."""
    return np.cumsum([0, *map(len, texts)])


def multiply(vectors: Array, filters: Array, out: Array | None = None) -> Array:
    """Each token's product with each position of each filter."""
    products: Array = np.matmul(vectors, filters.reshape(-1, filters.shape[2]).T, out=out)
    return products


def respond(products: Array, starts: Array) -> Array:
    """Eq. 1 and 2, before bias and ReLU, for texts that lie end to end.

    The shape is (tokens, widths, filters). A window's response stands at its centre.
    """
    products = products.reshape(len(products), sum(WIDTHS), -1)
    responses = np.empty((len(products), len(WIDTHS), products.shape[2]), products.dtype)
    for i, width in enumerate(WIDTHS):
        first, count, half = sum(WIDTHS[:i]), len(products) - width + 1, width // 2
        total = responses[half : half + count, i]
        np.add(products[:count, first], products[1 : count + 1, first + 1], out=total)
        for offset in range(2, width):
            total += products[offset : offset + count, first + offset]
        # These cross a text's end. The first text's own are those that wrap round.
        responses[starts[:-1, None] + np.arange(half - width + 1, half), i] = -np.inf
    return responses


def max_over_time(products: Array, starts: Array) -> tuple[Array, Array]:
    """Eq. 3: each filter's largest response to each text, and the token where that window starts.

    Both have the shape (texts, widths, filters).
    """
    responses = respond(products, starts)
    centres = np.stack([start + responses[start:end].argmax(0) for start, end in pairwise(starts)])
    return np.take_along_axis(responses, centres, axis=0), centres - _HALVES


def activate(peaks: Array, bias: Array) -> Array:
    """Bias and ReLU keep order, so they can follow the max."""
    features: Array = np.maximum(peaks + bias, 0)
    return features


def classify(features: Array, head: Array, bias: Array) -> Array:
    """Eq. 4, before the softmax. A matrix product's last bits could depend on the other rows."""
    logits: Array = (features[:, None] * head).sum(axis=2) + bias
    return logits


@dataclass(frozen=True, eq=False)
class CNN:
    """The CNN over an encoder's token vectors."""

    weights: Tensors
    topical: ClassVar[bool] = False

    def read(
        self, windows: Sequence[Array], parts: Sequence[Parts] = (), explain: bool = False
    ) -> list[Reading]:
        products, starts = self._products(windows)
        responses, found = respond(products, starts), []
        for i, (start, end) in enumerate(pairwise(starts.tolist())):
            own = responses[start:end]
            places = (own.argmax(0) - _HALVES).ravel() if explain else NOWHERE
            clauses = self._clauses(windows[i], own, parts[i]) if parts else {}
            found.append(Reading(own.max(0).ravel(), places, len(windows[i]), parts=clauses))
        return found

    def summaries(self, texts: Sequence[Sequence[Reading]]) -> Array:
        peaks = [
            np.max([window.values for window in text], axis=0) if text[1:] else text[0].values
            for text in texts
        ]
        return activate(np.stack(peaks), self.weights["filter_bias"])

    def scores(self, texts: Sequence[Sequence[Reading]]) -> Array:
        return classify(self.summaries(texts), self.weights["head"], self.weights["head_bias"])

    def evidence(self, text: Sequence[Reading], contrast: Array) -> Array:
        """Each filter's share of the margin goes to the tokens of the window that won its max."""
        firsts = np.cumsum([0, *(window.length for window in text)])
        best = np.argmax([window.values for window in text], axis=0)
        places = np.stack([window.places for window in text])
        starts = firsts[best] + places[best, np.arange(FEATURES)]
        widths = np.repeat(WIDTHS, FILTERS)
        shares = (contrast @ self.weights["head"]) * self.summaries([text])[0] / widths
        evidence = np.zeros(firsts[-1] + max(WIDTHS))
        for offset in range(max(WIDTHS)):
            np.add.at(evidence, starts + offset, shares * (offset < widths))
        return evidence[: firsts[-1]]

    def _clauses(self, window: Array, responses: Array, parts: Parts) -> dict[int, Reading]:
        """The max over the windows that are centred in each. Words alone give it no context."""
        if window.ndim == 1:
            return read_alone(self, window, parts)
        return {
            clause: Reading(responses[part].max(0).ravel(), NOWHERE, part.stop - part.start)
            for clause, part in parts.items()
        }

    def _vectors(self, window: Array) -> Array:
        return window.astype(np.float32, copy=False)

    def _products(self, windows: Sequence[Array]) -> tuple[Array, Array]:
        """A product for each window, since BLAS may sum in another order for another shape."""
        vectors = [pad_short(self._vectors(window)) for window in windows]
        starts = starts_of(vectors)
        products = np.empty((starts[-1], sum(WIDTHS) * FILTERS), np.float32)
        for window, start in zip(vectors, starts, strict=False):
            multiply(window, self.weights["filters"], products[start : start + len(window)])
        return products, starts


@dataclass(frozen=True, eq=False)
class WordCNN(CNN):
    """The CNN over word hashes, with a trained `table` for its sorted `vocabulary`.

    HAT also keeps a `table_scale` for each dimension.
    """

    def _vectors(self, window: Array) -> Array:
        vectors = look_up(self.weights["vocabulary"], self.weights["table"], window)
        scaled: Array = vectors * self.weights.get("table_scale", 1)
        return scaled


@dataclass(frozen=True, eq=False)
class EmbeddingCNN(CNN):
    """The CNN over token ids and an encoder's frozen word embeddings. It needs no word list."""

    encoder: EncoderSpec

    def __reduce__(self) -> tuple[Any, ...]:
        return EmbeddingCNN, (self.weights, self.encoder)  # Without the table of products.

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        """The embeddings, their products with the filters, and which blocks of those are done."""
        embeddings = load_embeddings(self.encoder)
        # The last row stays zero, for padding. Pages that are never written take no memory.
        products = np.zeros((len(embeddings) + 1, sum(WIDTHS) * FILTERS), np.float32)
        return embeddings, products, np.zeros(len(embeddings) // _BLOCK + 1, bool)

    def _products(self, windows: Sequence[Array]) -> tuple[Array, Array]:
        """Looked up. Blocks are fixed, so a token's products never depend on what came before."""
        embeddings, products, done = self._table
        padded = [pad_short(window, fill=-1) for window in windows]
        ids = np.concatenate(padded)
        blocks = ids[ids >= 0] // _BLOCK
        for block in np.unique(blocks[~done[blocks]]):
            rows = slice(block * _BLOCK, min((block + 1) * _BLOCK, len(embeddings)))
            products[rows] = multiply(unit_vectors(embeddings[rows]), self.weights["filters"])
            done[block] = True
        return products[ids], starts_of(padded)


def unit_vectors(embeddings: Array) -> Array:
    """Word embeddings at one scale, whatever the model: each entry is about a half."""
    vectors = embeddings.astype(np.float32)
    scaled: Array = vectors / (2 * np.sqrt((vectors**2).mean(axis=1, keepdims=True)) + 1e-9)
    return scaled
