"""From labelled rows to a learned domain: check, encode, fit, assess and record."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from l2pg.data.labels import LabelSet
from l2pg.data.lessons import lesson_id
from l2pg.data.own_labels import ratings_of
from l2pg.data.rows import Labelled
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning import changes, history, themes
from l2pg.learning.assessment.advice import next_step
from l2pg.learning.assessment.checks import check_labels
from l2pg.learning.assessment.held_out import Assessment, stored_scores
from l2pg.learning.fitting import fit_and_assess, ready
from l2pg.learning.kinds import Kind, kind_of
from l2pg.learning.lesson import Encoded, Lesson, encode_lesson
from l2pg.learning.outcomes import DomainInfo, Doubted, LearnReport
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot
from l2pg.models.predictor import mark_foreign, unread_notices
from l2pg.models.themes import Themes


@dataclass(frozen=True)
class Request:
    """What `Store.learn` was asked to do."""

    name: str
    rows: Labelled
    private: bool = False
    add: bool = False
    replace: bool = False
    same_kind: bool = False  # Whether nobody has asked that a replacement be of another kind.
    trust_labels: bool = False
    any_language: bool = False
    device: str = "cpu"
    tones: str | None = None
    supersedes: str | None = None
    undoable: bool = False
    scored: bool = True
    themes: Themes | None = None
    settings: Settings = field(default_factory=Settings)
    _encoded: dict[tuple[EncoderSpec, ...], Encoded] = field(default_factory=dict, init=False)

    @property
    def for_good(self) -> bool:
        """Whether it is a replacement that first forgets the domain, and so cannot be undone."""
        return self.replace and not self.undoable

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.rows)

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
                label_set=LabelSet(rows.mapping.names, ratings_of(rows.mapping.names)),
                kind=self.kind,
                terms=rows.terms,
                device=self.device,
            )
            random = None if rows.random is None else np.array(rows.random)[encoded.rows]
            self._encoded[key] = replace(encoded, lesson=replace(encoded.lesson, random=random))
        return self._encoded[key]


def learn(snapshot: Snapshot, request: Request) -> tuple[Snapshot, LearnReport]:
    screen(snapshot, request)
    name, rows, settings = request.name, request.rows, request.settings
    current, start = snapshot.domains.get(name), starting_point(snapshot, request)
    earlier = start.domains.get(name)
    label_set, notices = request.kind.label_set(
        rows, earlier.label_set if earlier else None, request.tones, settings
    )
    encoded = request.encoded(start.encoders_for(name))
    skipped = unread_notices(encoded.unread, "skipped", start.cascade(earlier) if earlier else None)
    _check_classes(encoded.lesson.classes, bool(earlier), skipped)
    private = request.private or bool(current and current.private)
    lesson = replace(encoded.lesson, label_set=label_set, private=private)
    start, lesson = ready(start, lesson, request.device)
    if not request.trust_labels:
        check_labels(start, lesson, rows, settings)

    learner = changes.open_learner(start, request.device)
    learned, assessment = fit_and_assess(learner, start, lesson, settings)
    domain = _recorded(learned.domains[name], assessment, lesson, request)
    domain = replace(domain, themes=current.themes if current else None)
    learned = learned.with_domain(name, _succeeding(snapshot, domain, request))
    if request.themes:
        learned = themes.keep_themes(learned, name, request.themes)

    if len(lesson) + (unread := encoded.unread.total()) < len(rows.texts):
        skipped.append(
            f"To fit in memory, {len(lesson):,} of {len(rows.texts):,} rows were sampled."
        )
    if current and current.distilled:
        skipped.append("The distilled stage was dropped. Distil the domain again to get one.")
    doubted = [
        Doubted(rows.row_numbers[row], rows.texts[row], rows.labels[row], label_set[likelier])
        for position, likelier in assessment.doubted
        for row in [encoded.rows[position]]
    ]
    return learned, LearnReport(
        domain=DomainInfo.of(learned, name),
        rows=len(lesson),
        rows_given=len(rows.texts),
        unread=unread,
        scores=assessment.scores,
        doubted_rows=[each.row for each in doubted],
        rebuilt=_disturbed(snapshot, request),
        notices=rows.notices() + notices + skipped,
        doubted=doubted,
        advice=next_step(domain.scores, len(doubted), settings),
    )


def starting_point(snapshot: Snapshot, request: Request) -> Snapshot:
    """The store that the rows are learned into. It has their domain only if they add to it."""
    if request.for_good:
        forget = changes.forget if _turns_private(snapshot, request) else changes.forget_labels
        return forget(snapshot, request.name)
    return history.before_lesson(snapshot, request.name, request.supersedes, request.replace)


def _disturbed(snapshot: Snapshot, request: Request) -> list[str]:
    """The other domains that a replacement rebuilds. Its themes stay, and so does their loan."""
    if not request.for_good:
        return []
    name = request.name
    return (
        changes.borrowers(snapshot, name)
        if _turns_private(snapshot, request)
        else snapshot.borrowers(name)
    )


def _turns_private(snapshot: Snapshot, request: Request) -> bool:
    return request.private and not snapshot.domains[request.name].private


def screen(snapshot: Snapshot, request: Request) -> None:
    """Refuse all that can be refused before any model is loaded."""
    name, learner = request.name, changes.open_learner(snapshot)
    if request.add and request.replace:
        raise InputError(f"Choose {option('add')} or {option('replace')}, not both.")
    if request.add or request.replace or request.supersedes:
        changes.find_domain(snapshot, name)
    elif not (name in snapshot.domains and snapshot.domains[name].unlabelled):
        changes.check_new_name(snapshot, name)
    if request.private and not request.for_good:
        changes.check_private(snapshot, name)
    if request.for_good:
        changes.check_removal(snapshot, name)
    if request.private and not learner.separable:
        raise InputError(
            f"The method {snapshot.method} mixes all domains together, so it cannot keep one "
            f"private. The default method, {DEFAULT_METHOD}, can."
        )
    if not request.kind.general and snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only the method {DEFAULT_METHOD} learns own labels and aspects.")
    if request.replace and request.same_kind and request.kind.general:
        _check_replacement(snapshot.domains[name], name)
    earlier = None if request.for_good else starting_point(snapshot, request).domains.get(name)
    if earlier:
        _check_addition(earlier, request)
    _check_classes(sorted(set(request.rows.labels)), bool(earlier), [])


def _check_replacement(domain: Domain, name: str) -> None:
    """A slip must not turn a domain into plain sentiment for good."""
    if not domain.kind.general:
        keep = option("own_labels", True) if domain.kind.own_classes else option("terms")
        raise InputError(
            f"'{name}' has learned {domain.kind.gives}. To keep it so, give {keep}. To make it one "
            f"of whole texts' sentiment, give {option('own_labels', False)}."
        )


def _check_addition(domain: Domain, request: Request) -> None:
    if domain.kind != request.kind:
        raise InputError(
            f"'{request.name}' has learned {domain.kind.gives}, and these rows give "
            f"{request.kind.gives}. Add rows of its kind, or learn a new domain."
        )
    if not set(domain.label_set) <= set(request.rows.mapping.names):
        raise InputError(
            f"'{request.name}' gained a class while these rows were being read. Add them again."
        )


def _check_classes(classes: Sequence[str], adding: bool, notices: list[str]) -> None:
    if not classes:
        raise InputError(" ".join(["No row can be read.", *notices]))
    if len(classes) == 1 and not adding:
        cause = f"Every label is {classes[0]}. A new domain needs at least two classes."
        raise InputError(" ".join([cause, *notices]))


def _recorded(domain: Domain, assessment: Assessment, lesson: Lesson, request: Request) -> Domain:
    rows, scores = request.rows, domain.scores
    return replace(
        domain,
        scores=stored_scores(scores, assessment.scores, lesson) if request.scored else scores,
        label_mapping=None if rows.mapping.own else rows.mapping.to_json(),
        public=False,
        learned=domain.learned or changes.today(),
        changed=changes.today(),
        lessons=(*domain.lessons, lesson_id(rows.texts, rows.labels)),
    )


def _succeeding(snapshot: Snapshot, domain: Domain, request: Request) -> Domain:
    """With the version that `undo` restores, where there is to be one."""
    name = request.name
    if snapshot.method != DEFAULT_METHOD or request.for_good:
        return domain
    if request.undoable and name not in snapshot.domains:
        snapshot = changes.with_new_domain(snapshot, name, domain.private)
    current = snapshot.domains.get(name)
    return history.succeeding(current, domain) if current else domain
