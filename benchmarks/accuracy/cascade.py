"""Accuracy and calibration of each kind of store at each effort, for `peer_speed.py` to time.

    python -m benchmarks.accuracy.cascade CACHE STORES MIX16 SENTENCES10 > results/cascade.json

A benchmark's training rows are pooled as one client's. A new store learns them with all their
labels, and is distilled on their texts. The stores stay in STORES, and a rerun resumes from them.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from l2pg import Store
from l2pg.arrays import Array, Tensors
from l2pg.bench.data import Rows, load_folder
from l2pg.bench.features import encode
from l2pg.encoders import PRESETS
from l2pg.learning.assessment.held_out import learn_and_assess
from l2pg.learning.distilling import token_ids, train_student
from l2pg.learning.lesson import Lesson, fixed_order
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.task import Task
from l2pg.learning.upgrade import add_track
from l2pg.models.cascade import EFFORTS
from l2pg.models.metrics import Scores
from l2pg.store import disk
from l2pg.store.starter import starter_folder

DOMAIN = "client"
ENCODERS = (PRESETS["default"], PRESETS["accurate"])


class Borrower(Merge):
    """No one borrows from the client, so its contribution is left untrained."""

    def contribution(self, base: Tensors, task: Task) -> Tensors:
        return base


def pooled(tables: Sequence[Rows], cache: Path, accurate_rows: int | None = None) -> Lesson:
    features: dict[str, list[Array | None]] = {spec.name: [] for spec in ENCODERS}
    for rows, (spec, most) in product(tables, zip(ENCODERS, (None, accurate_rows), strict=True)):
        read = encode(rows.texts[:most], spec, cache, "cpu")
        features[spec.name] += [*read, *[None] * (len(rows.texts) - len(read))]
    texts = [text for rows in tables for text in rows.texts]
    labels = np.concatenate([rows.labels for rows in tables])
    return Lesson(DOMAIN, texts, labels, np.zeros(len(texts), bool), features)


def kept(folder: Path, make: Callable[[], Snapshot]) -> Snapshot:
    if not disk.exists(folder):
        snapshot = make()
        with disk.writing(folder):
            disk.save(folder, snapshot)
    return disk.load(folder)


def accurate(lesson: Lesson) -> Snapshot:
    later = disk.load(starter_folder(DEFAULT_METHOD, PRESETS["accurate"]))
    new = add_track(disk.load(Store.starter().path), later, Settings())
    return learn_and_assess(Borrower(), new, replace(lesson, private=True))[0]


def first_stage(known: Snapshot) -> Snapshot:
    """Stages learn apart, so this is what a default store would have learned."""
    domains = {
        name: replace(domain, fits={"default": domain.fits["default"]})
        for name, domain in known.domains.items()
    }
    return Snapshot(known.method, {"default": replace(known.tracks["default"], sure=0)}, domains)


def distilled(known: Snapshot, lesson: Lesson) -> Snapshot:
    """As `distil` does, but from vectors that are already made."""
    domain = known.domains[DOMAIN]
    teacher = known.cascade(domain)
    answers, ids = lesson.answers(teacher).probabilities, token_ids(ENCODERS[0], lesson.texts)
    student = train_student(teacher.stages[0], lesson.texts, ids, answers, Settings())
    return known.with_domain(DOMAIN, replace(domain, distilled=student.distilled))


def measure(known: Snapshot, test: Lesson, ends: Array) -> Iterator[dict[str, Any]]:
    """Accuracy is a mean over the benchmark's domains, whose test rows stop at `ends`."""
    cascade, ids = known.cascade(known.domains[DOMAIN]), token_ids(ENCODERS[0], test.texts)
    words = replace(test, features={ENCODERS[0].name: ids})

    every = np.arange(len(test))
    scored = {
        each: (words if each.distilled else test).score(each, every) for each in cascade.stages
    }
    for effort in EFFORTS if cascade.stages[1:] else ("normal",):
        chances, stages = cascade.answer(test.foreign, effort, lambda s, rows: scored[s][rows])
        right = np.split(chances.argmax(axis=1) == test.labels, ends[:-1])
        yield {
            "effort": effort,
            "domain": DOMAIN,
            "accuracy": round(100 * float(np.mean([each.mean() for each in right])), 2),
            "calibration_error": round(Scores.of(test.label_set, chances, test.labels).ece, 3),
            "answered": {
                stage.name: round(float((stages == position).mean()), 3)
                for position, stage in enumerate(cascade.stages)
            },
        }


def run(
    folder: Path, cache: Path, stores: Path, accurate_rows: int | None
) -> Iterator[dict[str, Any]]:
    domains = load_folder(folder).values()
    train = pooled([data.train for data in domains], cache, accurate_rows)
    train = train.take(fixed_order(train.texts, train.labels))
    tests = [data.test for data in domains if data.test]
    test, ends = pooled(tests, cache), np.cumsum([len(rows.texts) for rows in tests])
    both = kept(stores / "accurate", lambda: accurate(train))
    first = kept(stores / "default", lambda: first_stage(both))
    for store, known in {
        "default": first,
        "default-distilled": kept(stores / "default-distilled", lambda: distilled(first, train)),
        "accurate": both,
        "accurate-distilled": kept(stores / "accurate-distilled", lambda: distilled(both, train)),
    }.items():
        for found in measure(known, test, ends):
            yield {"data": folder.name, "store": store, **found}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("stores", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument(
        "--accurate-rows",
        type=int,
        help="To save time, Flan-T5 reads only so many training rows of each domain.",
    )
    given = parser.parse_args()
    rows = [
        row
        for folder in given.folders
        for row in run(folder, given.cache, given.stores / folder.name, given.accurate_rows)
    ]
    print(json.dumps(rows, indent=1))
