"""How a domain learns a client's own labels.

Its contribution is a linear head on the encoders' views alone, so it depends on no other domain.
Its classifier also sees the merge's sentiment, and starts from what the domains of the same labels
lend. For lending and for later additions, both keep the mean of each class, blurred by noise.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import LabelSet
from l2pg.encoders import EncoderSpec, topic_encoder
from l2pg.learning.kinds.logistic import Problem, Recipe, Views, choose, logits_of, solve
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Domain, Fit
from l2pg.learning.task import Task
from l2pg.models.classifier import read_encoded, softmax
from l2pg.models.cnn import BODY, CNN, HEAD
from l2pg.models.linear import FORM, SENTIMENT, TOPIC, VIEWS, centred
from l2pg.models.topics import embed, unit
from l2pg.parallel import single_threaded_blas

_HEAD = (*VIEWS, "bias")
MEANS = {view: f"{view}_means" for view in VIEWS}
# What cross-validation chooses among, as the emphasis on topic, form and sentiment.
_EMPHASES = [
    dict(zip(VIEWS, each, strict=True))
    for each in [(1, 0.3, 0.05), (1, 1, 0.3), (0.25, 1, 0.3), (0.35, 0.7, 1)]
]
_PENALTIES = (0.1, 0.025)
_TRUST = 0.7  # In the classes' names and in a loan, unless cross-validation turns them down.
_NAMES = 8  # Logits for each unit of cosine between a text and a class's name.
_STAND_INS = 1500  # Made-up rows that stand in for a domain's earlier ones.


@dataclass(frozen=True)
class OwnLabels:
    settings: Settings

    def learn(self, task: Task, encoder: EncoderSpec, network: Tensors, lent: Tensors) -> Fit:
        """`network` is the sentiment merge, and `lent` a head to start from. Both may be empty."""
        views, named = _views(task, network), _by_name(task, encoder)
        with single_threaded_blas():
            contribution = _learned(task, {name: views[name] for name in (TOPIC, FORM)}, [named])
            if not (network or lent):
                return Fit(task.counts, contribution, contribution)
            return Fit(
                task.counts, {**network, **_learned(task, views, [named, lent])}, contribution
            )

    def add(self, earlier: Fit, task: Task) -> Fit:
        """The classifier and the contribution each go on from their previous selves."""
        counts = np.add(earlier.counts, task.counts)
        with single_threaded_blas():
            classifier, contribution = [
                self._added(each, earlier.counts, task)
                for each in (earlier.classifier, earlier.contribution)
            ]
        return Fit(tuple(counts.tolist()), classifier, contribution, earlier.temperature)

    def _added(self, weights: Tensors, earlier: Sequence[int], task: Task) -> Tensors:
        """Points between the old classes' means keep their answers, as the old rows would."""
        views = _views(task, {k: weights[k] for k in (*BODY, *HEAD) if k in weights})
        counts, random = np.array(earlier), np.random.default_rng(self.settings.seed_for(earlier))
        known = np.flatnonzero(counts)
        shares = np.sqrt(counts[known]) / np.sqrt(counts[known]).sum()
        first, second = random.choice(known, (2, _STAND_INS), p=shares)
        near = np.minimum(random.uniform(0.5, 1.5, (_STAND_INS, 1)), 1).astype(np.float32)
        spreads = dict(zip(VIEWS, weights["spreads"], strict=True))
        made = {
            view: near * means[first]
            + (1 - near) * means[second]
            + spreads[view] * random.standard_normal((_STAND_INS, means.shape[1]), np.float32)
            for view in views
            for means in [weights[MEANS[view]]]
        }
        answers = softmax(logits_of(weights, made), counts > 0) * counts.sum() / _STAND_INS
        new = _problem(task, views, [head_of(weights)], counts + task.counts > 0)
        problem = replace(
            new,
            views={view: np.vstack([new.views[view], made[view]]) for view in views},
            targets=np.vstack([new.targets, answers], dtype=np.float32),
        )
        emphasis = dict(zip(VIEWS, weights["emphasis"].tolist(), strict=True))
        penalty, ordered = weights["recipe"].tolist()
        head = solve(problem, Recipe(emphasis, penalty, ordered=bool(ordered)))
        share = (np.array(task.counts) / np.maximum(counts + task.counts, 1))[:, None]
        means = {
            name: ((1 - share) * weights[name] + share * added).astype(np.float32)
            for name, added in _means(task, views, weights["spreads"]).items()
        }
        return {**weights, **head, **means}


