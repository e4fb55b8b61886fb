"""What a later stage adds, and what a distilled one costs.

A new store with the accurate stage learns each domain, which is then scored on its test rows at
each effort. `low` is the bundled encoder alone, and `flan` is Flan-T5 alone. Flan-T5 is slow, so
Mix-16 has only its first two domains, and there is one draw of labels. For the distilled stage, one
domain learns 1,000 of all the training rows, and is distilled on 5,000 of their texts.
"""

import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.accuracy import clients
from benchmarks.harness import Run, arguments, seconds
from l2pg import Store
from l2pg.bench.data import as_rows, load_folder
from l2pg.bench.experiment import Experiment, Protocol, Split, split_domains
from l2pg.data.corpus import starter_sample
from l2pg.encoders import PRESETS
from l2pg.learning import changes
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import STARTER, Snapshot
from l2pg.learning.upgrade import empty_snapshot
from l2pg.models.cascade import EFFORTS

TIMED_ROWS = 1000


def accurate_store(run: Run, name: str, domains: int | None) -> tuple[Snapshot, list[Split]]:
    (cache := run.work / "vectors").mkdir(exist_ok=True)
    chosen = dict(islice(load_folder(run.data / name).items(), domains))
    experiment = Experiment(Protocol(PRESETS["accurate"]), chosen, cache=cache)
    encoders = clients.METHOD.encoders(PRESETS["accurate"])
    starter = replace(experiment.lesson(STARTER, as_rows(starter_sample()), encoders), public=True)
    store = clients.METHOD.lend(empty_snapshot(encoders, Settings()), starter)
    return store, list(split_domains(experiment, clients.METHOD, 0).values())


def later_stage(run: Run, name: str, domains: int | None) -> dict[str, dict[str, float]]:
    store, splits = accurate_store(run, name, domains)
    found = {}
    for labels in (0, 30, 100, None):
        scores = []
        for split in splits:
            new, scored = split.new, split.scored
            learned = (
                changes.with_new_domain(store, new.name)
                if labels == 0
                else clients.learn(store, clients.drawn(new, labels))
            )
            judge = clients.cascade(learned, new.name).among(scored.classes)
            chances = {stage: scored.score(stage, np.arange(len(scored))) for stage in judge.stages}
            answers = {
                effort: judge.answer(scored.foreign, effort, lambda s, rows, c=chances: c[s][rows])  # type: ignore[misc]
                for effort in EFFORTS
            }
            guesses = {"flan": chances[judge.stages[-1]]} | {k: v[0] for k, v in answers.items()}
            scores.append(
                {k: 100 * np.mean(v.argmax(axis=1) == scored.labels) for k, v in guesses.items()}
                | {"go on at normal": 100 * np.mean(answers["normal"].stages > 0)}
            )
        found[f"{'all' if labels is None else labels} labels"] = clients.mean(scores)
    return found


def distilled(folder: Path, texts: int) -> dict[str, dict[str, float]]:
    """`speed` is in processor time, beside the same domain with no distilled stage."""
    domains = load_folder(folder).values()
    train = data.pooled(each.train for each in domains)
    test = data.pooled(each.test for each in domains if each.test)
    order = np.random.default_rng(0).permutation(len(train.texts))
    labelled, timed = train.take(order[:1000]), data.test_texts(folder, TIMED_ROWS)
    with tempfile.TemporaryDirectory() as work:
        store = Store(Path(work, "store"))
        store.learn("client", labelled.texts, data.classes(labelled))
        store.distil(train.take(order[:texts]).texts, "client")
        predictor, found = store.predictor("client"), {}
        for effort in EFFORTS:  # At high effort, no row stops at the distilled stage.
            scores = store.evaluate(test.texts, data.classes(test), "client", effort=effort)
            predictor.predict(timed, effort=effort)
            taken = seconds(partial(predictor.predict, timed, effort=effort), time.process_time)
            found[effort] = {"accuracy": 100 * scores.accuracy, "seconds": taken}
    return {k: v | {"speed": found["high"]["seconds"] / v["seconds"]} for k, v in found.items()}


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    run.measure("sentences10, accurate", later_stage, run, "sentences10", None)
    run.measure("mix16, accurate", later_stage, run, "mix16", 2)
    for name in ("sentences10", "mix16"):
        run.measure(f"{name}, distilled", distilled, run.data / name, 5000)
