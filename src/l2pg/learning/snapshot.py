"""All that outlives the rows: a whole store at one moment, in memory. All of it is immutable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.learning.fits import Distilled, Fit, Track
from l2pg.learning.kinds import Kind, Sentiment
from l2pg.models.cascade import DISTILLED, Cascade, Stage
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import EmbeddingCNN
from l2pg.models.predictor import Predictor
from l2pg.models.themes import Themes

DEFAULT_METHOD = "l2pg-merge"
STARTER = "starter"


@dataclass(frozen=True)
class Domain:
    """One client or product. `fits` go by the encoder's name.

    `borrowed_from` names every domain that could have had any bearing on its classifiers. A
    `public` domain comes with the package, and so has nobody's rows to hide. A `retired` one is
    from before its store took the bundled encoder. `lessons` identify the sets of rows that it has
    learned, and `history` has the versions that can be restored, each oldest first. What it
    learned before format 3 counts as one lesson, whose identity is empty.
    """

    fits: Mapping[str, Fit] = field(default_factory=dict)
    label_set: LabelSet = SENTIMENT
    kind: Kind = field(default_factory=Sentiment)
    private: bool = False
    public: bool = False
    rebuilt: bool = False
    retired: bool = False
    borrowed_from: tuple[str, ...] = ()
    label_mapping: Mapping[str, str] | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    distilled: Distilled | None = None
    learned: date | None = None
    changed: date | None = None
    lessons: tuple[str, ...] = ()
    themes: Themes | None = None
    history: "tuple[Domain, ...]" = ()

    @property
    def counts(self) -> tuple[int, ...]:
        """Labels per class. An English-only encoder may have seen fewer."""
        seen = [(0,) * len(self.label_set), *(fit.counts for fit in self.fits.values())]
        return tuple(np.max(seen, axis=0).tolist())

    @property
    def all_lenders(self) -> tuple[str, ...]:
        """Of its classifiers and of its themes."""
        return tuple(
            sorted({*self.borrowed_from, *(self.themes.borrowed_from if self.themes else ())})
        )

    @property
    def stands_alone(self) -> bool:
        """Whether its own contributions are its classifiers, so that no loan shows in them."""
        return all(fit.classifier is fit.contribution for fit in self.fits.values())

    @property
    def unlabelled(self) -> bool:
        """Whether it has yet to learn a label, and so answers with what it borrows."""
        return not (self.public or any(self.counts))


@dataclass(frozen=True)
class Snapshot:
    """`tracks` are in the order added, and `domains` in the order learned."""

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

    def encoders_for(self, name: str) -> list[EncoderSpec]:
        """Those that must read a domain's rows. An addition goes only to the stages that it has."""
        if (domain := self.domains.get(name)) and not domain.unlabelled:
            return [track.encoder for key, track in self.tracks.items() if key in domain.fits]
        return [track.encoder for track in self.tracks.values() if not track.retired]

    @property
    def general(self) -> Domain | None:
        """What answers when no domain is named. In an export, that is its one domain."""
        if self.predict_only:
            return next(iter(self.domains.values()))
        fits = {name: track.general for name, track in self.tracks.items() if track.general}
        return Domain(fits) if fits else None

    def stages(self, domain: Domain) -> list[str]:
        """The domain's encoders, in the order that a row passes them."""
        names = [name for name in self.tracks if name in domain.fits]
        return sorted(names, key=lambda name: not self.tracks[name].encoder.bundled)

    def cascade(self, domain: Domain) -> Cascade:
        if not domain.fits:
            raise InputError("This domain has no labels yet, and the store has none to lend it.")
        stages = [self._stage(name, domain) for name in self.stages(domain)]
        if distilled := domain.distilled:
            first = stages[0]
            model = EmbeddingCNN(dict(distilled.weights), first.encoder)
            classifier = replace(first.classifier, model=model, temperature=distilled.temperature)
            stages.insert(
                0, replace(first, name=DISTILLED, classifier=classifier, sure=distilled.sure)
            )
        reads_all = not all(encoder.english_only for encoder in self.encoders)
        return Cascade(tuple(stages), domain.kind.terms, predates_multilingual=reads_all)

    def predictor(self, domain: Domain, device: str = "cpu") -> Predictor:
        kept = domain.themes.for_predicting() if domain.themes and domain.themes.names else None
        return Predictor(self.cascade(domain), device, themes=kept)

    def lenders(self, borrower: str | None = None) -> dict[str, Domain]:
        """The domains that `borrower` may use, in name order so that sums repeat exactly.

        With no borrower, they are those of what answers when no domain is named.
        """
        domain = Domain() if borrower is None else self.domains[borrower]
        encoders = [self.tracks[name].encoder for name in domain.fits] or self.encoders_for("")
        return {
            name: other
            for name, other in sorted(self.domains.items())
            if name != borrower
            and not (other.private or other.unlabelled)
            and (other.public or other.retired == domain.retired)
            and any(domain.kind.borrows_from(other.kind, encoder) for encoder in encoders)
        }

    def borrowers(self, lender: str) -> list[str]:
        return sorted(name for name, other in self.domains.items() if lender in other.borrowed_from)

    def with_domain(self, name: str, domain: Domain) -> "Snapshot":
        return replace(self, domains={**self.domains, name: domain})

    def with_track(self, track: Track) -> "Snapshot":
        return replace(self, tracks={**self.tracks, track.encoder.name: track})

    def with_fit(
        self, name: str, encoder: str, fit: Fit, borrowed_from: Iterable[str] = ()
    ) -> "Snapshot":
        """A domain's lenders accumulate."""
        domain = self.domains[name]
        lenders = tuple(sorted({*domain.borrowed_from, *borrowed_from}))
        fits = {**domain.fits, encoder: fit}
        return self.with_domain(name, replace(domain, fits=fits, borrowed_from=lenders))

    def without(self, name: str) -> "Snapshot":
        return replace(self, domains={k: v for k, v in self.domains.items() if k != name})

    def _stage(self, name: str, domain: Domain) -> Stage:
        track, fit, label_set = self.tracks[name], domain.fits[name], domain.label_set
        model = domain.kind.model({**track.shared, **fit.classifier}, track.encoder)
        classifier = Classifier(model, label_set, label_set.with_rows(fit.counts), fit.temperature)
        return Stage(name, track.encoder, classifier, {"normal": track.sure}, track.fallback)
