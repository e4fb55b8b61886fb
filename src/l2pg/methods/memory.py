"""What a method is given, and what it keeps. All of it is immutable."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT
from l2pg.inference import Classifier


@dataclass(frozen=True, eq=False)
class Task:
    """One domain's labelled rows: encoded texts, and labels as indices into `SENTIMENT`.

    `development` lists the rows that a data set reserves for early stopping, if it does.
    `anchors` are public texts on which added rows must not change the domain's answers.
    """

    name: str
    features: Sequence[Array]
    labels: Array
    private: bool = False
    development: Array | None = None
    anchors: "Task | None" = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.labels, minlength=len(SENTIMENT)).tolist())

    def take(self, rows: Array) -> "Task":
        features = [self.features[i] for i in rows]
        return replace(self, features=features, labels=self.labels[rows], development=None)

    def split(self, share: float, seed: int) -> tuple[Array, Array]:
        """Rows to keep and rows to hold out. Every class keeps at least one row."""
        random = np.random.default_rng(seed)
        held = np.zeros(len(self), dtype=bool)
        for label in np.unique(self.labels):
            rows = random.permutation(np.flatnonzero(self.labels == label))
            held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
        return np.flatnonzero(~held), np.flatnonzero(held)


def classes_of(counts: Sequence[int]) -> tuple[str, ...]:
    return tuple(name for name, count in zip(SENTIMENT, counts, strict=True) if count)


def shuffle_classes_first(labels: Array, seed: int) -> Array:
    """Rows in random order, but one of each class first, so that any sample has them all."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    firsts = np.unique(labels[shuffled], return_index=True)[1]
    return np.concatenate([shuffled[firsts], np.delete(shuffled, firsts)])


@dataclass(frozen=True)
class Domain:
    """One learned domain.

    Prediction reads `classifier`; `kept` is whatever else the method needs later. `counts`
    holds the labels learned, per class. The store fills in `label_mapping` and `scores`.
    """

    counts: tuple[int, ...]
    classifier: Tensors
    kept: Tensors = field(default_factory=dict)
    temperature: float = 1.0
    private: bool = False
    borrowed_from: tuple[str, ...] = ()
    rebuilt: bool = False
    label_mapping: Mapping[str, Any] | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[str, ...]:
        return classes_of(self.counts)

    @property
    def rows(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Memory:
    """All that outlives the rows.

    `domains` are in the order learned. A domain predicts with `shared` overlaid by its own
    `classifier`. `state` serves learning alone. `general` answers when no domain is named.
    """

    domains: Mapping[str, Domain] = field(default_factory=dict)
    shared: Tensors = field(default_factory=dict)
    state: Tensors = field(default_factory=dict)
    general: Domain | None = None

    @property
    def latest(self) -> Domain | None:
        return list(self.domains.values())[-1] if self.domains else None

    def classifier(self, domain: Domain) -> Classifier:
        return Classifier({**self.shared, **domain.classifier}, domain.classes, domain.temperature)

    def before(self, task: Task) -> Classifier | None:
        """What would answer for the task's domain now, among the classes that it will have."""
        domain = self.domains.get(task.name) or self.general
        if domain is None:
            return None
        counts = np.multiply(domain.counts, np.array(self.counts_after(task)) > 0)
        return self.classifier(replace(domain, counts=tuple(counts.tolist())))

    def lenders(self, borrower: str | None = None) -> dict[str, Domain]:
        """The domains that `borrower` may use, in name order so that sums repeat exactly."""
        return {
            name: domain
            for name, domain in sorted(self.domains.items())
            if name != borrower and not domain.private
        }

    def counts_after(self, task: Task) -> tuple[int, ...]:
        earlier = self.domains.get(task.name)
        return tuple(np.add(task.counts, earlier.counts).tolist()) if earlier else task.counts

    def learned(self, task: Task, *, borrowed_from: Iterable[str] = (), **parts: Any) -> "Memory":
        """Record `task`. If its domain exists, its counts and lenders accumulate."""
        earlier = self.domains.get(task.name) or Domain((), {}, private=task.private)
        domain = replace(
            earlier,
            counts=self.counts_after(task),
            borrowed_from=tuple(sorted({*earlier.borrowed_from, *borrowed_from} - {task.name})),
            **parts,
        )
        return self.with_domain(task.name, domain)

    def with_domain(self, name: str, domain: Domain) -> "Memory":
        return replace(self, domains={**self.domains, name: domain})

    def without(self, name: str) -> "Memory":
        return replace(self, domains={k: v for k, v in self.domains.items() if k != name})
