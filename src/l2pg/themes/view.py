"""A file's clauses as points, and the few directions that cover most of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array
from l2pg.models.background import background
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import SCALE
from l2pg.models.themes import CENTRE, Rule, Themes
from l2pg.models.topics import unit
from l2pg.themes.phrases import Lexicon, Phrase

NEAR, SURE = 0.27, 0.35  # Between these lies the likeness from which a clause has a theme.
SLACK = 0.05  # A clause may have a second theme, though it is this much less like it.

_MOST_CLAUSES = 5000  # That groups are fitted on.
_MEAN = 0.6  # How much of a file's mean is taken out. With all of it, its main subject would go.
_COMPLAINTS = 2.0  # What all the complaints add to the weight of all the clauses.
_ANCHOR = 0.25  # The weight of a theme's phrase, beside one for its clauses.
_ALIKE = 0.55  # The cosine at which two phrases stand for the same theme.
#: The cosine between a phrase and its seed if its clauses are about it, by whether the encoder is
#: English only. A multilingual one knows single words less well.
_MEANT = {True: 0.83, False: 0.65}


@dataclass(frozen=True, eq=False)
class View:
    """Clauses as seen from among a file's own, with no regard to praise or blame.

    It is a linear map of the points that rules weigh, so a likeness here is such a rule.
    """

    themes: Themes
    origin: Array
    blame: Array
    unseen: Array

    @classmethod
    def of(cls, table: ClauseTable, themes: Themes, brands: Iterable[Array] = ()) -> "View":
        _, complaints, praise = background(table.space)
        points = themes.points(some_of(table))
        origin = _MEAN * points.sum(axis=0) / (len(points) + 20)  # A few are no background.
        blame = unit((complaints - praise).mean(axis=0))
        return cls(themes, origin, blame, np.linalg.qr(np.array([blame, *brands]).T).Q)

    def place(self, points: Array) -> Array:
        moved = points - self.origin
        placed: Array = moved - moved @ self.unseen @ self.unseen.T
        return placed

    def points(self, table: ClauseTable) -> Array:
        return self.place(self.themes.points(table))

    def weights(self, table: ClauseTable) -> Array:
        """What each clause counts for. A long review says more, but not in proportion."""
        complains = 1 / (1 + np.exp(1 - 20 * self.themes.points(table) @ self.blame))
        sizes = np.bincount(table.owners)[table.owners]
        weights: Array = (1 + _COMPLAINTS * complains / (complains.mean() + 0.1)) / np.sqrt(sizes)
        return weights.astype(np.float32)

    def meanings(self, phrases: Sequence[Phrase]) -> Array:
        topics = np.array([phrase.topic for phrase in phrases], np.float32)
        return unit(self.place(topics.reshape(-1, len(self.origin))))

    def seeds(self, points: Array, phrases: Sequence[Phrase]) -> Array:
        """Halfway between each phrase and the clauses that hold it."""
        sums = np.array([points[phrase.rows].sum(axis=0) for phrase in phrases], np.float32)
        return unit(unit(sums.reshape(-1, len(self.origin))) + self.meanings(phrases))

    def floor(self, points: Array, lexicon: Lexicon) -> Array:
        """How like a theme each clause must be, to be more than small talk or a bare verdict."""
        asides = unit(background(self.themes.space)[0] - self.themes.weights[CENTRE])
        asides = np.vstack([unit(self.place(asides)), self.seeds(points, lexicon.goods)])
        floor: Array = np.maximum((points @ asides.T).max(axis=1), NEAR)
        return floor

    def middles(self, points: Array, weights: Array, lexicon: Lexicon, count: int) -> Array:
        """Unit vectors for at most `count` themes, from the one that covers most."""
        if not lexicon.phrases:
            return points[:0]
        floor = self.floor(points, lexicon)
        seeds, meanings = self.seeds(points, lexicon.phrases), self.meanings(lexicon.phrases)

        likeness, covered, chosen = seeds @ points.T, floor, list[int]()
        meant = (seeds * meanings).sum(axis=1) > _MEANT[self.themes.space.english_only]
        gains = np.where(meant, np.inf, 0)
        while len(chosen) < count and gains[best := int(gains.argmax())] > 0:
            # Gains only fall, so one that is still the largest when brought up to date wins.
            gains[best] = np.maximum(likeness[best] - covered, 0) @ weights
            if gains[best] > 0 and gains.argmax() == best:
                chosen.append(best)
                covered = np.maximum(covered, likeness[best])
                gains[seeds @ seeds[best] >= _ALIKE] = 0

        middles: Array = seeds[chosen]
        for _ in range(3 * bool(chosen)):
            members = nearest(points @ middles.T, floor)
            middles = unit(unit((members.T * weights) @ points) + _ANCHOR * seeds[chosen])
        return middles

    def linear(self, slopes: Array, least: float | Array) -> Array:
        """The weights of the rules that match where a clause's likeness is over `least`."""
        biases = -least - slopes @ self.origin
        weights: Array = SCALE * np.column_stack([slopes, np.zeros(len(slopes)), biases])
        return weights


def some_of(table: ClauseTable) -> ClauseTable:
    return table.take(slice(None, None, len(table) // _MOST_CLAUSES + 1))


def nearest(fits: Array, floor: Array | float) -> Array:
    """In each row, the best column if it is over the floor."""
    best: Array = fits >= np.maximum(fits.max(axis=1, initial=-1), floor)[:, None]
    return best


def competing(middles: Array, ridge: float) -> Array:
    """A ridge regression tells each from the others. The less the `ridge`, the more so."""
    slopes = np.linalg.solve(middles @ middles.T + ridge * np.eye(len(middles)), middles)
    return np.asarray(unit(slopes), np.float32)


def found_rules(names: Iterable[str]) -> list[Rule]:
    return [Rule(name, name, origin="found") for name in names]
