"""Labelled rows to a task, within a fixed amount of memory."""

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import EncoderSpec, load_encoder
from l2pg.methods import Task
from l2pg.methods.memory import shuffle_classes_first
from l2pg.parallel import map_threads
from l2pg.progress import track
from l2pg.sample import starter_rows
from l2pg.tables import Labelled

MAX_VECTOR_BYTES = 2 * 1024**3  # About 2.8 million tokens of the default encoder.


def encode_task(name: str, rows: Labelled, encoder: EncoderSpec, device: str) -> tuple[Task, Array]:
    """The task, and which rows it holds: all, or a seeded sample if they would not fit.

    Vectors stay in memory, since on disk they would be a copy of the reviews.
    """
    labels = np.array([SENTIMENT.index(label) for label in rows.labels])
    order = shuffle_classes_first(labels, seed=0).tolist()
    encoded = map_threads(load_encoder(encoder, device).encode, [rows.texts[i] for i in order])
    features: dict[int, Array] = {}
    size = 0
    for row, vectors in zip(order, track(encoded, "Encoding", len(order)), strict=True):
        features[row] = vectors
        size += vectors.nbytes
        if size > MAX_VECTOR_BYTES and len(features) >= len(SENTIMENT):
            break
    used = np.array(sorted(features))
    return Task(name, [features[row] for row in used], labels[used]), used


def encode_anchors(encoder: EncoderSpec, device: str) -> Task:
    """A fifth of the sample corpus, to hold a domain still while rows are added to it."""
    return encode_task("anchors", starter_rows(every=5), encoder, device)[0]
