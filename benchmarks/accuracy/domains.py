"""A benchmark's training rows, encoded, for the scripts that study the merge's own networks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.bench.data import Rows, as_rows, load_folder
from l2pg.bench.features import encode
from l2pg.data.corpus import anchor_sample, starter_sample
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import EncoderSpec
from l2pg.learning.cnn.average import Lender
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import CNN
from l2pg.models.metrics import Scores


@dataclass(frozen=True)
class Pool:
    tasks: dict[str, Task]
    starter: Task
    anchors: Task

    def lender(self, task: Task) -> Lender:
        merge = Merge()
        return Lender(task.counts, merge.contribution(merge.base(task), task), task.public)


def load_pool(folder: Path, encoder: EncoderSpec, cache: Path) -> Pool:
    def task(name: str, rows: Rows) -> Task:
        return Task(name, encode(rows.texts, encoder, cache, "cpu"), rows.labels)

    tasks = {name: task(name, data.train) for name, data in load_folder(folder).items()}
    starter, anchors = as_rows(starter_sample()), as_rows(anchor_sample())
    return Pool(tasks, replace(task("starter", starter), public=True), task("anchors", anchors))


def chances(network: Tensors, rows: Task) -> Array:
    classes = SENTIMENT.with_rows(rows.counts)
    classifier = Classifier(CNN(network), SENTIMENT, classes, Settings().temperature)
    return classifier.probabilities(classifier.read(rows.features))


def score(network: Tensors, rows: Task) -> dict[str, float]:
    found = chances(network, rows)
    scores = Scores.of(SENTIMENT, found, rows.labels)
    loss = -np.log(found[np.arange(len(rows)), rows.labels]).mean()
    return {"accuracy": 100 * scores.accuracy, "macro_f1": 100 * scores.macro_f1, "loss": loss}


def mean_scores(scores: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
