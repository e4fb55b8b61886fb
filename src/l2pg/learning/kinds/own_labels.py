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
from l2pg.encoders import EncoderSpec, label_topics
from l2pg.learning.fits import Fit
from l2pg.learning.kinds.head import Head, blurred_means, spread
from l2pg.learning.kinds.kind import MAX_WINDOWS, Context, Encoding, Kind
from l2pg.learning.kinds.loans import loan, with_loan
from l2pg.learning.kinds.logistic import Problem, Recipe, Views, choose, logits_of, solve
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
        self, texts: Sequence[str], terms: Sequence[str] | None, spec: EncoderSpec, device: str
    ) -> Encoding:
        return Encoding(*encode_with_topics(texts, spec, device, MAX_WINDOWS))

    def model(self, weights: Tensors, encoder: EncoderSpec) -> Model:
        return LinearHead(weights)

    def refreshes_from(self, other: Kind) -> bool:
        """Only rows could teach a head what a new average of sentiment means."""
        return other == self

    def fit(self, task: Task, context: Context) -> Fit:
        settings, network = context.settings, _borrowed_network(context)
        lent, views = loan(context, task.label_set).head, _views(task, network)
        named = _by_name(task, context.encoder, settings)
        with single_threaded_blas():
            own = _learned(task, {name: views[name] for name in (TOPIC, FORM)}, [named], settings)
            contribution = classifier = own.dump()
            if network or lent:
                head = _learned(task, views, [named, lent], settings)
                classifier = replace(head, network=network).dump()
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
    lenders = [lender for lender in context.lenders if not lender.alike]
    return past(
        context._replace(lenders=lenders, settings=context.settings.for_bare_past()), (0, 0, 0)
    )


def _with_sentiment(head: Head, network: Tensors, label_set: LabelSet, settings: Settings) -> Head:
    """Without rows, the sentiment view gets the weights that the classes' order implies.

    They are the linear discriminant's, if the log odds of positive rise evenly along the scale.
    """
    places = np.array(label_set.ratings or [label_set.order.index(name) for name in label_set])
    places = np.interp(places, (places.min(), places.max()), (-1, 1))
    rising = np.sign(places[label_set.index(label_set.happy[0])])
    odds = np.diff(np.eye(3)[[0, labels.SENTIMENT.index(labels.POSITIVE)]], axis=0)[0]
    centres, variance = settings.rating_reach * rising * places, settings.rating_spread**2
    weights = {
        **head.weights,
        SENTIMENT: np.outer(centres / variance, odds).astype(np.float32),
        "bias": (head.weights["bias"] - centres**2 / (2 * variance)).astype(np.float32),
    }
    means = {**head.means, SENTIMENT: np.outer(centres / 2, odds)}
    spreads = {**head.spreads, SENTIMENT: settings.rating_spread / 2}
    return Head(weights, head.recipe, means, spreads, network)


def _by_name(task: Task, encoder: EncoderSpec, settings: Settings) -> Tensors:
    """A head that favours the class whose name is nearest to the text. Numbers say nothing so."""
    if task.label_set.ratings or not all(any(map(str.isalpha, name)) for name in task.label_set):
        return {}
    assert task.topics is not None
    names = embed([name.replace("_", " ") for name in task.label_set], label_topics(encoder))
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
