"""The clauses of many texts, as arrays with a row for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from l2pg.arrays import Array
from l2pg.data.answers import is_non_answer
from l2pg.encoders import BUNDLED, EncoderSpec
from l2pg.models.clauses import Clauses
from l2pg.models.topics import embed

_FOREIGN_SHARE = 0.05  # Of the texts. Fewer do not outweigh the better English encoder.


@dataclass(frozen=True, eq=False)
class ClauseTable:
    """`owners` has the position in `texts` of each clause's text, and never falls.

    `probabilities` are over a label set, and `topics` are unit vectors from the encoder `space`.
    """

    texts: Sequence[str]
    owners: Array
    spans: Array
    probabilities: Array
    topics: Array
    space: EncoderSpec

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        clauses: Sequence[Clauses | None],
        space: EncoderSpec | None = None,
    ) -> "ClauseTable":
        """In one space, which by default suits the texts' languages.

        Clauses from another are encoded again. A text that it cannot read has none.
        """
        space = space or common_space(clauses)
        read = {
            position: each
            for position, each in enumerate(clauses)
            if each and each.spans and reads(space, each.space)
        }
        if not read:
            nothing = np.zeros((0, 2), int)
            return cls(texts, nothing[:, 0], nothing, np.zeros((0, 0)), np.zeros((0, 0)), space)
        sizes = [len(each.spans) for each in read.values()]
        pieces = [
            texts[position][start:end]
            for position, each in read.items()
            if each.space != space
            for start, end in each.spans
        ]
        again = iter(embed(pieces, space) if pieces else ())
        topics = [
            each.topics if each.space == space else [next(again) for _ in each.spans]
            for each in read.values()
        ]
        return cls(
            texts,
            np.repeat(list(read), sizes),
            np.array([span for each in read.values() for span in each.spans]),
            np.concatenate([each.probabilities for each in read.values()]),
            np.concatenate(topics),
            space,
        )

    def __len__(self) -> int:
        return len(self.owners)

    def clause(self, row: int) -> str:
        start, end = self.spans[row]
        return self.texts[int(self.owners[row])][start:end]

    def clauses(self) -> list[str]:
        places = zip(self.owners.tolist(), self.spans.tolist(), strict=True)
        return [self.texts[owner][start:end] for owner, (start, end) in places]

    @cached_property
    def silent(self) -> Array:
        """Which clauses have no theme as they only decline to answer, as "Nothing." does."""
        return np.fromiter(map(is_non_answer, self.clauses()), bool, len(self))

    def take(self, rows: Array | Sequence[int] | slice) -> "ClauseTable":
        """Some of the clauses, of the same texts."""
        return replace(
            self,
            owners=self.owners[rows],
            spans=self.spans[rows],
            probabilities=self.probabilities[rows],
            topics=self.topics[rows],
        )

    def of_texts(self, positions: Sequence[int] | Array) -> "ClauseTable":
        """The table of just these texts, in this order."""
        starts = np.searchsorted(self.owners, positions)
        sizes = np.searchsorted(self.owners, positions, "right") - starts
        owners = np.repeat(np.arange(len(sizes)), sizes)
        rows = np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners]
        return replace(self.take(rows), texts=[self.texts[i] for i in positions], owners=owners)

    def highest(self, strengths: Array) -> Array:
        """From a row for each clause to one for each text. A text with no clause gets -inf."""
        highest = np.full((len(self.texts), *strengths.shape[1:]), -np.inf)
        if len(self):
            firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
            highest[self.owners[firsts]] = np.maximum.reduceat(strengths, firsts)
        return highest


def reads(space: EncoderSpec, needed: EncoderSpec) -> bool:
    """Whether `space` can read the texts that were given to `needed`."""
    return needed.english_only or not space.english_only


def common_space(clauses: Sequence[Clauses | None]) -> EncoderSpec:
    """The English one, unless enough of the texts need another."""
    counts = Counter(each.space for each in clauses if each)
    common = [each for each, count in counts.items() if count >= _FOREIGN_SHARE * counts.total()]
    return min(common, key=lambda each: each.english_only, default=BUNDLED)
