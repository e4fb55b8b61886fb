"""Pick the unlabelled rows that are most worth labelling."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import InputError
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.progress import track

MAX_CANDIDATES = 20_000  # A seeded sample of this many stands in for a larger file.
_ROUNDS = 20  # Of k-means.


class Suggestions(NamedTuple):
    """Positions among the texts, in order, and notices of the rows that could not be read."""

    positions: list[int]
    notices: list[str]


def suggest(predictor: Predictor, texts: list[str], count: int, any_language: bool) -> Suggestions:
    """Blank, repeated and unreadable texts are never picked."""
    if count < 1:
        raise InputError(f"Ask for at least one row, not {count}.")
    firsts = {text: position for position, text in reversed(list(enumerate(texts))) if text}
    candidates = np.random.default_rng(0).permutation(sorted(firsts.values()))[:MAX_CANDIDATES]
    # At low effort, all the rows of one language meet the same stage, so their vectors compare.
    looks = predictor.undistilled().look([texts[row] for row in candidates], "low", any_language)
    positions, chances, vectors, unread = [], [], [], Counter[str]()
    for position, look in zip(candidates, track(looks, "Reading", len(candidates)), strict=True):
        if look.stage:
            positions.append(int(position))
            chances.append(look.probabilities)
            vectors.append(look.stage.classifier.model.summaries([look.reading])[0])
        elif look.note:
            unread[look.note] += 1
    if len(positions) > count:
        positions = [positions[i] for i in pick(np.array(chances), np.array(vectors), count)]
    return Suggestions(sorted(positions), unread_notices(unread, "passed over"))


def pick(probabilities: Array, vectors: Array, count: int) -> Array:
    """Cluster the texts whose two likeliest classes are closest, and take one from each centre."""
    ranked = np.sort(probabilities, axis=1)
    doubtful = np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable")[: 100 + 2 * count]
    chosen: list[int] = []
    for cluster in _distances_from_centres(vectors[doubtful].astype(float), count):
        cluster[chosen] = np.inf
        chosen.append(int(cluster.argmin()))
    picked: Array = doubtful[chosen]
    return picked


def _distances_from_centres(points: Array, count: int) -> Array:
    """k-means, seeded as k-means++. A library for it would add 200 MB to the install."""
    random, lengths = np.random.default_rng(0), (points**2).sum(axis=1)

    def squared_distances(centres: Array) -> Array:
        found: Array = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + lengths
        return found

    centres, nearest = np.empty((count, points.shape[1])), np.full(len(points), 4 * lengths.max())
    for i in range(count):
        odds = np.maximum(nearest, 1e-12)
        centres[i] = points[random.choice(len(points), p=odds / odds.sum())]
        nearest = np.minimum(nearest, squared_distances(centres[i, None])[0])
    for _ in range(_ROUNDS):
        clusters = squared_distances(centres).argmin(axis=0)
        for i in np.unique(clusters):
            centres[i] = points[clusters == i].mean(axis=0)
    return squared_distances(centres)
