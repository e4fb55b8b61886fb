"""What one of the papers' methods keeps. All of it is immutable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.learning.task import Task


@dataclass(frozen=True)
class Domain:
    """One learned domain.

    Prediction reads `classifier`; `kept` is whatever else the method needs later. `counts`
    holds the labels learned, per class.
    """

    counts: tuple[int, ...]
    classifier: Tensors
    kept: Tensors = field(default_factory=dict)
    private: bool = False
    borrowed_from: tuple[str, ...] = ()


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

    def weights(self, domain: Domain) -> dict[str, Array]:
        return {**self.shared, **domain.classifier}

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