def widened(domain: Domain, label_set: LabelSet) -> Domain:
    """The same domain with room for more classes, which it does not yet predict."""
    if domain.label_set == label_set:
        return domain

    def wider(tensors: Tensors) -> Tensors:
        by_class = {k: v for k, v in tensors.items() if k in (*_HEAD, *MEANS.values())}
        return {**tensors, **aligned(by_class, domain.label_set, label_set)}

    def fit(old: Fit) -> Fit:
        counts = dict(zip(domain.label_set, old.counts, strict=True))
        heads = wider(old.classifier), wider(old.contribution)
        return Fit(tuple(counts.get(name, 0) for name in label_set), *heads, old.temperature)

    fits = {encoder: fit(old) for encoder, old in domain.fits.items()}
    return replace(domain, label_set=label_set, fits=fits, distilled=None)


def mean_vectors(task: Task) -> Array:
    """The mean of each text's token vectors, at length one."""
    return unit(np.stack([text.sum(axis=0, dtype=np.float32) for text in task.features]))


def for_predicting(weights: Tensors) -> Tensors:
    """A classifier without what only additions need."""
    return {k: v for k, v in weights.items() if k in (*_HEAD, *BODY, *HEAD)}


def _by_name(task: Task, encoder: EncoderSpec) -> Tensors:
    """A head that favours the class whose name is nearest to the text. Numbers say nothing so."""
    if not all(any(map(str.isalpha, name)) for name in task.label_set) or task.label_set.ratings:
        return {}
    assert task.topics is not None
    names = embed([name.replace("_", " ") for name in task.label_set], topic_encoder(encoder))
    head = _NAMES * (names - names.mean(axis=0))
    return {TOPIC: head, "bias": -head @ task.topics.mean(axis=0)}


def _learned(task: Task, views: Views, starts: Sequence[Tensors]) -> dict[str, Array]:
    problem = _problem(task, views, starts, np.array(task.counts) > 0)
    rated = bool(problem.ratings)
    trusts = list(product(*((_TRUST, 0.0) if head else (0.0,) for head in starts)))
    rounds: list[list[dict[str, object]]] = [
        [{"trust": each} for each in trusts],
        [{"emphasis": each} for each in _EMPHASES],
        [{"ordered": False}] * rated,
        [{"penalty": _PENALTIES[1]}],
    ]
    first = Recipe(_EMPHASES[-rated], _PENALTIES[0], trusts[0], rated)
    recipe = choose(problem, first, rounds)
    spreads = np.array([_spread(views[v], task.labels) if v in views else 0 for v in VIEWS])
    kept = {
        "emphasis": [recipe.emphasis[view] for view in VIEWS],
        "recipe": [recipe.penalty, recipe.ordered],
        "spreads": spreads,
        **_means(task, views, spreads),
    }
    return solve(problem, recipe) | {k: np.array(v, np.float32) for k, v in kept.items()}


def _views(task: Task, network: Tensors) -> dict[str, Array]:
    assert task.topics is not None
    views = {TOPIC: task.topics, FORM: mean_vectors(task)}
    if network:
        cnn = CNN(network)
        views[SENTIMENT] = centred(cnn.scores(read_encoded(cnn, task.features)))
    return views


def _problem(task: Task, views: Views, starts: Sequence[Tensors], present: Array) -> Problem:
    targets = np.eye(len(present), dtype=np.float32)[task.labels]
    return Problem(views, targets, present, starts, task.label_set.ratings)


def _spread(view: Array, labels: Array) -> float:
    """How far one entry typically lies from its class's mean. Classes of one row show nothing."""
    classes = np.unique(labels)
    squares = sum(
        view[labels == each].var(axis=0).mean() * (labels == each).sum() for each in classes
    )
    return float(np.sqrt((squares + view.var(axis=0).mean()) / (len(labels) - len(classes) + 1)))


def _means(task: Task, views: Views, spreads: Array) -> dict[str, Array]:
    """The noise is as large as one row's part in a mean, so that a mean is never a row's vector.

    Only who holds all the rows could draw it again.
    """
    random = np.random.default_rng(int.from_bytes(hashlib.sha256(views[FORM].tobytes()).digest()))
    counts = np.array(task.counts)[:, None]
    members = np.eye(len(counts))[task.labels].T
    means = {}
    for view, spread in zip(VIEWS, spreads, strict=True):
        if view in views:
            noise = spread * random.standard_normal((len(counts), views[view].shape[1]))
            means[MEANS[view]] = (members @ views[view] + noise * (counts > 0)) / np.maximum(
                counts, 1
            )
    return means


def head_of(weights: Tensors) -> dict[str, Array]:
    return {name: weights[name] for name in _HEAD if name in weights}


def aligned(tensors: Tensors, names: LabelSet, label_set: LabelSet) -> dict[str, Array]:
    """From a row for each of `names` to one for each class of `label_set`. Others get zeros."""
    rows = [len(names) if row is None else row for row in names.places_of(label_set)]
    return {
        name: np.concatenate([array, np.zeros_like(array[:1])])[rows]
        for name, array in tensors.items()
    }
