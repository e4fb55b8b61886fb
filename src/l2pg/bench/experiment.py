"""What a benchmark measures, and its domains as lessons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.bench.data import FOLDS, DomainData, Rows
from l2pg.bench.features import encode
from l2pg.bench.methods import Entrant, PaperEntrant
from l2pg.bench.schedules import SCHEDULES
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.learning.kinds import Aspects, Sentiment
from l2pg.learning.lesson import Lesson
from l2pg.learning.task import split_rows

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

    def lesson(self, name: str, rows: Rows, encoders: Sequence[EncoderSpec]) -> Lesson:
        """Every row is read, whatever its language, so that all methods meet the same rows."""
        features = {
            spec.name: encode(rows.texts, spec, self.cache, self.device, rows.terms)
            for spec in encoders
        }
        foreign = np.zeros(len(rows.labels), bool)
        kind = Aspects() if rows.terms else Sentiment()
        return Lesson(name, rows.texts, rows.labels, foreign, features, kind=kind)


@dataclass(frozen=True, eq=False)
class Split:
    """A domain as a past, as the new task, and as the rows that score it.

    `fresh` marks the scored rows whose text is in no domain's training file.
    """

    past: Lesson
    new: Lesson
    scored: Lesson
    fresh: Array


def split_domains(experiment: Experiment, entrant: Entrant, replicate: int) -> dict[str, Split]:
    encoders, arrange = entrant.encoders(experiment.protocol.encoder), entrant.arrange
    seen = {text for data in experiment.domains.values() for text in data.train.texts}
    splits = {}
    for name, data in experiment.domains.items():
        # A file of development rows is for scoring or for early stopping, and never trains.
        uses_dev = experiment.protocol.development or isinstance(entrant, PaperEntrant)
        rows = data.train + data.dev if data.dev and uses_dev else data.train
        whole = experiment.lesson(name, rows, encoders)
        every = np.arange(len(whole))
        if data.test is None:
            held = _fold(whole.labels, replicate % FOLDS)
            new, scored = whole.take(np.setdiff1d(every, held)), whole.take(held)
            if experiment.protocol.development:
                new, scored = map(new.take, split_rows(new.labels, 1 / 8, 0))
            splits[name] = Split(arrange(whole), arrange(new), scored, np.ones(len(scored), bool))
            continue
        if data.dev:
            held = every[len(data.train.labels) :]
        elif last := data.development_rows:
            held = every[-last:]
        else:
            held = split_rows(whole.labels, 1 / 8, 0)[1]
        if experiment.protocol.development:
            new, scored = arrange(whole.take(np.setdiff1d(every, held))), whole.take(held)
            fresh = np.ones(len(scored), dtype=bool)
        else:
            new = arrange(replace(whole, development=held))
            scored = experiment.lesson(name, data.test, encoders)
            fresh = np.array([text not in seen for text in data.test.texts])
        splits[name] = Split(new, new, scored, fresh)
    return splits


def _fold(labels: Array, fold: int) -> Array:
    """Seeded and stratified: deal each class's shuffled rows out in turn."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    return np.sort(shuffled[np.argsort(labels[shuffled], kind="stable")][fold::FOLDS])
