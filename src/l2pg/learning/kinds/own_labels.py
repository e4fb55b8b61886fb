"""The kind whose classes are the client's own, and whose model is a linear head.

Its contribution depends on no other domain. Its classifier also starts from what the domains of
the same labels lend. Both see a text's sentiment: by the bundled encoder's own CNN, or on another
encoder, and in the classifier alone, by the average of the sentiment domains.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data import labels
from l2pg.data.labels import LabelSet
from l2pg.data.rows import Labelled
from l2pg.encoders import EncoderSpec, bundled_cnn, label_topics
from l2pg.learning.fits import Fit
from l2pg.learning.kinds.head import Head, blurred_means, spread
from l2pg.learning.kinds.kind import MAX_WINDOWS, Context, Encoding, Kind
from l2pg.learning.kinds.loans import loan, with_loan
from l2pg.learning.kinds.logistic import (
    Problem,
    Recipe,
    Views,
    choose,
    logits_of,
    solve,
    weighted_sum,
)
from l2pg.learning.kinds.sentiment import past
from l2pg.learning.kinds.tones import decide_tones
from l2pg.learning.settings import Settings
from l2pg.learning.task import Task
from l2pg.models.classifier import Model, read_encoded, softmax
from l2pg.models.cnn import CNN
from l2pg.models.linear import FORM, SENTIMENT, TOPIC, VIEWS, LinearHead, centred
from l2pg.models.topics import embed, encode_with_topics
from l2pg.parallel import single_threaded_blas


class OwnLabels(Kind):
    name = "labels"
    gives = "own labels"
    notes = (gives,)
    terms = "refused"
    own_classes = True

    def label_set(
        self, rows: Labelled, earlier: LabelSet | None, tones: str | None, settings: Settings
    ) -> tuple[LabelSet, list[str]]:
        return decide_tones(rows, earlier, tones, settings)

    def encode(
        self,
        texts: Sequence[str],
        terms: Sequence[str] | None,
        spec: EncoderSpec,
        device: str,
        label_set: LabelSet = labels.SENTIMENT,
    ) -> Encoding:
        space = label_topics(spec, bool(label_set.ratings))
        return Encoding(*encode_with_topics(texts, spec, space, device, MAX_WINDOWS))

    def model(self, weights: Tensors, encoder: EncoderSpec) -> Model:
        return LinearHead(weights)

    def borrows_from(self, other: Kind, encoder: EncoderSpec) -> bool:
        return other == self or (other.general and not encoder.bundled)

    def refreshes_from(self, other: Kind) -> bool:
        """Only rows could teach a head what a new average of sentiment means."""
        return other == self

    def fit(self, task: Task, context: Context) -> Fit:
        settings, public = context.settings, bundled_cnn() if context.encoder.bundled else {}
        borrowed, lent = _borrowed_network(context), loan(context, task.label_set).head
        views, named = _views(task, public or borrowed), _by_name(task, context.encoder, settings)
        if stars := public and _by_stars(task.label_set, settings):
            settings = replace(settings, penalties=settings.star_penalties)
        start = weighted_sum([named, stars], [1, 1])
        with single_threaded_blas():
            unlent = {name: view for name, view in views.items() if public or name != SENTIMENT}
            own = replace(_learned(task, unlent, [start], settings), network=public)
            contribution = classifier = own.dump()
            if borrowed or lent:
                head = _learned(task, views, [start, lent], settings)
                classifier = replace(head, network=public or borrowed).dump()
        return Fit(task.counts, classifier, contribution)

    def add(self, earlier: Fit, task: Task, settings: Settings) -> Fit:
        with single_threaded_blas():
            classifier, contribution = [
                _added(Head.load(each), earlier.counts, task, settings).dump()
                for each in (earlier.classifier, earlier.contribution)
            ]
        counts = tuple(np.add(earlier.counts, task.counts).tolist())
        return Fit(counts, classifier, contribution, earlier.temperature)

    def widen(self, fit: Fit, earlier: LabelSet, label_set: LabelSet) -> Fit:
        counts = dict(zip(earlier, fit.counts, strict=True))
        classifier, contribution = (
            Head.load(each).widened(earlier, label_set).dump()
            for each in (fit.classifier, fit.contribution)
        )
        wider = tuple(counts.get(name, 0) for name in label_set)
        return Fit(wider, classifier, contribution, fit.temperature)

    def rebuild(self, fit: Fit, label_set: LabelSet, context: Context) -> Tensors:
        head = with_loan(own := Head.load(fit.contribution), fit, label_set, context)
        if label_set.unhappy and label_set.happy and (network := _borrowed_network(context)):
            head = _with_sentiment(head, network, label_set, context.settings)
        return fit.contribution if head is own else head.dump()

    def refresh(self, fit: Fit, label_set: LabelSet, then: Context, now: Context) -> Tensors:
        known = {lender.name for lender in then.lenders}
        new = [lender for lender in now.lenders if lender.name not in known]
        head = Head.load(fit.classifier)
        return with_loan(head, fit, label_set, now._replace(lenders=new)).dump()

    def export(self, classifier: Tensors) -> Tensors:
        return Head.load(classifier).for_predicting()


def _borrowed_network(context: Context) -> Tensors:
    """The average of the sentiment domains. No training covers it, so it is masked more."""
    if context.encoder.bundled:
        return {}
    lenders = [lender for lender in context.lenders if not lender.alike]
    return past(
        context._replace(lenders=lenders, settings=context.settings.for_bare_past()), (0, 0, 0)
    )


def _with_sentiment(head: Head, network: Tensors, label_set: LabelSet, settings: Settings) -> Head:
    """Without rows, the sentiment view gets the weights that the classes' order implies.

    They are the linear discriminant's, if the log odds of positive rise evenly along the scale.
    """
    odds, variance = np.array([-1, 0, 1]), settings.rating_spread**2  # Positive against negative.
    centres = settings.rating_reach * _places(label_set)
    weights = {
        **head.weights,
        SENTIMENT: np.outer(centres / variance, odds).astype(np.float32),
        "bias": (head.weights["bias"] - centres**2 / (2 * variance)).astype(np.float32),
    }
    means = {**head.means, SENTIMENT: np.outer(centres / 2, odds)}
    spreads = {**head.spreads, SENTIMENT: settings.rating_spread / 2}
    return Head(weights, head.recipe, means, spreads, network)


def _by_stars(label_set: LabelSet, settings: Settings) -> Tensors:
    """A head that gives each point of a scale the bundled CNN's logit for as many stars."""
    if not (label_set.unhappy and label_set.happy):
        return {}
    stars = np.maximum(1 - np.abs(2 * _places(label_set)[:, None] - np.arange(-2, 3)), 0)
    head = settings.star_logits * np.pad(stars, [(0, 0), (len(labels.SENTIMENT), 0)])
    return {SENTIMENT: head.astype(np.float32), "bias": np.zeros(len(label_set), np.float32)}


