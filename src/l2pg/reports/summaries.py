"""What the reviews say of each theme: its complaints, its praise, and what may be quoted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np

from l2pg import chance
from l2pg.arrays import Array
from l2pg.data.labels import NEGATIVE, POSITIVE
from l2pg.reports.impact import Impact
from l2pg.reports.quotations import Candidate, Remark, typical
from l2pg.reports.scoring import Said, Scored, Verdicts

LEAST_REVIEWS = 5  # For any finding about a theme, not counting copies.
_CLEARLY = 3  # Praise outweighs complaints clearly at this many times their number.

# A clause is shown if the model is sure of it. These were chosen on development rows.
_SURE_TONE, _SURE_AGAINST = 0.6, 0.85  # The second is for one that goes against its whole review.
_SURE_THEME = 1.5  # A logit. Of a theme whose matches are all weak, the stronger half will do.
_FULL_STRENGTH = 5.0

Positions = Mapping[str, list[int]]


class Side(NamedTuple):
    """The `rows` that speak of a theme in one tone, and their number without copies.

    `sure` has a remark for each distinct text that the model is sure of, and `typical` a few of
    those to quote.
    """

    rows: Array
    evidence: int
    sure: list[Remark]
    typical: list[Remark]


@dataclass(frozen=True, eq=False)
class Summary:
    """A theme in one file. Where the classes have no tones, all its mentions are `others`.

    `rule` is the fingerprint of what matched it. It is `proposed` if the kept themes missed it.
    `held_out` has its hits, false alarms and misses, if it was learned from coded reviews.
    A theme that is `named_for_a_fault` draws the praise of its opposite, and is nothing to keep.
    """

    name: str
    counts: dict[str, int]
    mentions: list[Remark]
    complaints: Side
    praise: Side
    others: Side
    rule: str = ""
    proposed: bool = False
    held_out: tuple[int, int, int] | None = None
    impact: Impact | None = None
    named_for_a_fault: bool = False

    @property
    def rows(self) -> Array:
        return np.array([remark.position for remark in self.mentions], int)

    @property
    def is_praised(self) -> bool:
        praise, complaints = self.praise.evidence, self.complaints.evidence
        return (
            not self.named_for_a_fault
            and praise >= max(LEAST_REVIEWS, _CLEARLY * complaints)
            and chance.sign_test(praise, complaints) < chance.LEVEL
        )

    @property
    def is_faulted(self) -> bool:
        return self.complaints.evidence >= LEAST_REVIEWS and bool(self.complaints.sure)


class Summariser:
    """Sums up the themes of one file. If it can be helped, no clause is quoted for two."""

    def __init__(
        self,
        texts: Sequence[str],
        copies: Array,
        scored: Scored,
        classes: Sequence[str],
        verdicts: Verdicts,
    ) -> None:
        self._positions, self._copies, self._scored = positions_of(texts), copies, scored
        self._classes, self._verdicts, self._taken = classes, verdicts, set[str]()

    def summary(self, name: str, said: Sequence[Said]) -> Summary:
        mentions = remarks_of(said, self._positions)
        counts = dict.fromkeys(self._classes, 0) | Counter(each.label for each in mentions)
        least = min(_SURE_THEME, median_low([each.strength for each in said] or [0]))
        complaints, praise, others = (
            self._side(name, [each for each in said if each.tone == tone], least)
            for tone in (NEGATIVE, POSITIVE, None)
        )
        return Summary(name, counts, mentions, complaints, praise, others)

    def _side(self, name: str, said: Sequence[Said], least: float) -> Side:
        rows = np.array(sorted(row for each in said for row in self._positions[each.text]), int)
        sure, pinned = [], {}
        for each in said:
            candidate = candidate_of(each, self._positions, self._scored)
            tone = _SURE_AGAINST if _is_against(each, self._scored) else _SURE_TONE
            doubtful = each.chance < tone or each.strength < least
            if (name, candidate.clause) in self._verdicts.pinned:
                pinned[candidate.clause] = candidate
            elif doubtful or candidate.clause in self._verdicts.barred:
                continue
            sure.append(candidate)
        chosen = typical(name, [each for each in sure if each.clause not in pinned], self._taken)
        quoted = [*pinned.values(), *chosen]
        self._taken.update(each.clause for each in quoted)
        evidence = int((~self._copies[rows]).sum())
        return Side(rows, evidence, [each.remark for each in sure], [c.remark for c in quoted])


def positions_of(texts: Iterable[str]) -> Positions:
    positions = defaultdict(list)
    for position, text in enumerate(texts):
        positions[text].append(position)
    return positions


def remarks_of(said: Iterable[Said], positions: Positions) -> list[Remark]:
    """One for every row, copies too, in the order of the rows."""
    return sorted(_remark(each, row) for each in said for row in positions[each.text])


def candidate_of(said: Said, positions: Positions, scored: Scored) -> Candidate:
    on_theme = math.tanh(said.strength / _FULL_STRENGTH)
    clarity = 0.5 * said.chance + 0.4 * on_theme + 0.1 * (not _is_against(said, scored))
    return Candidate(_remark(said, positions[said.text][0]), said.text, clarity)


def _remark(said: Said, position: int) -> Remark:
    return Remark(position, *said.span, said.label, said.confidence)


def _is_against(said: Said, scored: Scored) -> bool:
    """A clause whose tone is not its whole review's is the likeliest to be misjudged."""
    return scored.answers[said.text].tone != said.tone
