"""`l2pg-merge`: L2PG's learning step, with the average of the other domains as its past.

A domain keeps a contribution, learned from its own rows and nothing else, and a classifier.
Nothing about a contribution depends on another domain, so one can be taken out. The kinds do the
learning. This gives each its lenders, and keeps the order of the steps.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from l2pg.encoders import PRESETS, EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning.cnn.average import Lender
from l2pg.learning.cnn.steps import bundled_base, random_base
from l2pg.learning.fits import Fit
from l2pg.learning.kinds import Context
from l2pg.learning.kinds.sentiment import general_fit
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot


@dataclass(frozen=True)
class Merge:
    settings: Settings = field(default_factory=Settings)

    separable = True
    concurrent = True

    def encoders(self, chosen: EncoderSpec | None) -> list[EncoderSpec]:
        """The accurate encoder is slow, so it gets only the rows that the default is unsure of."""
        default = PRESETS["default"]
        if chosen and not chosen.frozen:
            raise InputError(
                f"{DEFAULT_METHOD} needs a frozen encoder. With {chosen.name}, choose "
                f"{option('method', 'l2pg')}."
            )
        return [default, chosen] if chosen == PRESETS["accurate"] else [chosen or default]

    def learn(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        """A new domain gets a stage for each encoder that can read two of its classes."""
        name, kind = lesson.name, lesson.kind
        if earlier := snapshot.domains.get(name):
            for encoder, fit in earlier.fits.items():
                if task := lesson.tasks.get(encoder):
                    settings = self.settings.on(snapshot.tracks[encoder].encoder)
                    snapshot = snapshot.with_fit(name, encoder, kind.add(fit, task, settings))
        else:
            snapshot = self.with_room(snapshot, lesson)
            lenders = snapshot.lenders(name)
            for encoder, task in lesson.tasks.items():
                if np.count_nonzero(task.counts) > 1:
                    fit = kind.fit(task, self.context(snapshot, encoder, name))
                    snapshot = snapshot.with_fit(name, encoder, fit, lenders)
        return self.with_general(snapshot) if kind.general else snapshot

    def with_room(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        """With an empty domain for the lesson, and a base on each encoder that needs one."""
        for encoder, task in lesson.tasks.items():
            track = snapshot.tracks[encoder]
            if len(task) and not (track.base or track.encoder.bundled or lesson.kind.own_classes):
                snapshot = snapshot.with_track(
                    replace(track, base=random_base(task, self.settings))
                )
        domain = Domain({}, lesson.label_set, lesson.kind, lesson.private, lesson.public)
        return snapshot.with_domain(lesson.name, domain)

    def alone(self, learned: Snapshot, encoder: str, lesson: Lesson) -> Fit | None:
        """Without the fit's temperature, which saw the lenders: these scores outlive them."""
        fit = learned.domains[lesson.name].fits[encoder]
        temperature = self.settings.on(learned.tracks[encoder].encoder).temperature
        own = Fit(fit.counts, fit.contribution, fit.contribution, temperature)
        return own if fit.contribution else None

    def forget(self, snapshot: Snapshot, name: str) -> Snapshot:
        borrowers = snapshot.borrowers(name)
        return self.with_general(reduce(self.rebuilt, borrowers, snapshot.without(name)))

    def rebuilt(self, snapshot: Snapshot, name: str) -> Snapshot:
        """A domain's classifiers, made anew from the contributions there are, its own included."""
        domain, fits = snapshot.domains[name], {}
        for encoder, fit in domain.fits.items():
            context = self.context(snapshot, encoder, name)
            if classifier := domain.kind.rebuild(fit, domain.label_set, context):
                temperature = context.settings.temperature
                fits[encoder] = replace(fit, classifier=classifier, temperature=temperature)
        lenders = tuple(snapshot.lenders(name))
        return snapshot.with_domain(name, replace(domain, fits=fits, borrowed_from=lenders))

    def refreshed(self, snapshot: Snapshot, name: str, new: Collection[str]) -> Domain:
        """A domain that has also borrowed from the `new` lenders."""
        domain, before = snapshot.domains[name], reduce(Snapshot.without, new, snapshot)
        fits = {
            encoder: replace(fit, classifier=domain.kind.refresh(fit, domain.label_set, then, now))
            for encoder, fit in domain.fits.items()
            for then, now in [(self.context(each, encoder, name) for each in (before, snapshot))]
        }
        return replace(
            domain, fits=fits, borrowed_from=tuple(sorted({*domain.borrowed_from, *new}))
        )

    def with_general(self, snapshot: Snapshot) -> Snapshot:
        """With what answers when no domain is named, summed afresh."""
        for name, track in snapshot.tracks.items():
            lent = snapshot.lenders() and not track.retired
            general = general_fit(self.context(snapshot, name, None)) if lent else None
            snapshot = snapshot.with_track(replace(track, general=general))
        return snapshot

    def context(self, snapshot: Snapshot, encoder: str, borrower: str | None) -> Context:
        track, domain = snapshot.tracks[encoder], snapshot.domains.get(borrower or "", Domain())
        lenders = [
            Lender(fit.counts, fit.contribution, each.public, name, each.label_set, alike)
            for name, each in snapshot.lenders(borrower).items()
            for alike in [each.kind == domain.kind]
            if (fit := each.fits.get(encoder)) and fit.contribution
        ]
        base = bundled_base() if track.encoder.bundled else track.base
        return Context(track.encoder, base, lenders, self.settings.on(track.encoder))
