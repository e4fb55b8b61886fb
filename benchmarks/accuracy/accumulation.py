"""What a new store gives as small clients accumulate, with the starter's share set apart.

    python -m benchmarks.accuracy.accumulation CACHE MIX16:1 SENTENCES10:2 > accumulation.json

The number after a folder is how many seeds it gets. Every client has 30 labels, or every client
has 100. Each domain in turn is the newest, and is scored on its test rows. Its past is the
starter and the domains just before it in a seeded circle, masked as in any store.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.harness import print_result
from l2pg.bench.data import load_domains, load_past
from l2pg.bench.experiment import Experiment, Protocol
from l2pg.bench.methods import MergeEntrant
from l2pg.bench.probe import Probe
from l2pg.bench.replicate import LifelongReplicate, ProbeReplicate
from l2pg.bench.summary import Series, difference, series_of
from l2pg.encoders import resolve
from l2pg.learning.assessment.held_out import cascade_alone, cascade_before
from l2pg.learning.learner import learn_lesson
from l2pg.learning.settings import Settings

SIZES = ("30", "100")
CLIENTS = (0, 1, 3)  # Besides all the others.
CNN, PROBE, STARTER = "alone, CNN", "alone, linear probe", "earlier clients: 0"


def cases(experiment: Experiment, seed: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each case's name, with its record on one domain."""
    entrant = MergeEntrant(Settings(seed=seed))
    replicate = LifelongReplicate(experiment, entrant)
    order, splits = replicate.order, replicate.splits
    yield from ((PROBE, run) for run in ProbeReplicate(experiment, Probe(seed=seed)).run()["runs"])
    for size in SIZES:
        lessons = {
            name: entrant.arrange(splits[name].new.take(next(replicate.draws(name, int(size)))))
            for name in order
        }
        for place, name in enumerate(order):
            past, lesson, judges = replicate.known[()], lessons[name], {}
            for clients in range(len(order)):
                if clients:
                    past = entrant.lend(past, lessons[order[place - clients]])
                if clients in (*CLIENTS, len(order) - 1):
                    learned = learn_lesson(entrant, past, lesson)
                    judges[f"earlier clients: {clients}"] = learned.cascade(learned.domains[name])
                if clients in (0, len(order) - 1):
                    general = cascade_before(entrant.finish(past), lesson)
                    assert general
                    judges[f"no labels, earlier clients: {clients}"] = general
            alone = cascade_alone(entrant, learned, lesson)
            assert alone
            for case, judge in {CNN: alone, **judges}.items():
                chances = splits[name].scored.answers(judge).probabilities
                yield case, replicate.record(name, size, chances, alone=False)


def measure(experiment: Experiment, seeds: int) -> dict[str, Any]:
    results = [
        {"method": case, "seed": seed, "runs": [run]}
        for seed in range(seeds)
        for case, run in cases(experiment, seed)
    ]
    sizes: dict[str, dict[str, Series]] = defaultdict(dict)
    for each in series_of(results):
        sizes[each.labels][each.method] = each
    return {"seeds": seeds} | {f"{size} labels": summary(found) for size, found in sizes.items()}


def summary(found: dict[str, Series]) -> dict[str, Any]:
    alone = max(found[CNN], found[PROBE], key=lambda each: each.table().mean())
    everyone = found[f"earlier clients: {len(alone.domains) - 1}"]
    return {
        "accuracy": {case: each.table().mean() for case, each in found.items()},
        "macro_f1": {case: each.table("macro_f1").mean() for case, each in found.items()},
        "gain_from_the_starter": difference(found[STARTER], alone)._asdict(),
        "gain_from_the_clients": difference(everyone, found[STARTER])._asdict(),
    }


def main(cache: str, *sources: str) -> None:
    base = Experiment(Protocol(resolve("default"), SIZES), {}, load_past(["starter"]), Path(cache))
    print_result(
        {
            Path(folder).name: measure(replace(base, domains=load_domains(folder)), int(seeds))
            for folder, _, seeds in (source.rpartition(":") for source in sources)
        }
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
