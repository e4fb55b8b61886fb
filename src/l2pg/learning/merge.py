"""`l2pg-merge`: L2PG's learning step, with the average of the other domains as its past.

A domain keeps a contribution, trained from the base on its own rows and nothing else, and a
classifier. Nothing about a contribution depends on another domain, so one can be taken out.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT, Kind
from l2pg.encoders import PRESETS, EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning.cnn.addition import rehearsal
from l2pg.learning.cnn.average import Lender, average, masked_average, mean
from l2pg.learning.cnn.gradients import TEACHER_TEMPERATURE, Objective, Teacher, Texts
from l2pg.learning.cnn.training import class_weights, train
from l2pg.learning.kinds.loans import joined, loan
from l2pg.learning.kinds.own_labels import OwnLabels
from l2pg.learning.settings import Settings, at
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Fit, Snapshot
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import CNN, random_body, random_head
from l2pg.parallel import map_threads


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

    def learn(self, snapshot: Snapshot, encoder: str, task: Task) -> Snapshot:
        domain = snapshot.domains.get(task.name)
        if domain and encoder in domain.fits:
            add = OwnLabels(self.settings).add if task.kind == "labels" else self.add
            learned = snapshot.with_fit(task, encoder, add(domain.fits[encoder], task))
        else:
            if task.kind == "labels":
                fit = self._own_labels(snapshot, encoder, task)
            else:
                track = snapshot.tracks[encoder]
                snapshot = snapshot.with_track(replace(track, base=track.base or self.base(task)))
                fit = self._sentiment(snapshot, encoder, task)
            lenders = snapshot.lenders(task.name, task.kind, task.label_set)
            learned = snapshot.with_fit(task, encoder, fit, lenders)
        return self.with_general(learned, encoder) if task.kind == "sentiment" else learned

    def _sentiment(self, snapshot: Snapshot, encoder: str, task: Task) -> Fit:
        past = self.past(snapshot, encoder, task.name, task.counts, task.kind)
        contribution, classifier = _together(
            lambda: self.contribution(snapshot.tracks[encoder].base, task),
            lambda: past and self.transfer(past, task),
        )
        return Fit(task.counts, classifier or contribution, contribution, self.settings.temperature)

    def _own_labels(self, snapshot: Snapshot, encoder: str, task: Task) -> Fit:
        lenders = snapshot.lenders(task.name, task.kind, task.label_set).values()
        careful = Merge(self.settings.for_bare_past())
        network = careful.past(snapshot, encoder, task.name, (1,) * len(SENTIMENT))
        lent = loan(lenders, encoder, task.label_set, self.settings).head
        return OwnLabels(self.settings).learn(task, snapshot.tracks[encoder].encoder, network, lent)

    def alone(self, learned: Snapshot, encoder: str, task: Task) -> Fit | None:
        """Without the fit's temperature, which saw the lenders: these scores outlive them."""
        fit = learned.domains[task.name].fits[encoder]
        own = Fit(fit.counts, fit.contribution, fit.contribution, self.settings.temperature)
        return own if fit.contribution else None

    def forget(self, snapshot: Snapshot, name: str) -> Snapshot:
        """Rebuild each borrower from the contributions that remain, its own included."""
        borrowers, snapshot = snapshot.borrowers(name), snapshot.without(name)
        for other in borrowers:
            domain = snapshot.domains[other]
            fits = {encoder: self._rebuild(snapshot, encoder, other) for encoder in domain.fits}
            kept = {encoder: fit for encoder, fit in fits.items() if fit}
            lenders = snapshot.lenders(other, domain.kind, domain.label_set)
            rebuilt = replace(domain, fits=kept, borrowed_from=tuple(lenders))
            snapshot = snapshot.with_domain(other, rebuilt)
        for encoder in snapshot.tracks:
            snapshot = self.with_general(snapshot, encoder)
        return snapshot

    def base(self, task: Task) -> Tensors:
        """The seeded, untrained network from which every contribution starts."""
        seed, dimensions = self.settings.seed_for("base"), task.features[0].shape[1]
        return random_body(dimensions, seed) | random_head(len(task.label_set), seed + 1)

    def contribution(self, base: Tensors, task: Task) -> Tensors:
        objective = _labels(task, self.settings.contribution_balance)
        schedule = self.settings.from_base(len(task), task.public)
        seed = self.settings.seed_for("training")
        return train(base, Texts(task.features), objective, schedule, seed)

    def past(
        self,
        snapshot: Snapshot,
        encoder: str,
        borrower: str | None,
        counts: tuple[int, ...],
        kind: Kind = "sentiment",
    ) -> Tensors:
        """The average of what the other domains lend. It is empty if they lend nothing."""
        lenders = _lenders(snapshot, encoder, borrower, kind)
        wanted = np.array(counts) > 0
        return masked_average(lenders, wanted, SENTIMENT, self.settings) if lenders else {}

    def with_general(self, snapshot: Snapshot, encoder: str) -> Snapshot:
        general = None
        if lenders := _lenders(snapshot, encoder, None, "sentiment"):
            counts = np.sum([lender.counts for lender in lenders], axis=0)
            merged = average(lenders, counts > 0, SENTIMENT, self.settings)
            general = Fit(tuple(counts.tolist()), merged, temperature=self.settings.temperature)
        return snapshot.with_track(replace(snapshot.tracks[encoder], general=general))

    def transfer(self, past: Tensors, task: Task) -> Tensors:
        """Eq. 12. The past is the start, the teacher, and what the gates hold on to."""
        settings = self.settings
        objective = _labels(task, at(len(task), settings.balance))
        classes = task.label_set.with_rows(task.counts)
        before = Classifier(CNN(past), task.label_set, classes, settings.temperature)
        readings = before.read(task.features)
        if settings.distil:
            softened = replace(before, temperature=TEACHER_TEMPERATURE)
            answers = softened.probabilities(readings)  # Line 6
            weight = at(len(task), settings.distillation)
            teacher = Teacher(past["head"], past["head_bias"], answers, weight)
            objective = replace(objective, teacher=teacher)
        schedule = settings.from_merge(len(task), task.kind == "aspects")
        seed = settings.seed_for("training")
        trained = train(past, Texts(task.features), objective, schedule, seed)
        error = 1 - before.probabilities(readings)[np.arange(len(task)), task.labels].mean()
        return _towards(past, trained, settings.stride(len(task), error))

    def add(self, earlier: Fit, task: Task) -> Fit:
        """The classifier and the contribution each go on from their previous selves."""
        counts = np.add(earlier.counts, task.counts)

        def extend(start: Tensors) -> Tensors:
            if not start:
                return {}
            classes = task.label_set.with_rows(earlier.counts)
            teacher = Classifier(CNN(start), task.label_set, classes)
            plan = rehearsal(task, earlier.counts, teacher, self.settings)
            seed = self.settings.seed_for(earlier.counts)
            objective = Objective(plan.targets, counts > 0)
            return train(start, Texts(plan.features), objective, plan.schedule, seed, plan.rows)

        classifier, contribution = map_threads(extend, [earlier.classifier, earlier.contribution])
        return Fit(tuple(counts.tolist()), classifier, contribution, earlier.temperature)

    def _rebuild(self, snapshot: Snapshot, encoder: str, name: str) -> Fit | None:
        """A classifier without its rows: the merge, moved towards the domain's contribution."""
        domain: Domain = snapshot.domains[name]
        fit = domain.fits[encoder]
        if domain.kind == "labels":
            lenders = snapshot.lenders(name, domain.kind, domain.label_set).values()
            classifier = joined(fit.contribution, domain, encoder, lenders, self.settings)
        else:
            past = self.past(snapshot, encoder, name, fit.counts, domain.kind)
            classifier = past or fit.contribution
            if past and fit.contribution:
                classifier = _towards(past, fit.contribution, at(fit.rows, self.settings.own_share))
        temperature = self.settings.temperature
        return replace(fit, classifier=classifier, temperature=temperature) if classifier else None

    def refreshed(self, snapshot: Snapshot, encoder: str, name: str, new: Collection[str]) -> Fit:
        """Backward transfer: move a classifier as far as the `new` lenders have moved its past."""
        domain: Domain = snapshot.domains[name]
        fit = domain.fits[encoder]
        if not fit.contribution:  # It only stands in for rows in other languages.
            return fit
        if domain.kind == "labels":
            lenders = [snapshot.domains[other] for other in new]
            head = joined(fit.classifier, domain, encoder, lenders, self.settings)
            return replace(fit, classifier=head)
        then, now = (
            self.past(known, encoder, name, fit.counts, domain.kind) or fit.classifier
            for known in (reduce(Snapshot.without, new, snapshot), snapshot)
        )
        share = at(fit.rows, self.settings.refresh_share)
        moved = {key: fit.classifier[key] + share * (now[key] - then[key]) for key in now}
        return replace(fit, classifier=moved)


def _lenders(snapshot: Snapshot, encoder: str, borrower: str | None, kind: Kind) -> list[Lender]:
    return [
        Lender(fit.counts, fit.contribution, domain.public)
        for domain in snapshot.lenders(borrower, kind).values()
        if (fit := domain.fits.get(encoder)) and fit.contribution
    ]


def _labels(task: Task, balance: float) -> Objective:
    counts = np.array(task.counts)
    targets: Array = np.diag(class_weights(counts, balance))[task.labels]
    return Objective(targets, counts > 0)


def _towards(start: Tensors, end: Tensors, share: float) -> Tensors:
    return {name: mean([start, end], name, np.array([1 - share, share])) for name in start}


def _together(*jobs: Callable[[], Tensors]) -> list[Tensors]:
    return list(map_threads(lambda job: job(), jobs))
