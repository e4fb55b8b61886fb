"""Pick the unlabelled rows that are most worth labelling."""

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import load_encoder
from l2pg.errors import InputError
from l2pg.inference import Classifier, Predictor
from l2pg.parallel import map_threads
from l2pg.progress import track

MAX_CANDIDATES = 20_000  # A seeded sample of this many stands in for a larger file.


def suggest(predictor: Predictor, texts: list[str], count: int) -> list[int]:
    """Positions in `texts`, in order. Blank and repeated texts are never picked."""
    if count < 1:
        raise InputError(f"Ask for at least one row, not {count}.")
    firsts = {text: position for position, text in reversed(list(enumerate(texts))) if text}
    positions = np.random.default_rng(0).permutation(sorted(firsts.values()))[:MAX_CANDIDATES]
    if len(positions) <= count:
        return sorted(positions.tolist())
    encoder = load_encoder(predictor.encoder, predictor.device)

    def look(position: int) -> tuple[Array, Array]:
        return describe(predictor.classifier, encoder.encode(texts[position]))

    looks = list(track(map_threads(look, positions.tolist()), "Reading", len(positions)))
    return sorted(positions[pick(looks, count)].tolist())


def describe(classifier: Classifier, features: Array) -> tuple[Array, Array]:
    """A text's probabilities, and a vector that is near those of similar texts."""
    return classifier.probabilities(features), classifier.summary(features)


def pick(looks: list[tuple[Array, Array]], count: int) -> Array:
    """Cluster the texts whose two likeliest classes are closest, and take one from each centre."""
    from sklearn.cluster import KMeans

    probabilities, vectors = (np.array(column) for column in zip(*looks, strict=True))
    ranked = np.sort(probabilities, axis=1)
    doubtful = np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable")[: 100 + 2 * count]
    distances = KMeans(count, n_init=1, random_state=0).fit_transform(vectors[doubtful])
    chosen: list[int] = []
    for cluster in distances.T:
        cluster[chosen] = np.inf
        chosen.append(int(cluster.argmin()))
    picked: Array = doubtful[chosen]
    return picked
