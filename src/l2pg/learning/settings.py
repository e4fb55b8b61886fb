"""How `l2pg-merge` learns and is assessed. The numbers were chosen on development rows."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from l2pg.encoders import EncoderSpec

#: A setting's values at 10, 30, 100 and 1,000 labels. Between them it is interpolated.
Curve: TypeAlias = tuple[float, float, float, float]

_LABELS = np.log([10, 30, 100, 1000])


class Gating(NamedTuple):
    """A larger `bias` starts the gates more open. `rate` is their own learning rate."""

    bias: float
    rate: float


class Schedule(NamedTuple):
    """About so many steps, in whole epochs, with the rate falling to zero in a straight line."""

    steps: float
    rate: float
    gating: Gating | None = None
    batch_rows: int = 50

    def epochs(self, rows: int) -> int:
        return max(round(self.steps / math.ceil(rows / self.batch_rows)), 2)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Training takes a fixed number of steps, so no rows go to early stopping."""

    seed: int = 0
    batch_rows: int = 50

    # On the logits of the bundled CNN, which leans to praise. Stored domains rest on it.
    tilt: ClassVar[tuple[float, ...]] = (0.5, 0, -0.5)

    # On an untrained base, a contribution takes `contribution_steps * sqrt(labels)` steps.
    contribution_steps: float = 4.0
    contribution_least: int = 60
    contribution_rate: float = 1e-3
    contribution_balance: float = 0.5
    starter_share: float = 0.5  # Of the steps and of the rate. More fits its texts' own style.

    # The classifier. Its gates and its teacher pull less as labels grow.
    steps: float = 3.3
    least: int = 20
    rate: Curve = (1e-3, 2e-3, 3e-3, 2.5e-3)
    balance: Curve = (0.75, 0.5, 0.5, 0.5)
    gates: bool = True
    gate_bias: Curve = (4, 5, 5, 7)
    gate_rate: float = 1e-3
    distil: bool = True
    distillation: Curve = (0.5, 0.5, 0.5, 0.3)
    aspect_steps: float = 2.5  # Times as many, since faded vectors are new to a sentiment past.
    reordering_rows: int = 100  # Enough to see that labels mean other classes than the base's.
    evidence: float = 6  # See `stride`.
    addition_rate: Curve = (8e-4, 8e-4, 1e-3, 2e-3)
    winning: float = 0.6  # The least that an added label's target may be, so that it takes.

    # The average of the lenders.
    full_weight_rows: int = 1000  # A lender weighs as its rows, up to this, so none rules alone.
    unlike_weight: float = 0.2  # For lenders with other classes. Binary ones wash out the neutral.
    # So many `k` lenders move a trained base by `most_gain * k / (k + half_gain)` of their mean.
    most_gain: float = 1.8
    half_gain: float = 2.5
    lent_share: Curve = (1, 1, 0.4, 0.1)  # Of that move, that a rebuilt classifier takes on.
    neutral_lift: float = 0.55  # In logits.
    own_share: Curve = (0.1, 0.1, 0.25, 0.75)  # Of a rebuilt classifier, on an untrained base.
    refresh_share: Curve = (0.9, 0.9, 0.7, 0.1)  # Of the change in its past that a domain takes on.
    refresh_rows: int = 2000  # From so many labels, a domain has nothing to gain from others.

    # The mask. A lender of `n` rows is hidden among `crowd * sqrt(n)` rows of clients in all,
    # and at least `least_crowd`.
    crowd: float = 40
    least_crowd: float = 550
    head_noise: float = 4  # For a lone lender of own labels, of 100 rows.

    # Own labels. Cross-validation chooses among the emphases on topic, form and sentiment.
    emphases: tuple[tuple[float, float, float], ...] = (
        (1, 0.3, 0.05), (1, 1, 0.3), (0.25, 1, 0.3), (0.35, 0.7, 1),
    )  # fmt: skip
    penalties: tuple[float, float] = (0.1, 0.025)
    shrinkage: float = 2
    star_penalties: tuple[float, float] = (1, 0.2)  # For a head that starts from the stars.
    trust: float = 0.7  # In the classes' names and in a loan, unless cross-validation objects.
    name_logits: float = 8  # For each unit of cosine between a text and a class's name.
    star_logits: float = 1.2  # For each of the bundled CNN's logits for so many stars.
    folds: int = 4
    tried_rows: int = 1000  # Enough to choose by.
    clear_gain: float = 2.0  # In log-likelihood, that another recipe must bring.
    stand_ins: int = 1500  # Made-up rows that stand in for a domain's earlier ones.
    # Without rows: how far the sentiment's log odds lie from zero at a scale's ends, and vary.
    rating_reach: float = 3.5
    rating_spread: float = 2.5

    # Tones. A text's leaning is its probability of positive, less that of negative.
    tone_rows: int = 40  # Of each class, that are read.
    name_leaning: float = 0.4  # From which a class's name has a tone.
    tone_gap: float = 0.15  # Between the leanings of the happy and the unhappy classes' rows.

    # Assessment.
    scored_rows: int = 20  # The fewest of which some are held out.
    held_share: float = 0.2
    most_held: int = 2000
    telling_rows: int = 30  # With fewer held out, only a significant difference is called.
    hurt: float = 0.1  # Borrowing is given up if luck would make it lose so badly less often.
    calibration_rows: int = 100
    temperature: float = 1.4  # For a classifier with no held-out rows to go by.
    temperature_spread: float = 0.3  # Of the prior over its logarithm.
    probe_penalty: Curve = (0.026, 0.087, 0.87, 0.26)
    probe_balance: Curve = (1, 1, 0.5, 0)
    doubt: float = 0.2  # A label looks wrong when it gets less probability than this.
    doubt_floor: float = 0.01  # So that a judge which lacks a class cannot rule it out.
    doubted_rows: int = 5000  # That are checked for wrong labels, beyond the held-out ones.
    scored_share: float = 0.25  # Of the held-out rows, for a language's stages to own the scores.
    good_accuracy: float = 0.9
    no_gain: float = 0.01

    # Label checks, chosen by simulation. Margins are differences of log-probabilities.
    checked_rows: int = 500
    most_margin: float = 5.0  # That one row can count for.
    least_spread: float = 0.7  # Of rows' margins within a class. A few rows cannot show it.
    order_errors: float = 2.8  # Standard errors by which another order must fit better.
    mistake_margin: float = 1.8  # Real mistakes seldom exceed this on average.
    neutral_margin: float = 2.7  # Real neutrals often look like clear opinions.
    margin_slack: float = 0.8  # Allowed beyond those, times the root of the number of rows.
    few_corrections: int = 7  # So many may all be of the most confident mistakes.
    least_agreement: float = 0.25  # A file that agrees less than this may be one of corrections.
    missed: float = 0.3  # The share of a class's rows that a domain gets wrong.
    neutral_missed: float = 0.5
    corrected: tuple[float, ...] = (0, 0.5, 0.97)  # Shares of corrections in a sound file.
    rarest: float = 0.15  # The least share that a class is taken to have, even a new one.
    blind: float = 0.1  # The share of rows for which a domain's probabilities mean nothing.

    sure: float = 0.9  # Below this confidence, a row goes on to a more accurate encoder.

    # A distilled stage, and how many rows keep their class with it at each effort.
    student_rows: int = 1000  # Fewer leave too few held-out rows to show an agreement of 99%.
    student_epochs: float = 10
    student_least: int = 600  # Steps.
    student_rate: float = 7e-4
    normal_agreement: float = 0.99
    low_agreement: float = 0.95
    normal_saving: float = 0.2  # The stage pays if it spares the encoder this share of the tokens,
    low_saving: float = 1 / 3  # at either effort.

    def on(self, encoder: EncoderSpec) -> "Settings":
        """The defaults are for the bundled encoder. Others' wider vectors take gentler steps."""
        gentler: dict[str, Any] = {
            "rate": (2e-4, 2e-4, 4e-4, 1e-3),
            "evidence": 3,
            "addition_rate": (4e-4, 4e-4, 5e-4, 1e-3),
            "temperature": 1.1,
        }
        unchosen = {k: v for k, v in gentler.items() if getattr(self, k) == getattr(Settings, k)}
        return self if encoder.bundled else replace(self, **unchosen)

    def for_bare_past(self) -> "Settings":
        """A stronger mask, for a borrower that keeps the average with no training on top."""
        return replace(self, least_crowd=1.5 * self.least_crowd)

    def seed_for(self, *purpose: object) -> int:
        return derive_seed(self.seed, *purpose)

    def from_base(self, rows: int, starter: bool = False) -> Schedule:
        share = self.starter_share if starter else 1
        steps = max(self.contribution_least, share * self.contribution_steps * math.sqrt(rows))
        return self._schedule(steps, share * self.contribution_rate)

    def from_past(self, rows: int) -> Schedule:
        steps = max(self.least, self.steps * math.sqrt(rows))
        return self._schedule(steps, at(rows, self.rate), at(rows, self.gate_bias))

    def stride(self, rows: int, error: float) -> float:
        """How much of a new classifier's training is kept, if its past had this mean `error`.

        Adam moves as far for labels that the past already knew as for ones that surprise it.
        When they are few and tell it little, most of that move is noise.
        """
        return min(1.0, rows * error**2 / self.evidence) if self.evidence else 1.0

    def addition(self, rows: int, share: float) -> Schedule:
        """`share` is the new rows' part of all the domain's labels. The gates open as it grows."""
        steps = 25 + self.steps * math.sqrt(rows)
        return self._schedule(steps, at(rows, self.addition_rate), 4 + 3 * share)

    def student(self, rows: int) -> Schedule:
        steps = max(self.student_least, self.student_epochs * rows / self.batch_rows)
        return self._schedule(steps, self.student_rate)

    def _schedule(self, steps: float, rate: float, gate_bias: float | None = None) -> Schedule:
        gated = self.gates and gate_bias is not None
        gating = Gating(gate_bias or 0, self.gate_rate) if gated else None
        return Schedule(steps, rate, gating, self.batch_rows)


def at(labels: int, curve: Curve) -> float:
    return float(np.interp(math.log(max(labels, 1)), _LABELS, curve))


def derive_seed(seed: int, *purpose: object) -> int:
    """A seed that depends on nothing but `seed` and `purpose`."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:4])
