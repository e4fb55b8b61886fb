"""Find a file's themes. Each of its phrases stands for the clauses that are like its own.

Those that cover most of what is said are chosen greedily, with complaints counting for more, and
then move to the middle of their clauses as in k-means. Only words and topic vectors are read, and
never a classifier, so no lender has any bearing on what is found.
"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from zlib import crc32

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import InputError, option
from l2pg.models.aspects import MAX_KEPT
from l2pg.models.background import background
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import SCALE, no_themes
from l2pg.models.themes import CENTRE, Rule, Themes
from l2pg.models.topics import unit
from l2pg.parallel import single_threaded_blas
from l2pg.themes.naming import KEPT_USES, Name, name_groups
from l2pg.themes.phrases import LEAST_REVIEWS, Lexicon, Phrase, read_lexicon

MAX_THEMES = 60
_PROPOSALS = 5  # The most new themes, by default, beside kept ones.
_SAMPLE_CHARACTERS = 1_200_000  # About 20,000 clauses.
_LONG_TEXT = 20_000  # Characters. Longer texts join the sample last, so that a few cannot fill it.
_MOST_CLAUSES = 5000  # That groups are fitted on.

_MEAN = 0.6  # How much of a file's mean is taken out. With all of it, its main subject would go.
_COMPLAINTS = 2.0  # What all the complaints add to the weight of all the clauses.
_ANCHOR = 0.25  # The weight of a theme's phrase, beside one for its clauses.
_RIDGE = 5.0  # The less, the more a rule discounts what it shares with the others.
_NEAR, _SURE = 0.27, 0.35  # Between these lies the likeness from which a clause has a theme.
_SLACK = 0.05  # A clause may have a second theme, though it is this much less like it.
_ALIKE = 0.55  # The cosine at which two phrases stand for the same theme.
_MEANT = 0.83  # The cosine between a phrase and its seed, if its clauses are about it.
_REPEATS = 0.5  # The share of a theme's clauses that another may have too.
_NEWS = 0.02  # The share of the reviews that a proposed theme must add.


def sample(texts: Iterable[str]) -> list[str]:
    """Enough distinct texts to find themes on, which do not depend on their order."""
    shuffled = sorted(
        set(filter(None, texts)),
        key=lambda text: (len(text) > _LONG_TEXT, crc32(text.encode()), text),
    )
    return shuffled[: bisect(list(accumulate(map(len, shuffled))), _SAMPLE_CHARACTERS) or 1]


def find(
    table: ClauseTable, count: int | None = None, kept: Themes | None = None, uses: int = KEPT_USES
) -> Themes:
    """The `kept` themes as they are, and at most `count` new ones from what they miss.

    A name must be one that so many distinct reviews use. Fewer `uses` add themes, and change none.
    """
    if count is not None and not 0 < count <= MAX_THEMES:
        raise InputError(f"{option('count')} is from 1 to {MAX_THEMES} themes, not {count}.")
    themes, table = kept or no_themes(table.space), _sampled(table)
    usual = _PROPOSALS if themes.names else 16 if len(table.texts) >= 1000 else 12
    count = min(count or usual, MAX_KEPT - len(themes.names))
    if not len(table):
        return themes
    with single_threaded_blas():
        known = themes.alone().rule_strengths(table) > 0
        lexicon = read_lexicon(table, themes.weights[CENTRE])
        view = _View.of(table, themes, lexicon.brands)
        points, weights = view.points(table), view.weights(table)
        middles = view.middles(
            points, weights * ~known.any(axis=1), lexicon, count + count // 3 + 2
        )
        least = max(LEAST_REVIEWS, _NEWS * len(table.texts) * bool(themes.names))
        nearest = _nearest(points @ middles.T, view.floor(points, lexicon))
        slopes = _competing(middles, _RIDGE)
        fits = points @ slopes.T
        bounds = np.array([_bound(*each) for each in zip(fits.T, nearest.T, strict=True)])
        chosen = _distinct(fits > bounds, known, table, least)
        taken = [name for rule in themes.rules for name in (rule.name, rule.theme)]
        likeness = slopes[chosen] @ view.meanings(lexicon.phrases).T
        names = name_groups((fits > bounds)[:, chosen], weights, lexicon.phrases, likeness, taken)
    named = [(place, name) for place, name in zip(chosen, names, strict=True) if name][:count]
    found = {place: name.text for place, name in named if name.uses >= uses}
    return themes.extended(_rules(found.values()), view.linear(slopes, bounds)[list(found)])


def _bound(fits: Array, nearest: Array) -> float:
    """The likeness from which a rule best picks the clauses that are nearest to it, by F1."""
    order = np.argsort(-fits)
    hits = np.cumsum(nearest[order])
    best = (hits / (np.arange(1, len(fits) + 1) + nearest.sum())).argmax()
    return float(np.clip(fits[order[best]] - _SLACK, _NEAR, _SURE))


def group(
    table: ClauseTable, rows: Sequence[int] | Array, count: int | None = None
) -> list[tuple[str, list[int]]]:
    """Name the groups of like clauses among `rows`, largest first. Some clauses are in none."""
    themes, chosen = no_themes(table.space), np.sort(np.asarray(rows, int))
    with single_threaded_blas():
        groups = _groups(table.take(chosen), themes, count or 8, _NEAR, ())
    found = [(name.text, chosen[members].tolist()) for name, members in groups]
    return sorted(found, key=lambda each: -len(each[1]))


def with_group(
    themes: Themes, name: str, table: ClauseTable, rows: Sequence[int] | Array
) -> Themes:
    """With a new theme, of the clauses that are like these."""
    view = _View.of(table, themes)
    with single_threaded_blas():
        points = view.points(table.take(np.asarray(rows)))
        slope = unit(points.sum(axis=0))
        least = np.clip(np.quantile(points @ slope, 0.1), _NEAR, _SURE)
        return themes.extended(_rules([themes.free(name)]), view.linear(slope[None], least))


def split(themes: Themes, name: str, table: ClauseTable) -> Themes:
    """Two themes in the place of one. A merged theme falls into its parts again."""
    places = themes.places(name)
    rest = themes.take([place for place in range(len(themes.rules)) if place not in places])
    if len(places) > 1:
        return themes.parted(name)
    rows = np.flatnonzero(themes.alone().only([name]).strengths(table)[:, 0] > 0)
    with single_threaded_blas():
        halves = _groups(table.take(rows), themes, 2, -np.inf, rest.names)
        if sum(half.uses >= KEPT_USES for half, _ in halves) < 2:
            raise InputError(f"'{name}' cannot be split, since its clauses are few or all alike.")
        view = _View.of(table, themes)
        points = view.points(table)
        sums = np.array([points[rows[members]].sum(axis=0) for _, members in halves])
        slopes = _competing(unit(sums), _RIDGE / 10)
        # Each takes as many clauses as its half has, so that together they stand for the whole.
        least = [
            np.quantile(points @ slope, 1 - members.sum() / len(table))
            for slope, (_, members) in zip(slopes, halves, strict=True)
        ]
        rules = _rules(half.text for half, _ in halves)
        return rest.extended(rules, view.linear(slopes, np.array(least) - _SLACK / 5))


@dataclass(frozen=True, eq=False)
class _View:
    """Clauses as seen from among a file's own, with no regard to praise or blame.

    It is a linear map of the points that rules weigh, so a likeness here is such a rule.
    """

    themes: Themes
    origin: Array
    blame: Array
    unseen: Array

    @classmethod
    def of(cls, table: ClauseTable, themes: Themes, brands: Iterable[Array] = ()) -> "_View":
        _, complaints, praise = background(table.space)
        points = themes.points(_some(table))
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
        floor: Array = np.maximum((points @ asides.T).max(axis=1), _NEAR)
        return floor

    def middles(self, points: Array, weights: Array, lexicon: Lexicon, count: int) -> Array:
        """Unit vectors for at most `count` themes, from the one that covers most."""
        if not lexicon.phrases:
            return points[:0]
        floor = self.floor(points, lexicon)
        seeds, meanings = self.seeds(points, lexicon.phrases), self.meanings(lexicon.phrases)

        likeness, covered, chosen = seeds @ points.T, floor, list[int]()
        gains = np.where((seeds * meanings).sum(axis=1) > _MEANT, np.inf, 0)
        while len(chosen) < count and gains[best := int(gains.argmax())] > 0:
            # Gains only fall, so one that is still the largest when brought up to date wins.
            gains[best] = np.maximum(likeness[best] - covered, 0) @ weights
            if gains[best] > 0 and gains.argmax() == best:
                chosen.append(best)
                covered = np.maximum(covered, likeness[best])
                gains[seeds @ seeds[best] >= _ALIKE] = 0

        middles: Array = seeds[chosen]
        for _ in range(3 * bool(chosen)):
            members = _nearest(points @ middles.T, floor)
            middles = unit(unit((members.T * weights) @ points) + _ANCHOR * seeds[chosen])
        return middles

    def linear(self, slopes: Array, least: float | Array) -> Array:
        """The weights of the rules that match where a clause's likeness is over `least`."""
        biases = -least - slopes @ self.origin
        return SCALE * np.column_stack([slopes, np.zeros(len(slopes)), biases])


