"""What a caller is told of a domain, and of a call that learned one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from l2pg.data.mapping import LabelMapping
from l2pg.learning import changes, history
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Domain, Snapshot
from l2pg.models.cascade import DISTILLED
from l2pg.models.predictor import Predictor


@dataclass(frozen=True)
class DomainInfo:
    """`labels` counts the rows learned of each class. `scores` are held-out ones.

    `stages` names the stages of its cascade, in order. `kind` is `sentiment`, `labels` (its own) or
    `aspects`, and `tones` has the tone of each class that has one. `learned` and `changed` are ISO
    dates, and `undoable` counts the changes that can be taken back. `lessons` identify the sets of
    rows that it has learned. The last is `supersedable` if it can be learned again with changes.
    `themes` names those that it keeps.
    """

    name: str
    labels: dict[str, int]
    private: bool
    rebuilt: bool
    borrowed_from: tuple[str, ...]
    scores: Mapping[str, Any]
    stages: tuple[str, ...]
    kind: str
    learned: str | None
    changed: str | None
    undoable: int
    tones: dict[str, str]
    lessons: tuple[str, ...]
    supersedable: str | None
    themes: tuple[str, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, name: str) -> "DomainInfo":
        domain = snapshot.domains[name]
        label_set = domain.label_set
        counts = zip(label_set, domain.counts, strict=True)
        stages = [DISTILLED] * bool(domain.distilled) + snapshot.stages(domain)
        return cls(
            name=name,
            labels={label: count for label, count in counts if count},
            private=domain.private,
            rebuilt=domain.rebuilt,
            borrowed_from=domain.all_lenders,
            scores=domain.scores,
            stages=tuple(stages),
            kind=domain.kind.name,
            learned=domain.learned.isoformat() if domain.learned else None,
            changed=domain.changed.isoformat() if domain.changed else None,
            undoable=len(domain.history),
            tones={name: tone for name in label_set.order if (tone := label_set.tone(name))},
            lessons=domain.lessons,
            supersedable=history.supersedable(domain),
            themes=domain.themes.names if domain.themes else (),
        )


@dataclass(frozen=True)
class OpenDomain:
    """A domain at one moment. `info` is None for what answers when no domain is named.

    `mapping` is how its files write their labels. `scores` are its held-out ones, if they tell of
    whole texts, and hold only for the rows that one of the `scored_stages` answers.
    """

    predictor: Predictor
    info: DomainInfo | None
    mapping: LabelMapping | None
    scores: Mapping[str, Any]
    scored_stages: tuple[str, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, name: str | None, device: str) -> "OpenDomain":
        domain = changes.find_domain(snapshot, name)
        name = next(iter(snapshot.domains)) if snapshot.predict_only else name
        predictor = snapshot.predictor(domain, device)
        scores = {} if predictor.cascade.terms == "required" else domain.scores
        info = None if name is None else DomainInfo.of(snapshot, changes.clean_name(name))
        return cls(predictor, info, mapping_of(domain), scores, scored_stages(predictor, scores))


def mapping_of(domain: Domain) -> LabelMapping | None:
    if domain.kind.own_classes:
        return LabelMapping.of_own(domain.label_set)
    return LabelMapping.from_json(domain.label_mapping) if domain.label_mapping else None


def scored_stages(predictor: Predictor, scores: Mapping[str, Any]) -> tuple[str, ...]:
    """The English stages score as one, and so do the others, if they answered rows enough.

    Scores from before format 3 do not say who answered, and are taken to be the first stage's.
    """
    stages = predictor.cascade.stages
    rows = scores.get("stages") or {stages[0].name: 1}
    foreign = sum(rows.get(stage.name, 0) for stage in stages if stage.fallback)
    shares = {True: foreign / sum(rows.values()), False: 1 - foreign / sum(rows.values())}
    least = Settings().scored_share
    return tuple(each.name for each in stages if scores and shares[each.fallback] >= least)


@dataclass(frozen=True)
class Doubted:
    """A row whose `label` looks wrong, and the class that seems `likelier`."""

    row: int
    text: str = field(repr=False)
    label: str
    likelier: str


@dataclass(frozen=True)
class LearnReport:
    """`rows` were learned, of `rows_given`, and `unread` could not be read.

    `scores` are this call's. `doubted` are the rows whose labels look wrong, worst first, and
    `doubted_rows` their numbers; they are not stored. `rebuilt` names the domains that a
    replacement rebuilt. `notices` say how the labels were read, which rows were skipped, and what
    else changed. `advice` says what to do next.
    """

    domain: DomainInfo
    rows: int
    rows_given: int
    unread: int
    scores: Mapping[str, Any]
    doubted_rows: list[int]
    rebuilt: list[str]
    notices: list[str]
    doubted: list[Doubted]
    advice: str