def _places(label_set: LabelSet) -> Array:
    """Of each class, from -1 at the unhappy end of its scale to 1 at the happy one."""
    if not label_set.ratings:
        return np.linspace(-1, 1, len(label_set))[list(map(label_set.order.index, label_set))]
    places = np.subtract(label_set.ratings, label_set.middle)
    rising: Array = places / np.abs(places).max()
    return rising if label_set.order == label_set.names else -rising


def _by_name(task: Task, encoder: EncoderSpec, settings: Settings) -> Tensors:
    """A head that favours the class whose name is nearest to the text. Numbers say nothing so."""
    if task.label_set.ratings or not all(any(map(str.isalpha, name)) for name in task.label_set):
        return {}
    assert task.topics is not None
    names = embed(
        [name.replace("_", " ") for name in task.label_set], label_topics(encoder, rated=False)
    )
    head = settings.name_logits * (names - names.mean(axis=0))
    return {TOPIC: head, "bias": -head @ task.topics.mean(axis=0)}


def _learned(task: Task, views: Views, starts: Sequence[Tensors], settings: Settings) -> Head:
    problem = _problem(task, views, starts, np.array(task.counts) > 0)
    rated = bool(problem.ratings)
    trusts = list(product(*((settings.trust, 0.0) if head else (0.0,) for head in starts)))
    emphases = [dict(zip(VIEWS, each, strict=True)) for each in settings.emphases]
    rounds: list[list[dict[str, object]]] = [
        [{"trust": each} for each in trusts],
        [{"emphasis": each} for each in emphases],
        [{"ordered": False}] * rated,
        [{"shrinkage": settings.shrinkage}] * (not rated),
        [{"penalty": settings.penalties[1]}],
    ]
    first = Recipe(emphases[-rated], settings.penalties[0], trusts[0], rated)
    recipe = choose(problem, first, rounds, settings)
    spreads = {name: spread(view, task.labels) for name, view in views.items()}
    means = blurred_means(views, task.labels, task.counts, spreads)
    return Head(solve(problem, recipe), recipe, means, spreads)


def _added(head: Head, earlier: Sequence[int], task: Task, settings: Settings) -> Head:
    """Points between the old classes' means keep their answers, as the old rows would."""
    views, many = _views(task, head.network), settings.stand_ins
    counts, random = np.array(earlier), np.random.default_rng(settings.seed_for(earlier))
    known = np.flatnonzero(counts)
    shares = np.sqrt(counts[known]) / np.sqrt(counts[known]).sum()
    first, second = random.choice(known, (2, many), p=shares)
    near = np.minimum(random.uniform(0.5, 1.5, (many, 1)), 1).astype(np.float32)
    made = {
        view: near * means[first]
        + (1 - near) * means[second]
        + head.spreads[view] * random.standard_normal((many, means.shape[1]), np.float32)
        for view, means in head.means.items()
    }
    answers = softmax(logits_of(head.weights, made), counts > 0) * counts.sum() / many
    new = _problem(task, views, [head.weights], counts + task.counts > 0)
    problem = replace(
        new,
        views={view: np.vstack([new.views[view], made[view]]) for view in views},
        targets=np.vstack([new.targets, answers], dtype=np.float32),
    )
    share = (np.array(task.counts) / np.maximum(counts + task.counts, 1))[:, None]
    means = {
        view: (1 - share) * head.means[view] + share * added
        for view, added in blurred_means(views, task.labels, task.counts, head.spreads).items()
    }
    return replace(head, weights=solve(problem, head.recipe), means=means)


def _views(task: Task, network: Tensors) -> dict[str, Array]:
    assert task.topics is not None
    views = {TOPIC: task.topics, FORM: task.mean_vectors()}
    if network:
        cnn = CNN(network)
        views[SENTIMENT] = centred(cnn.scores(read_encoded(cnn, task.features)))
    return views


def _problem(task: Task, views: Views, starts: Sequence[Tensors], present: Array) -> Problem:
    targets = np.eye(len(present), dtype=np.float32)[task.labels]
    return Problem(views, targets, present, starts, task.label_set.ratings)