def _sampled(table: ClauseTable) -> ClauseTable:
    """The clauses of a sample of the texts, in the sample's order."""
    positions = {table.texts[position]: position for position in np.unique(table.owners).tolist()}
    return table.of_texts([positions[text] for text in sample(table.texts) if text in positions])


def _some(table: ClauseTable) -> ClauseTable:
    return table.take(slice(None, None, len(table) // _MOST_CLAUSES + 1))


def _distinct(members: Array, known: Array, table: ClauseTable, least: float) -> list[int]:
    """The columns that have enough reviews of their own, and repeat no earlier or `known` one."""
    chosen, missed = list[int](), ~known.any(axis=1)
    for place, own in enumerate(members.T):
        shared = [(own & ~missed).sum(), *members[own][:, chosen].sum(axis=0)]
        reviews = len(np.unique(table.owners[own & missed]))
        if reviews >= least and max(shared) <= _REPEATS * own.sum():
            chosen.append(place)
    return chosen


def _nearest(fits: Array, floor: Array | float) -> Array:
    """In each row, the best column if it is over the floor."""
    nearest: Array = fits >= np.maximum(fits.max(axis=1, initial=-1), floor)[:, None]
    return nearest


def _competing(middles: Array, ridge: float) -> Array:
    slopes = np.linalg.solve(middles @ middles.T + ridge * np.eye(len(middles)), middles)
    return unit(slopes).astype(np.float32)


def _groups(
    table: ClauseTable, themes: Themes, count: int, least: float, taken: Sequence[str]
) -> list[tuple[Name, Array]]:
    """Each clause goes to the nearest group, if it is that near."""
    if not len(table):
        return []
    view, some = _View.of(table, themes), _some(table)
    lexicon, weights = read_lexicon(some, themes.weights[CENTRE]), view.weights(some)
    if not len(middles := view.middles(view.points(some), weights, lexicon, count)):
        return []

    def members(clauses: ClauseTable) -> Array:
        return _nearest(view.points(clauses) @ middles.T, least)

    likeness = middles @ view.meanings(lexicon.phrases).T
    names = name_groups(members(some), weights, lexicon.phrases, likeness, taken)
    return [(name, own) for name, own in zip(names, members(table).T, strict=True) if name]


def _rules(names: Iterable[str]) -> list[Rule]:
    return [Rule(name, name, origin="found") for name in names]
