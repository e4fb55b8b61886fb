"""Candidates for `--encoder multilingual`, in int8, with the starter alone and with labels.

The foreign texts are those of `languages.tsv`, in fifteen languages. Their labels come from its
development part, which is scored half by half. They are plainer than real reviews, so each
candidate also reads real English sentences: a sample of Sentences-10, with its domains pooled.
"""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.data import classes, development_split, languages, pooled
from benchmarks.harness import Run, arguments
from l2pg.bench.data import Rows, load_folder
from l2pg.encoders import PRESETS, EncoderSpec, resolve
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Snapshot
from l2pg.learning.task import draw_rows, split_rows
from l2pg.models.metrics import Scores
from l2pg.store import disk
from l2pg.store.starter import starter_folder

ENGLISH_ROWS = 1000  # To learn from, and again to score.

#: The rows to learn from, and the rows to score.
Trial = tuple[Rows, Rows]


def trials(sentences10: Path, part: str) -> dict[str, list[Trial]]:
    domains = load_folder(sentences10).values()
    train, scored = map(pooled, zip(*map(development_split, domains), strict=True))
    labelled = pooled(languages("development").values())
    first, second = map(labelled.take, split_rows(labelled.labels, 1 / 2, 0))
    foreign = [(first, second), (second, first)]
    if part == "test":
        scored = pooled(data.test for data in domains if data.test)
        foreign = [(labelled, pooled(languages("test").values()))]
    train = train.take(draw_rows(train.labels, 0)[:ENGLISH_ROWS])
    scored = scored.take(draw_rows(scored.labels, 0)[:ENGLISH_ROWS])
    return {"foreign": foreign, "english": [(train, scored)]}


def figures(encoder: EncoderSpec, cases: list[Trial]) -> dict[str, dict[str, float]]:
    def lesson(rows: Rows) -> Lesson:
        return encode_lesson("new", rows.texts, classes(rows), [encoder]).lesson

    def score(snapshot: Snapshot, name: str, rows: Lesson) -> Scores:
        return rows.scores(snapshot.cascade(snapshot.domains[name]))

    starter = disk.load(starter_folder(DEFAULT_METHOD, encoder))
    before, after = [], []
    for train, scored in (map(lesson, case) for case in cases):
        before.append(score(starter, STARTER, scored))
        after.append(score(Merge().learn(starter, train), "new", scored))
    labels = round(np.mean([len(train.labels) for train, _ in cases]))
    totals = {0: sum(before[1:], before[0]), labels: sum(after[1:], after[0])}
    return {
        f"{count} labels": {"accuracy": 100 * each.accuracy, "macro_f1": 100 * each.macro_f1}
        for count, each in totals.items()
    }


def measure(candidate: str, groups: dict[str, list[Trial]]) -> dict[str, object]:
    model, _, layers = candidate.rpartition(":")
    encoder = replace(resolve(model), name="multilingual", layers=int(layers), english_only=False)
    with mock.patch.dict(PRESETS, multilingual=encoder):  # A preset always runs in int8.
        return {name: figures(encoder, cases) for name, cases in groups.items()}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("candidates", nargs="+", metavar="MODEL:LAYERS")
    parser.add_argument("--development", action="store_true", help="Score development rows.")
    run = Run(parser)
    groups = trials(run.data / "sentences10", "development" if run.given.development else "test")
    for candidate in run.given.candidates:
        run.measure(candidate, measure, candidate, groups)
