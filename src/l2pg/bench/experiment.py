"""What a benchmark measures, and its domains as tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.bench.data import FOLDS, DomainData, Rows
from l2pg.bench.features import encode
from l2pg.bench.schedules import SCHEDULES
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.methods import Task
from l2pg.methods.memory import shuffle_classes_first

ALL = "all"


@dataclass(frozen=True)
class Protocol:
    """Every choice that changes a result, besides the method and the data.

    `development` scores development rows and leaves the test rows alone. `isolated` keeps the
    benchmark's other domains out of the past. `continual` is how many replicates also record
    the accuracy matrix. `calibrate` is how many also run the held-out split of `learn`, which
    changes no prediction but fits the temperature.
    """

    encoder: EncoderSpec
    labels: tuple[str, ...] = (ALL,)
    draws: int = 1
    schedule: str = "halving"
    development: bool = False
    isolated: bool = False
    continual: int = 0
    calibrate: int = 0

    def __post_init__(self) -> None:
        if self.schedule not in SCHEDULES:
            raise InputError(f"--schedule is one of {', '.join(SCHEDULES)}, not '{self.schedule}'.")


@dataclass(frozen=True, eq=False)
class Experiment:
    """`extra_past` is learned before the benchmark's own domains, and never scored."""

    protocol: Protocol
    domains: Mapping[str, DomainData]
    extra_past: Mapping[str, Rows] = field(default_factory=dict)
    cache: Path | None = None
    device: str = "cpu"

    def task(self, name: str, rows: Rows, encoder: EncoderSpec) -> Task:
        return Task(name, encode(rows.texts, encoder, self.cache, self.device), rows.labels)


@dataclass(frozen=True)
class Split:
    """A domain as a past, as the new task, and as the rows that score it.

    `fresh` marks the scored rows whose text is in no domain's training file.
    """

    past: Task
    new: Task
    scored: Task
    fresh: Array


def split_domains(experiment: Experiment, encoder: EncoderSpec, replicate: int) -> dict[str, Split]:
    seen = {text for data in experiment.domains.values() for text in data.train.texts}
    splits = {}
    for name, data in experiment.domains.items():
        whole = experiment.task(name, data.train, encoder)
        every = np.arange(len(whole))
        if data.test is None:
            held = _fold(whole.labels, replicate % FOLDS)
            new, scored = whole.take(np.setdiff1d(every, held)), whole.take(held)
            if experiment.protocol.development:
                new, scored = map(new.take, new.split(1 / 8, 0))
            splits[name] = Split(whole, new, scored, np.ones(len(scored), dtype=bool))
            continue
        held = (
            every[-data.development_rows :] if data.development_rows else whole.split(1 / 8, 0)[1]
        )
        if experiment.protocol.development:
            new, scored = whole.take(np.setdiff1d(every, held)), whole.take(held)
            fresh = np.ones(len(scored), dtype=bool)
        else:
            new, scored = (
                replace(whole, development=held),
                experiment.task(name, data.test, encoder),
            )
            fresh = np.array([text not in seen for text in data.test.texts])
        splits[name] = Split(new, new, scored, fresh)
    return splits


def _fold(labels: Array, fold: int) -> Array:
    """Seeded and stratified: deal each class's shuffled rows out in turn."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    return np.sort(shuffled[np.argsort(labels[shuffled], kind="stable")][fold::FOLDS])


def draw_labels(task: Task, count: int, seed: int) -> Task:
    """`count` rows at random, among them at least one of each class."""
    return task.take(shuffle_classes_first(task.labels, seed)[:count])
