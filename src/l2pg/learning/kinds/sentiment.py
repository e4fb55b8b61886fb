"""The two kinds whose classes are negative, neutral and positive, and whose model is the CNN."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from l2pg.arrays import Tensors
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.data.rows import Labelled
from l2pg.encoders import BAG_OF_WORDS, EncoderSpec, load_encoder
from l2pg.encoders.batching import encode_texts
from l2pg.errors import InputError, option
from l2pg.learning.cnn import steps
from l2pg.learning.cnn.average import average, masked, moved_base
from l2pg.learning.fits import Fit
from l2pg.learning.kinds.kind import MAX_WINDOWS, Context, Encoding, Kind
from l2pg.learning.settings import Settings, at
from l2pg.learning.task import Task
from l2pg.models.cascade import Terms
from l2pg.models.classifier import Model
from l2pg.models.cnn import CNN, WordCNN
from l2pg.models.focus import encode_focused
from l2pg.models.vocabulary import NaiveBayes
from l2pg.parallel import map_threads


class Sentiment(Kind):
    """The sentiment of a whole text. It learns by L2PG's step, from the lenders' average."""

    name = "sentiment"
    gives = "whole texts' sentiment"
    terms: ClassVar[Terms] = "optional"
    general = True

    def label_set(
        self, rows: Labelled, earlier: LabelSet | None, tones: str | None, settings: Settings
    ) -> tuple[LabelSet, list[str]]:
        if tones is not None:
            raise InputError(
                f"{option('tones')} is for {option('own_labels', True)}. To say what sentiment "
                f"labels mean, give {option('label_map')}."
            )
        return SENTIMENT, []

    def encode(
        self,
        texts: Sequence[str],
        terms: Sequence[str] | None,
        spec: EncoderSpec,
        device: str,
        label_set: LabelSet = SENTIMENT,
    ) -> Encoding:
        return Encoding(encode_texts(load_encoder(spec, device), texts, MAX_WINDOWS))

    def model(self, weights: Tensors, encoder: EncoderSpec) -> Model:
        if encoder.frozen:
            return CNN(weights)
        return NaiveBayes(weights) if encoder == BAG_OF_WORDS else WordCNN(weights)

    def fit(self, task: Task, context: Context) -> Fit:
        start, settings = past(context, task.counts), context.settings
        alone = partial(steps.contribution, context.base)
        if context.encoder.bundled:
            base = steps.reordered(context.base, task, settings)
            alone, start = partial(steps.transfer, base or context.base), {} if base else start
        jobs = [alone, *[partial(steps.transfer, start)] * bool(start)]
        own, *borrowed = map_threads(lambda job: job(task, settings), jobs)
        return Fit(task.counts, borrowed[0] if borrowed else own, own, settings.temperature)

    def add(self, earlier: Fit, task: Task, settings: Settings) -> Fit:
        classifier, contribution = map_threads(
            lambda start: start and steps.addition(start, earlier.counts, task, settings),
            [earlier.classifier, earlier.contribution],
        )
        counts = tuple(np.add(earlier.counts, task.counts).tolist())
        return Fit(counts, classifier, contribution, earlier.temperature)

    def rebuild(self, fit: Fit, label_set: LabelSet, context: Context) -> Tensors:
        """Between the past and the contribution, which counts for more as its rows grow."""
        start = past(context, fit.counts)
        if not (start and fit.contribution):
            return start or fit.contribution or (context.base if context.encoder.bundled else {})
        if context.encoder.bundled:
            share = at(fit.rows, context.settings.lent_share)
            return _moved(fit.contribution, context.base, start, share)
        return steps.towards(start, fit.contribution, at(fit.rows, context.settings.own_share))

    def refresh(self, fit: Fit, label_set: LabelSet, then: Context, now: Context) -> Tensors:
        """The classifier moves as far as the new lenders have moved its past."""
        if not fit.rows:
            return past(now, fit.counts) or fit.classifier
        if not fit.contribution or not (after := past(now, fit.counts)):
            return fit.classifier  # It only stands in for other languages, or nobody can lend.
        before = past(then, fit.counts) or (then.base if then.encoder.bundled else fit.classifier)
        return _moved(fit.classifier, before, after, at(fit.rows, now.settings.refresh_share))


class Aspects(Sentiment):
    """The sentiment towards a term in each text. The vectors are turned towards that term."""

    name = "aspects"
    gives = "sentiment towards an aspect in each row"
    notes = ("aspects",)
    terms = "required"
    general = False

    def encode(
        self,
        texts: Sequence[str],
        terms: Sequence[str] | None,
        spec: EncoderSpec,
        device: str,
        label_set: LabelSet = SENTIMENT,
    ) -> Encoding:
        if not terms:
            return super().encode(texts, terms, spec, device)
        longest = MAX_WINDOWS * spec.window
        focused = encode_focused(spec, device, texts, terms)
        return Encoding([each if each is None else each[:longest] for each in focused])

    def fit(self, task: Task, context: Context) -> Fit:
        settings = context.settings
        longer = replace(settings, steps=settings.steps * settings.aspect_steps)
        return super().fit(task, context._replace(settings=longer))


def past(context: Context, counts: Sequence[int]) -> Tensors:
    """The masked average of what is lent to a domain of these classes. It may be empty."""
    wanted = np.isin(SENTIMENT.names, SENTIMENT.with_rows(counts))
    lenders = masked(context.lenders, wanted, context.settings)
    if context.encoder.bundled:
        return moved_base(context.base, lenders, wanted, context.settings)
    return average(lenders, wanted, context.settings)


def _moved(network: Tensors, start: Tensors, end: Tensors, share: float) -> Tensors:
    return {name: network[name] + share * (end[name] - start[name]) for name in end}


def general_fit(context: Context) -> Fit | None:
    """What answers when no domain is named. It never leaves the store, so it is not masked."""
    _, base, lenders, settings = context
    counts = np.sum([(0, 0, 0), *(lender.counts for lender in lenders)], axis=0)
    if context.encoder.bundled:  # It knows every class, whichever the lenders have.
        moved = moved_base(base, lenders, np.ones(3, bool), settings)
        return Fit((0, 0, 0), moved or base, temperature=settings.temperature)
    if not lenders:
        return None
    merged = average(lenders, counts > 0, settings)
    return Fit(tuple(counts.tolist()), merged, temperature=settings.temperature)
