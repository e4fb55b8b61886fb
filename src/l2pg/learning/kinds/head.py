"""A linear head of own labels, with what later additions and loans need in place of its rows."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import LabelSet
from l2pg.learning.kinds.logistic import Recipe, Views
from l2pg.models.cnn import BODY, HEAD
from l2pg.models.linear import FORM, VIEWS


@dataclass(frozen=True, eq=False)
class Head:
    """`weights` has a matrix for each view and a `bias`. `network` gives the sentiment view.

    `means` has each class's mean in each view, blurred by noise, and `spreads` how far an entry
    lies from it. The `recipe` is the one that cross-validation chose.
    """

    weights: Tensors
    recipe: Recipe
    means: Views
    spreads: Mapping[str, float]
    network: Tensors = field(default_factory=dict)

    @classmethod
    def load(cls, tensors: Tensors) -> "Head":
        penalty, ordered = tensors["recipe"].tolist()
        emphasis = dict(zip(VIEWS, tensors["emphasis"].tolist(), strict=True))
        return cls(
            {name: tensors[name] for name in (*VIEWS, "bias") if name in tensors},
            Recipe(emphasis, penalty, ordered=bool(ordered)),
            {view: tensors[name] for view in VIEWS if (name := f"{view}_means") in tensors},
            dict(zip(VIEWS, tensors["spreads"].tolist(), strict=True)),
            {name: tensors[name] for name in (*BODY, *HEAD) if name in tensors},
        )

    def dump(self) -> Tensors:
        """As one file of the store holds it."""
        learning = {
            "emphasis": [self.recipe.emphasis[view] for view in VIEWS],
            "recipe": [self.recipe.penalty, self.recipe.ordered],
            "spreads": [self.spreads.get(view, 0) for view in VIEWS],
            **{f"{view}_means": means for view, means in self.means.items()},
        }
        return self.for_predicting() | {k: np.array(v, np.float32) for k, v in learning.items()}

    def for_predicting(self) -> dict[str, Array]:
        """What a `LinearHead` reads."""
        return {**self.network, **self.weights}

    def widened(self, earlier: LabelSet, label_set: LabelSet) -> "Head":
        weights, means = (aligned(each, earlier, label_set) for each in (self.weights, self.means))
        return replace(self, weights=weights, means=means)


def aligned(tensors: Tensors, names: LabelSet, label_set: LabelSet) -> dict[str, Array]:
    """From a row for each of `names` to one for each class of `label_set`. Others get zeros."""
    rows = [len(names) if row is None else row for row in names.places_of(label_set)]
    return {
        name: np.concatenate([array, np.zeros_like(array[:1])])[rows]
        for name, array in tensors.items()
    }


def spread(view: Array, labels: Array) -> float:
    """How far one entry typically lies from its class's mean. Classes of one row show nothing."""
    classes = np.unique(labels)
    squares = sum(
        view[labels == each].var(axis=0).mean() * (labels == each).sum() for each in classes
    )
    return float(np.sqrt((squares + view.var(axis=0).mean()) / (len(labels) - len(classes) + 1)))


def blurred_means(
    views: Views, labels: Array, counts: Sequence[int], spreads: Mapping[str, float]
) -> dict[str, Array]:
    """The noise is as large as one row's part in a mean, so that a mean is never a row's vector.

    Only who holds all the rows could draw it again.
    """
    random = np.random.default_rng(int.from_bytes(hashlib.sha256(views[FORM].tobytes()).digest()))
    rows, members, means = np.array(counts)[:, None], np.eye(len(counts))[labels].T, {}
    for name, view in views.items():
        noise = spreads[name] * random.standard_normal((len(rows), view.shape[1]))
        means[name] = (members @ view + noise * (rows > 0)) / np.maximum(rows, 1)
    return means
