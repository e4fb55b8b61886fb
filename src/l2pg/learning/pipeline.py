"""From labelled rows to a learned domain: the steps that every interface takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from l2pg.data.corpus import anchor_sample
from l2pg.data.labels import Kind
from l2pg.data.rows import Labelled
from l2pg.data.tones import label_set_of
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning import changes
from l2pg.learning.assessment.advice import next_step
from l2pg.learning.assessment.checks import SAMPLE, LabelCheck
from l2pg.learning.assessment.held_out import learn_and_assess, stored_scores
from l2pg.learning.history import succeeding
from l2pg.learning.learner import with_room
from l2pg.learning.lesson import Encoded, Lesson, encode_lesson
from l2pg.learning.outcomes import DomainInfo, Doubted, LearnReport
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot
from l2pg.models.predictor import mark_foreign, unread_notices


@dataclass(frozen=True)
class Request:
    """What `Store.learn` was asked to do."""

    name: str
    rows: Labelled
    private: bool = False
    add: bool = False
    replace: bool = False
    trust_labels: bool = False
    any_language: bool = False
    device: str = "cpu"
    _encoded: dict[tuple[EncoderSpec, ...], Encoded] = field(default_factory=dict, init=False)

    @property
    def kind(self) -> Kind:
        if self.rows.mapping.own:
            return "labels"
        return "sentiment" if self.rows.terms is None else "aspects"

    def encoders(self, snapshot: Snapshot) -> list[EncoderSpec]:
        """Those that must read the rows. An addition goes only to the stages that a domain has."""
        stages = snapshot.domains[self.name].fits if self.add else snapshot.tracks
        return [track.encoder for name, track in snapshot.tracks.items() if name in stages]

    def encoded(self, encoders: Sequence[EncoderSpec]) -> Encoded:
        """Kept, since a request is learned again if another writer comes first."""
        if (key := tuple(encoders)) not in self._encoded:
            rows = self.rows
            encoded = encode_lesson(
                self.name,
                rows.texts,
                rows.labels,
                encoders,
                foreign=mark_foreign(encoders, rows.texts, self.any_language),
                label_set=label_set_of(rows.mapping.names),
                kind=self.kind,
                terms=rows.terms,
                device=self.device,
            )
            random = None if rows.random is None else np.array(rows.random)[encoded.rows]
            self._encoded[key] = replace(encoded, lesson=replace(encoded.lesson, random=random))
        return self._encoded[key]


def learn(snapshot: Snapshot, request: Request) -> tuple[Snapshot, LearnReport]:
    screen(snapshot, request)
    name, rows, earlier = request.name, request.rows, snapshot.domains.get(request.name)
    rebuilt = snapshot.borrowers(name) if request.replace else []
    if request.replace:
        snapshot = changes.forget(snapshot, name)
    encoders = request.encoders(snapshot)
    encoded = request.encoded(encoders)
    notices = unread_notices(encoded.unread, "skipped")
    _check_classes(encoded.lesson.classes, request, notices)
    lesson = replace(encoded.lesson, private=request.private or bool(earlier and earlier.private))
    snapshot = with_room(snapshot, lesson)
    if not request.trust_labels:
        _check_labels(snapshot, lesson, request)
    if request.add and request.kind != "labels":
        anchors = encode_lesson(name, *anchor_sample(), encoders, device=request.device)
        lesson = replace(lesson, anchors=anchors.lesson)

    learner = changes.open_learner(snapshot, request.device)
    snapshot, assessment = learn_and_assess(learner, snapshot, lesson)
    domain = snapshot.domains[name]
    if len(lesson) + (unread := encoded.unread.total()) < len(rows.texts):
        notices.append(
            f"To fit in memory, {len(lesson):,} of {len(rows.texts):,} rows were sampled."
        )
    if earlier and earlier.distilled:
        notices.append("The distilled stage was dropped. Distil the domain again to get one.")
    domain = replace(
        domain,
        scores=stored_scores(domain.scores, assessment.scores, lesson),
        label_mapping=None if rows.mapping.own else rows.mapping.to_json(),
        public=False,
        distilled=None,
        learned=domain.learned if request.add else changes.today(),
        changed=changes.today(),
    )
    if earlier and request.add and snapshot.method == DEFAULT_METHOD:
        domain = succeeding(earlier, domain)
    snapshot = snapshot.with_domain(name, domain)
    doubted = [
        Doubted(
            rows.row_numbers[row], rows.texts[row], rows.labels[row], lesson.label_set[likelier]
        )
        for position, likelier in assessment.doubted
        for row in [encoded.rows[position]]
    ]
    return snapshot, LearnReport(
        domain=DomainInfo.of(snapshot, name),
        rows=len(lesson),
        rows_given=len(rows.texts),
        unread=unread,
        scores=assessment.scores,
        doubted_rows=[each.row for each in doubted],
        rebuilt=rebuilt,
        notices=rows.notices() + notices,
        doubted=doubted,
        advice=next_step(domain.scores, len(doubted)),
    )


def screen(snapshot: Snapshot, request: Request) -> None:
    """Refuse all that can be refused before any model is loaded."""
    name, learner = request.name, changes.open_learner(snapshot)
    if request.add and request.replace:
        raise InputError(f"Choose {option('add')} or {option('replace')}, not both.")
    if request.add or request.replace:
        earlier = changes.find_domain(snapshot, name)
        if request.add and request.private and not earlier.private:
            raise InputError(
                f"Other domains may already have borrowed from '{name}'. To make it private, "
                f"learn it again with {option('replace', True)} and {option('private', True)}."
            )
    else:
        changes.check_new_name(snapshot, name)
    if request.replace:
        changes.check_removal(snapshot, name)
    if request.private and not learner.separable:
        raise InputError(
            f"The method {snapshot.method} mixes all domains together, so it cannot keep one "
            f"private. The default method, {DEFAULT_METHOD}, can."
        )
    _check_kind(snapshot, request)
    _check_classes(sorted(set(request.rows.labels)), request, [])


def _check_kind(snapshot: Snapshot, request: Request) -> None:
    if request.kind != "sentiment" and snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only the method {DEFAULT_METHOD} learns own labels and aspects.")
    if request.kind == "labels" and request.rows.terms is not None:
        raise InputError("Aspects take the sentiment classes, and so cannot have own labels.")
    if not request.add:
        return
    domain = snapshot.domains[request.name]
    if domain.kind != request.kind:
        kinds = {
            "sentiment": "whole texts' sentiment",
            "labels": "own labels",
            "aspects": "sentiment towards an aspect in each row",
        }
        raise InputError(
            f"'{request.name}' has learned {kinds[domain.kind]}, and these rows give "
            f"{kinds[request.kind]}. Add rows of its kind, or learn a new domain."
        )
    if not set(domain.label_set) <= set(request.rows.mapping.names):
        raise InputError(
            f"'{request.name}' gained a class while these rows were being read. Add them again."
        )


def _check_classes(classes: Sequence[str], request: Request, notices: list[str]) -> None:
    if not classes:
        raise InputError(" ".join(["No row can be read.", *notices]))
    if len(classes) == 1 and not request.add:
        cause = f"Every label is {classes[0]}. A new domain needs at least two classes."
        raise InputError(" ".join([cause, *notices]))


def _check_labels(snapshot: Snapshot, lesson: Lesson, request: Request) -> None:
    """A private domain never judges another's labels, since a refusal would tell about it."""
    sample = lesson.take(np.arange(min(len(lesson), SAMPLE)))  # A lesson is shuffled already.
    judges: list[Domain | None] = [snapshot.domains.get(lesson.name)]
    if lesson.kind != "labels":  # What own labels mean, only their own domain knows.
        lenders = [
            each
            for each in snapshot.domains.values()
            if each.lends_to("sentiment", lesson.label_set)
        ]
        judges += [snapshot.general, *lenders[-1:]]
    if not any(judges):
        return
    # The first that knows the most of these classes: a domain has no view of one that is new to it.
    judge = max(
        filter(None, judges),
        key=lambda each: np.count_nonzero(np.take(each.counts, np.unique(sample.labels))),
    )
    chances = sample.answers(snapshot.cascade(replace(judge, distilled=None))).probabilities
    judged = chances.any(axis=1)
    if request.add:
        judged &= np.take(judge.counts, sample.labels) > 0
    if not judged.any():
        return
    check = LabelCheck(request.rows, sample.label_set, sample.labels[judged], chances[judged])
    if request.add:
        check.check_addition(snapshot.domains[lesson.name].counts)
    else:
        check.check_order()
