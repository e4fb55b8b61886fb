"""All that outlives the rows: a whole store at one moment, in memory. All of it is immutable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from l2pg.arrays import Tensors
from l2pg.data.labels import SENTIMENT, Kind, LabelSet
from l2pg.encoders import BAG_OF_WORDS, EncoderSpec
from l2pg.learning.task import Task
from l2pg.models.cascade import DISTILLED, Cascade, Effort, Stage, Terms
from l2pg.models.classifier import Classifier, Model
from l2pg.models.cnn import CNN, EmbeddingCNN, WordCNN
from l2pg.models.linear import LinearHead
from l2pg.models.vocabulary import NaiveBayes

DEFAULT_METHOD = "l2pg-merge"
STARTER = "starter"


@dataclass(frozen=True)
class Fit:
    """What a domain has learned on one encoder, from so many rows of each class.

    The `classifier` predicts. The `contribution` is what the method keeps for later domains.
    """

    counts: tuple[int, ...]
    classifier: Tensors
    contribution: Tensors = field(default_factory=dict)
    temperature: float = 1.0

    @property
    def rows(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Distilled:
    """A first stage that imitates the domain's other stages. `sure` is as in a `Stage`."""

    weights: Tensors
    temperature: float
    sure: Mapping[Effort, float]


@dataclass(frozen=True)
class Domain:
    """One client or product. `fits` go by the encoder's name.

    `borrowed_from` names every domain that has had any bearing on its classifiers. A `public`
    domain was learned from the bundled texts, and so has nobody's rows to hide. `history` has
    the versions that can be restored, oldest first.
    """

    fits: Mapping[str, Fit] = field(default_factory=dict)
    label_set: LabelSet = SENTIMENT
    private: bool = False
    public: bool = False
    rebuilt: bool = False
    borrowed_from: tuple[str, ...] = ()
    label_mapping: Mapping[str, str] | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    distilled: Distilled | None = None
    learned: date | None = None
    changed: date | None = None
    history: "tuple[Domain, ...]" = ()
    kind: Kind = "sentiment"

    def lends_to(self, kind: Kind, label_set: LabelSet) -> bool:
        """Sentiment helps every kind of domain. The other kinds lend only to their like."""
        alike = self.kind == kind and self.label_set.same_as(label_set)
        return not self.private and (self.kind == "sentiment" or alike)

    @property
    def counts(self) -> tuple[int, ...]:
        """Labels per class. An English-only encoder may have seen fewer."""
        return tuple(np.max([fit.counts for fit in self.fits.values()], axis=0).tolist())


@dataclass(frozen=True)
class Track:
    """One of a store's encoders, and what its domains have in common.

    New domains start from `base`. `general` answers when no domain is named. Where a method's
    domains use one network, that is `shared`, and a classifier holds only what is its own.
    A row goes on to a later encoder if this one is less than `sure`, and comes to a `fallback`
    only if no other can read it.
    """

    encoder: EncoderSpec
    base: Tensors = field(default_factory=dict)
    shared: Tensors = field(default_factory=dict)
    general: Fit | None = None
    sure: float = 0.0
    fallback: bool = False

    def classifier(self, fit: Fit, label_set: LabelSet, kind: Kind = "sentiment") -> Classifier:
        weights = {**self.shared, **fit.classifier}
        model: Model
        if kind == "labels":
            model = LinearHead(weights)
        elif self.encoder.frozen:
            model = CNN(weights)
        else:
            model = NaiveBayes(weights) if self.encoder == BAG_OF_WORDS else WordCNN(weights)
        return Classifier(model, label_set, label_set.with_rows(fit.counts), fit.temperature)


@dataclass(frozen=True)
class Snapshot:
    """`tracks` are in the order that a row passes them, and `domains` in the order learned."""

    method: str
    tracks: Mapping[str, Track]
    domains: Mapping[str, Domain] = field(default_factory=dict)
    predict_only: bool = False

    @classmethod
    def empty(cls, method: str, encoder: EncoderSpec) -> "Snapshot":
        return cls(method, {encoder.name: Track(encoder)})

    @property
    def encoders(self) -> list[EncoderSpec]:
        return [track.encoder for track in self.tracks.values()]

    @property
    def general(self) -> Domain | None:
        """What answers when no domain is named. In an export, that is its one domain."""
        if self.predict_only:
            return next(iter(self.domains.values()))
        fits = {name: track.general for name, track in self.tracks.items() if track.general}
        return Domain(fits) if fits else None

    def cascade(self, domain: Domain) -> Cascade:
        stages = [
            Stage(
                name,
                track.encoder,
                track.classifier(domain.fits[name], domain.label_set, domain.kind),
                {"normal": track.sure},
                track.fallback,
            )
            for name, track in self.tracks.items()
            if name in domain.fits
        ]
        if distilled := domain.distilled:
            first = stages[0]
            model = EmbeddingCNN(dict(distilled.weights), first.encoder)
            classifier = replace(first.classifier, model=model, temperature=distilled.temperature)
            stages.insert(
                0, replace(first, name=DISTILLED, classifier=classifier, sure=distilled.sure)
            )
        terms: dict[Kind, Terms] = {
            "sentiment": "optional",
            "labels": "refused",
            "aspects": "required",
        }
        return Cascade(tuple(stages), terms[domain.kind])

    def lenders(
        self, borrower: str | None = None, kind: Kind = "sentiment", label_set: LabelSet = SENTIMENT
    ) -> dict[str, Domain]:
        """The domains that `borrower` may use, in name order so that sums repeat exactly."""
        return {
            name: domain
            for name, domain in sorted(self.domains.items())
            if name != borrower and domain.lends_to(kind, label_set)
        }

    def borrowers(self, lender: str) -> list[str]:
        return sorted(name for name, other in self.domains.items() if lender in other.borrowed_from)

    def with_domain(self, name: str, domain: Domain) -> "Snapshot":
        return replace(self, domains={**self.domains, name: domain})

    def with_track(self, track: Track) -> "Snapshot":
        return replace(self, tracks={**self.tracks, track.encoder.name: track})

    def with_fit(
        self, task: Task, encoder: str, fit: Fit, borrowed_from: Iterable[str] = ()
    ) -> "Snapshot":
        """Record what `task` taught. If its domain exists, its lenders accumulate."""
        new = Domain({}, task.label_set, task.private, task.public, kind=task.kind)
        domain = self.domains.get(task.name, new)
        lenders = tuple(sorted({*domain.borrowed_from, *borrowed_from} - {task.name}))
        fits = {**domain.fits, encoder: fit}
        return self.with_domain(task.name, replace(domain, fits=fits, borrowed_from=lenders))

    def without(self, name: str) -> "Snapshot":
        return replace(self, domains={k: v for k, v in self.domains.items() if k != name})
