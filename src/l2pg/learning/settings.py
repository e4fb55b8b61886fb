"""How `l2pg-merge` learns. The numbers were chosen on development rows."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from l2pg.learning.cnn.training import BATCH_ROWS, Gating, Schedule

#: A setting's values at 10, 30, 100 and 1,000 labels. Between them it is interpolated.
Curve: TypeAlias = tuple[float, float, float, float]

_LABELS = np.log([10, 30, 100, 1000])


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Training takes a fixed number of steps, so no rows go to early stopping."""

    seed: int = 0

    # A contribution takes `contribution_steps * sqrt(labels)` steps, and at least `..._least`.
    contribution_steps: float = 4.0
    contribution_least: int = 60
    contribution_rate: float = 1e-3
    contribution_balance: float = 0.5
    starter_share: float = 0.5  # Of the steps and of the rate. More fits its texts' own style.

    # The classifier. Its gates and its teacher pull less as labels grow.
    steps: float = 3.3
    least: int = 20
    rate: Curve = (2e-4, 2e-4, 4e-4, 1e-3)
    balance: Curve = (0.75, 0.5, 0.5, 0.5)
    gates: bool = True
    gate_bias: Curve = (4, 5, 5, 7)
    gate_rate: float = 1e-3
    distil: bool = True
    distillation: Curve = (0.5, 0.5, 0.5, 0.3)
    aspect_steps: float = 2.5  # Times as many, since faded vectors are new to a sentiment past.
    evidence: float = 3  # See `stride`.
    addition_rate: Curve = (4e-4, 4e-4, 5e-4, 1e-3)

    # The average of the lenders.
    full_weight_rows: int = 1000  # A lender weighs as its rows, up to this, so none rules alone.
    unlike_weight: float = 0.2  # For lenders with other classes. Binary ones wash out the neutral.
    neutral_lift: float = 0.55  # In logits.
    own_share: Curve = (0.1, 0.1, 0.25, 0.75)  # Of a rebuilt classifier.
    refresh_share: Curve = (0.9, 0.9, 0.7, 0.1)  # Of the change in its past that a domain takes on.
    refresh_rows: int = 2000  # From so many labels, a domain has nothing to gain from others.

    # The mask. A lender of `n` rows is hidden among `crowd * sqrt(n)` rows of clients in all,
    # and at least `least_crowd`.
    crowd: float = 40
    least_crowd: float = 550
    noise: float = 100
    most_noise: float = 0.35  # Relative to the size of the weights.
    lone_noise: float = 1  # The most where no lender is public or large.
    head_noise: float = 4  # For a lone lender of own labels, of 100 rows.

    temperature: float = 1.1  # For a classifier with no held-out rows to go by.
    sure: float = 0.9  # Below this confidence, a row goes on to a more accurate encoder.

    # A distilled stage, and how many rows keep their class with it at each effort.
    student_epochs: float = 10
    student_least: int = 600  # Steps.
    student_rate: float = 7e-4
    normal_agreement: float = 0.99
    low_agreement: float = 0.95

    def for_bare_past(self) -> "Settings":
        """A stronger mask, for a borrower that keeps the average with no training on top."""
        return replace(self, least_crowd=1.5 * self.least_crowd, noise=2.5 * self.noise)

    def seed_for(self, *purpose: object) -> int:
        return derive_seed(self.seed, *purpose)

    def from_base(self, rows: int, starter: bool = False) -> Schedule:
        share = self.starter_share if starter else 1
        steps = max(self.contribution_least, share * self.contribution_steps * math.sqrt(rows))
        return Schedule(steps, share * self.contribution_rate)

    def from_merge(self, rows: int, aspects: bool = False) -> Schedule:
        steps = max(
            self.least, self.steps * math.sqrt(rows) * (self.aspect_steps if aspects else 1)
        )
        return Schedule(steps, at(rows, self.rate), self._gating(at(rows, self.gate_bias)))

    def stride(self, rows: int, error: float) -> float:
        """How much of a new classifier's training is kept, if its past had this mean `error`.

        Adam moves as far for labels that the past already knew as for ones that surprise it.
        When they are few and tell it little, most of that move is noise.
        """
        return min(1.0, rows * error**2 / self.evidence) if self.evidence else 1.0

    def addition(self, rows: int, share: float) -> Schedule:
        """`share` is the new rows' part of all the domain's labels. The gates open as it grows."""
        steps = 25 + self.steps * math.sqrt(rows)
        return Schedule(steps, at(rows, self.addition_rate), self._gating(4 + 3 * share))

    def student(self, rows: int) -> Schedule:
        steps = max(self.student_least, self.student_epochs * rows / BATCH_ROWS)
        return Schedule(steps, self.student_rate)

    def _gating(self, bias: float) -> Gating | None:
        return Gating(bias, self.gate_rate) if self.gates else None


def at(labels: int, curve: Curve) -> float:
    return float(np.interp(math.log(labels), _LABELS, curve))


def derive_seed(seed: int, *purpose: object) -> int:
    """A seed that depends on nothing but `seed` and `purpose`."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:4])
