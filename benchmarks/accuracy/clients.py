"""A benchmark's domains as clients of a new store. The vectors are encoded once, and cached."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from benchmarks.harness import Run
from l2pg.bench.data import load_folder
from l2pg.bench.experiment import Experiment, Protocol, Split, split_domains
from l2pg.bench.methods import MergeEntrant
from l2pg.encoders import BUNDLED
from l2pg.learning.fitting import fit
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings, derive_seed
from l2pg.learning.snapshot import Snapshot
from l2pg.learning.task import draw_rows
from l2pg.learning.upgrade import bundled_starter
from l2pg.models.cascade import Cascade

METHOD = MergeEntrant()
NEW_STORE = bundled_starter(BUNDLED, Settings())


def splits(run: Run, data: str, development: bool = False) -> dict[str, Split]:
    protocol = Protocol(BUNDLED, development=development)
    (cache := run.work / "vectors").mkdir(exist_ok=True)
    return split_domains(Experiment(protocol, load_folder(run.data / data), cache=cache), METHOD, 0)


def drawn(lesson: Lesson, labels: int | None, draw: int = 0) -> Lesson:
    """So many of its rows, or with None all of them, in the order that `learn` gives them."""
    if labels is None:
        return lesson
    rows = draw_rows(lesson.labels, derive_seed(0, lesson.name, draw))[:labels]
    return METHOD.arrange(lesson.take(rows))


def after(lenders: Iterable[Lesson]) -> Snapshot:
    """A new store that has learned these clients."""
    return METHOD.finish(reduce(METHOD.lend, lenders, NEW_STORE))


def learn(snapshot: Snapshot, lesson: Lesson) -> Snapshot:
    return fit(METHOD, snapshot, lesson)


def cascade(snapshot: Snapshot, name: str) -> Cascade:
    return snapshot.cascade(snapshot.domains[name])


def score(judge: Cascade, scored: Lesson) -> dict[str, float]:
    scores = scored.scores(judge.among(scored.classes))
    return {"accuracy": 100 * scores.accuracy, "macro_f1": 100 * scores.macro_f1}


def mean(scores: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
