"""Logistic regression over several views of the rows, which cross-validation weighs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.descent import minimise
from l2pg.learning.calibration import best_sharpness, surprise
from l2pg.learning.settings import Settings
from l2pg.models.classifier import softmax

Views: TypeAlias = Mapping[str, Array]

_STEPS, _TRIAL_STEPS = 80, 25


class Recipe(NamedTuple):
    """How much each view counts, and the `penalty` on squared weights.

    The head starts from the given ones, each times its `trust`. If it is `ordered`, a move that
    follows the order of the classes costs little, and any other much. A penalty makes a head timid,
    so its logits are multiplied by `sharpness` afterwards. With a `shrinkage`, the directions in
    which one class's rows vary much count for less, as in a shrunken linear discriminant.
    """

    emphasis: Mapping[str, float]
    penalty: float
    trust: tuple[float, ...] = (1.0,)
    ordered: bool = False
    sharpness: float = 1.0
    shrinkage: float | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """`targets` sum, in each row, to that row's weight. Only `present` classes compete.

    `starts` are heads to begin with. `ratings` give the classes' order, if they have one.
    """

    views: Views
    targets: Array
    present: Array
    starts: Sequence[Tensors]
    ratings: Sequence[float] | None = None

    def take(self, rows: Array) -> "Problem":
        views = {name: view[rows] for name, view in self.views.items()}
        return replace(self, views=views, targets=self.targets[rows])


def weighted_sum(heads: Sequence[Tensors], weights: Iterable[float]) -> dict[str, Array]:
    """A head that lacks a view adds nothing to it."""
    total: dict[str, Array] = {}
    for head, weight in zip(heads, weights, strict=True):
        for name, array in head.items():
            total[name] = total.get(name, 0) + float(weight) * array
    return total


def logits_of(head: Tensors, views: Views) -> Array:
    logits: Array = head["bias"] + sum(
        v @ head[name].T for name, v in views.items() if name in head
    )
    return logits


def solve(problem: Problem, recipe: Recipe, steps: int = _STEPS) -> dict[str, Array]:
    """The head that minimises the cross-entropy plus the penalty on its distance from the start."""
    rows = problem.targets.sum(axis=1, keepdims=True)
    views, size = problem.views, np.hypot.reduce([recipe.emphasis[name] for name in problem.views])
    centres = {name: (rows * view).sum(axis=0) / rows.sum() for name, view in views.items()}
    axes = {name: _whitening(view, problem, recipe) for name, view in views.items()}
    scales, columns = {}, []
    for name, view in views.items():
        points = axes[name](view - centres[name])
        spread = np.sqrt((rows * points**2).sum() / rows.sum())
        scales[name] = recipe.emphasis[name] / size / max(float(spread), 1e-3)
        columns.append(points * scales[name])
    features = np.hstack([*columns, np.ones_like(rows) / 2], dtype=np.float32)
    start = weighted_sum(problem.starts, recipe.trust)
    offset, mixing = logits_of(start, views) if start else 0, _mixing(problem, recipe)

    def loss(free: Array) -> tuple[float, Array]:
        chances = softmax(features @ (free @ mixing) + offset, problem.present)
        errors = (chances * rows - problem.targets).astype(np.float32)
        value = surprise(chances, problem.targets) + recipe.penalty / 2 * np.vdot(free, free)
        return float(value), features.T @ errors @ mixing.T + recipe.penalty * free

    moved = minimise(loss, np.zeros((features.shape[1], len(mixing)), np.float32), steps) @ mixing
    *blocks, last = np.split(moved, np.cumsum([view.shape[1] for view in views.values()]))
    head = {
        name: axes[name](block.T) * scales[name] for name, block in zip(views, blocks, strict=True)
    }
    head["bias"] = last[0] / 2 - sum(head[name] @ centres[name] for name in views)
    return {
        name: (recipe.sharpness * (head[name] + start.get(name, 0))).astype(np.float32)
        for name in head
    }


def choose(
    problem: Problem,
    recipe: Recipe,
    rounds: Sequence[Sequence[Mapping[str, object]]],
    settings: Settings,
) -> Recipe:
    """In each round, take the change to the recipe that cross-validates clearly better."""
    labels = problem.targets[: settings.tried_rows].argmax(axis=1)
    folds = np.empty(len(labels), int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % settings.folds
    splits = [
        (problem.take(np.flatnonzero(folds != fold)), problem.take(np.flatnonzero(folds == fold)))
        for fold in np.unique(folds)
    ]

    targets = np.vstack([held.targets for _, held in splits])

    def judged(tried: Recipe) -> tuple[float, Recipe]:
        """The held-out loss at the sharpness that suits the recipe best."""
        logits = np.vstack(
            [logits_of(solve(kept, tried, _TRIAL_STEPS), held.views) for kept, held in splits]
        )
        logs = np.arange(-0.6, 1.25, 0.1)
        loss, sharpness = best_sharpness(logits, targets, problem.present, logs, settings)
        return loss, tried._replace(sharpness=sharpness)

    least, best = judged(recipe)
    for changes in rounds:
        for tried in [recipe._replace(**change) for change in changes]:  # type: ignore[arg-type]
            if tried != recipe and (found := judged(tried))[0] < least - settings.clear_gain:
                recipe, (least, best) = tried, found
    return best


def _whitening(view: Array, problem: Problem, recipe: Recipe) -> Callable[[Array], Array]:
    """A symmetric map, so it serves for the rows and for the weights alike."""
    if recipe.shrinkage is None:
        return lambda points: points
    members = problem.targets
    residuals = view - members @ (members.T @ view / np.maximum(members.sum(axis=0), 1)[:, None])
    sizes, axes = np.linalg.eigh(residuals.T @ residuals)
    scales = (np.maximum(sizes, 0) / max(sizes.mean(), 1e-12) + recipe.shrinkage) ** -0.5
    return lambda points: points @ (axes * scales) @ axes.T


def _mixing(problem: Problem, recipe: Recipe) -> Array:
    """From free parameters to classes. Its square is the prior's covariance between them."""
    alike = np.eye(len(problem.present), dtype=np.float32)
    if not (recipe.ordered and problem.ratings):
        return alike
    slope = np.array(problem.ratings) - np.mean(problem.ratings)
    return np.vstack([1.5 * slope / np.linalg.norm(slope), 0.3 * alike], dtype=np.float32)
