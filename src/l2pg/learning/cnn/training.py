"""L2PG's learning step (Algorithm 1) in NumPy: Adam, dropout and the parameter gates."""

import math

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.learning.cnn.gradients import Objective, Texts, add_gradients
from l2pg.learning.settings import Gating, Schedule
from l2pg.models.cnn import BODY, FILTERS, HEAD
from l2pg.parallel import single_threaded_blas
from l2pg.progress import track

_BATCH_TOKENS = 50_000  # Very long texts make batches smaller, to bound memory.


def train(
    start: Tensors,
    texts: Texts,
    objective: Objective,
    schedule: Schedule,
    seed: int,
    rows: Array | None = None,
) -> dict[str, Array]:
    """Train a copy of `start`, which is also the gates' past. `rows` may name a row many times."""
    rows = np.arange(len(objective.targets)) if rows is None else rows
    random = np.random.default_rng(seed)
    weights = {name: np.array(start[name], np.float32) for name in (*BODY, *HEAD)}
    optimisers = {name: Adam(weight) for name, weight in weights.items()}
    gating = schedule.gating
    gates = {name: Gates(start[name], gating) for name in BODY} if gating else {}
    tokens = sum(len(texts.features[row]) for row in rows.tolist())
    batches = min(
        math.ceil(max(len(rows) / schedule.batch_rows, tokens / _BATCH_TOKENS)), len(rows)
    )
    # Even batches: a last one of a row or two would take a full, noisy step.
    steps = [
        batch
        for _ in range(schedule.epochs(len(rows)))
        for batch in np.array_split(random.permutation(rows), batches)
    ]
    gradients = {name: np.empty_like(weight) for name, weight in weights.items()}
    with single_threaded_blas():
        for number, batch in enumerate(track(steps, "Training", len(steps))):
            left = 1 - number / len(steps)
            # Lines 13 to 15, for the step before. As in the paper, the last update is not gated.
            gated = gates if number else {}
            for name, gate in gated.items():
                gate.combine(weights[name])
            for gradient in gradients.values():
                gradient.fill(0)
            # Dropout of one half: each half of the batch keeps the filters that the other drops.
            halves = np.array_split(batch, 2), np.split(random.permutation(FILTERS), 2)
            for half, kept in zip(*halves, strict=True):
                if len(half):
                    part = texts.batch(half)
                    add_gradients(gradients, weights, part, objective, half, kept, 1 / len(batch))
            for name, gate in gated.items():
                gate.learn(gradients[name], left)
            for name, optimiser in optimisers.items():
                optimiser.step(gradients[name], schedule.rate * left)
    return weights


def class_weights(counts: Array, balance: float) -> Array:
    """A class weighs its rarity to the power `balance`, and the average row weighs one."""
    rarity = np.maximum(counts, 1.0) ** -balance
    weights: Array = rarity * counts.sum() / (rarity * counts).sum()
    return weights


class Adam:
    """Kingma and Ba's update of one array, in place. The moments are kept as plain sums."""

    _FAST, _SLOW, _EPSILON = 0.9, 0.999, 1e-8

    def __init__(self, weight: Array) -> None:
        self._weight = weight
        self._sum, self._squares = np.zeros_like(weight), np.zeros_like(weight)
        self._steps = 0

    def step(self, gradient: Array, rate: float) -> None:
        """`gradient` is overwritten."""
        self._steps += 1
        to_mean = (1 - self._FAST) / (1 - self._FAST**self._steps)
        to_size = math.sqrt((1 - self._SLOW) / (1 - self._SLOW**self._steps))
        self._sum *= self._FAST
        self._sum += gradient
        self._squares *= self._SLOW
        self._squares += np.square(gradient, out=gradient)
        update = np.sqrt(self._squares, out=gradient)
        update += self._EPSILON / to_size
        np.divide(self._sum, update, out=update)
        update *= rate * to_mean / to_size
        self._weight -= update


class Gates:
    """The input gate `z` and the block gate `b` of section 3.3, over one array of parameters.

    Eq. 8 runs after the update, where no loss could reach the gates. So each step's gradient
    is also sent through the combination that produced that step's parameters.
    """

    def __init__(self, past: Array, gating: Gating) -> None:
        self._gating = gating
        # Both gates in one array each, `z` first, so that every operation serves the two.
        self.weights = np.zeros((2, *past.shape), np.float32)
        self._inputs = np.stack([past, past], dtype=np.float32)
        self._open = np.empty_like(self.weights)
        self._passed = np.empty_like(self.weights)
        self._optimiser = Adam(self.weights)

    def combine(self, current: Array) -> None:
        """Eq. 6 to 8, in place."""
        self._inputs[1] = current
        gates = np.multiply(self.weights, self._inputs, out=self._open)
        np.subtract(self._gating.bias, gates[0], out=gates[0])
        np.subtract(-self._gating.bias, gates[1], out=gates[1])
        np.exp(gates, out=gates)
        gates += 1
        np.reciprocal(gates, out=gates)  # The sigmoid of the product, less or plus the bias.
        passed = np.multiply(gates, self._inputs, out=self._passed)
        np.add(passed[0], passed[1], out=current)

    def gradient(self, for_combined: Array) -> Array:
        """For the gates' weights, through the last `combine`."""
        slope: Array = np.subtract(1, self._open, out=self._open)
        slope *= self._passed
        slope *= self._inputs
        slope *= for_combined
        return slope

    def learn(self, for_combined: Array, left: float) -> None:
        self._optimiser.step(self.gradient(for_combined), self._gating.rate * left)
