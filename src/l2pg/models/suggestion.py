"""A sheet of the unlabelled rows that are most worth labelling."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import topic_encoder
from l2pg.errors import InputError
from l2pg.models.picking import RANDOM_EVERY, SAMPLE, draw, pick, readable
from l2pg.models.predictor import NOT_ENGLISH, TOO_LONG, Predictor, unread_notices
from l2pg.models.topics import embed
from l2pg.progress import track

_MAX_LABELLED = 1000  # The picker keeps its distance from so many of the labelled texts.


class Positions(list[int]):
    """Positions among the texts, in order. `random` says of each if it was drawn at random."""

    def __init__(self, chosen: Iterable[tuple[int, bool]]) -> None:
        ordered = sorted(chosen)
        super().__init__(position for position, _ in ordered)
        self.random = [random for _, random in ordered]


class Suggestions(NamedTuple):
    """The rows to label, and notices of those that could not be read."""

    positions: Positions
    notices: list[str]


class _Seen(NamedTuple):
    texts: list[str]
    vectors: Array
    chances: Array | None


def suggest(
    predictor: Predictor,
    texts: list[str],
    count: int,
    any_language: bool,
    labelled: Sequence[str] = (),
    own_labels: bool = False,
) -> Suggestions:
    """Blank, repeated, unreadable and `labelled` texts are never picked.

    For `own_labels` that the predictor does not know, the picker goes by topic alone.
    """
    if count < 1:
        raise InputError(f"Ask for at least one row, not {count}.")
    predictor = predictor.undistilled()
    encoders = [stage.encoder for stage in predictor.cascade.stages]
    by_topic = own_labels and predictor.cascade.label_set == SENTIMENT
    view = _by_topic if by_topic else _by_model
    sample = draw(texts, labelled, max(SAMPLE, RANDOM_EVERY * count))
    spare, pickable = (readable(side, encoders, any_language) for side in sample)
    unread = Counter({NOT_ENGLISH: sum(map(len, sample)) - len(spare) - len(pickable)})

    seen = view(predictor, pickable, any_language)
    wanted, random = max(count // RANDOM_EVERY, count - len(seen.texts)), list[str]()
    rest = iter(spare)
    unread[TOO_LONG] = len(pickable) - len(seen.texts)
    while more := list(islice(rest, wanted - len(random))):
        random += (read := view(predictor, more, any_language).texts)
        unread[TOO_LONG] += len(more) - len(read)
    # Not the random rows: were the picks to keep away from those, their score would be too low.
    known = list(islice(dict.fromkeys(filter(None, labelled)), _MAX_LABELLED))
    near = view(predictor, known, any_language).vectors
    picked = [seen.texts[i] for i in pick(seen.vectors, seen.chances, near, count - len(random))]

    firsts = {text: position for position, text in reversed(list(enumerate(texts)))}
    chosen = [(firsts[text], side is random) for side in (random, picked) for text in side]
    return Suggestions(Positions(chosen), unread_notices(unread, "passed over", predictor.cascade))


def _by_model(predictor: Predictor, texts: list[str], any_language: bool) -> _Seen:
    # At low effort, all the rows of one language meet the same stage, so their vectors compare.
    results = track(predictor.score(texts, "low", any_language), "Reading", len(texts))
    read, vectors, chances = [], [], []
    for text, scored in zip(texts, results, strict=True):
        if scored.stage:
            read.append(text)
            vectors.append(scored.stage.classifier.model.summaries([scored.reading])[0])
            chances.append(scored.probabilities)
    return _Seen(read, np.array(vectors), np.array(chances))


def _by_topic(predictor: Predictor, texts: list[str], any_language: bool) -> _Seen:
    vectors = embed(texts, topic_encoder(predictor.cascade.stages[0].encoder), predictor.device)
    read = np.flatnonzero(vectors.any(axis=1))
    return _Seen([texts[row] for row in read], vectors[read], None)
