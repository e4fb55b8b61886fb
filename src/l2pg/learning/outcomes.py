"""What a caller is told of a domain, and of a call that learned one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from l2pg.data.labels import Kind
from l2pg.learning.snapshot import Snapshot


@dataclass(frozen=True)
class DomainInfo:
    """`labels` counts the rows learned of each class. `scores` are held-out ones.

    `stages` names the stages of its cascade, in order. `kind` is `sentiment`, `labels` (its own) or
    `aspects`. `learned` and `changed` are ISO dates, and `undoable` counts the changes that can
    be taken back.
    """

    name: str
    labels: dict[str, int]
    private: bool
    rebuilt: bool
    borrowed_from: tuple[str, ...]
    scores: Mapping[str, Any]
    stages: tuple[str, ...]
    kind: Kind
    learned: str | None
    changed: str | None
    undoable: int

    @classmethod
    def of(cls, snapshot: Snapshot, name: str) -> "DomainInfo":
        domain = snapshot.domains[name]
        counts = zip(domain.label_set, domain.counts, strict=True)
        stages = ["distilled"] * bool(domain.distilled)
        stages += [encoder for encoder in snapshot.tracks if encoder in domain.fits]
        return cls(
            name=name,
            labels={label: count for label, count in counts if count},
            private=domain.private,
            rebuilt=domain.rebuilt,
            borrowed_from=domain.borrowed_from,
            scores=domain.scores,
            stages=tuple(stages),
            kind=domain.kind,
            learned=domain.learned.isoformat() if domain.learned else None,
            changed=domain.changed.isoformat() if domain.changed else None,
            undoable=len(domain.history),
        )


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
