"""What a store tells its callers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from l2pg.data.labels import SENTIMENT
from l2pg.methods import Domain


@dataclass(frozen=True)
class DomainInfo:
    """`labels` counts the rows learned of each class. `scores` are held-out ones."""

    name: str
    labels: dict[str, int]
    private: bool
    rebuilt: bool
    borrowed_from: tuple[str, ...]
    scores: Mapping[str, Any]

    @classmethod
    def of(cls, name: str, domain: Domain) -> "DomainInfo":
        labels = {label: n for label, n in zip(SENTIMENT, domain.counts, strict=True) if n}
        return cls(
            name, labels, domain.private, domain.rebuilt, domain.borrowed_from, domain.scores
        )


@dataclass(frozen=True)
class LearnReport:
    """`rows` were learned, of `rows_given`; fewer means a sample. `scores` are this call's.

    `doubted_rows` are the numbers of the rows whose labels look wrong, worst first; they are
    not stored. `rebuilt` names the domains that a replacement rebuilt. `notices` say how the
    labels were read and which rows were skipped.
    """

    domain: DomainInfo
    rows: int
    rows_given: int
    scores: Mapping[str, Any]
    doubted_rows: list[int]
    rebuilt: list[str]
    notices: list[str]
