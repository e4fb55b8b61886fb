"""Try other settings of an encoder and of `l2pg-merge`'s training, without the test rows.

    python benchmarks/tuning.py FOLDER CACHE --encoder accurate layers=12 steps=2,rate=0.5 ''

Each trial names what it changes; an empty one changes nothing. A quarter of each domain's
training rows is held out and scored. The loss shows smaller differences than accuracy can.
"""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from l2pg.evaluation.metrics import Scores, class_probabilities
from l2pg.inference import Classifier
from l2pg.methods.merge import Merge
from measure import print_result

from l2pg.bench.data import DomainData, load_folder
from l2pg.bench.features import encode_cached
from l2pg.encoders import EncoderSpec, resolve
from l2pg.methods import Memory, Task, frozen_steps
from l2pg.network.training import Schedule


@dataclass(frozen=True)
class Trial:
    """`gain`, `steps`, `rate` and `balance` multiply the vectors and the product's settings."""

    layers: int | None = None
    gain: float = 1
    steps: float = 1
    rate: float = 1
    balance: float = 1
    dropout: float = Schedule.dropout

    def encoder(self, spec: EncoderSpec) -> EncoderSpec:
        return replace(spec, layers=self.layers or spec.layers)

    def schedules(self) -> Callable[[int, float, float, float], Schedule]:
        usual = frozen_steps._schedule

        def changed(rows: int, steps: float, rate: float, balance: float) -> Schedule:
            schedule = usual(rows, steps * self.steps, rate * self.rate, balance * self.balance)
            return replace(schedule, dropout=self.dropout)

        return changed


def parse_trial(text: str) -> Trial:
    settings = dict(pair.split("=") for pair in text.split(",") if pair)
    layers = int(settings.pop("layers", 0)) or None
    return Trial(layers, **{name: float(value) for name, value in settings.items()})


def run(
    trial: Trial, spec: EncoderSpec, domains: Mapping[str, DomainData], cache: Path
) -> dict[str, dict[str, float]]:
    """Means over domains: each learned alone, and each with all the others as its past."""
    method, memory, splits = Merge(), Memory(), []
    with patch.object(frozen_steps, "_schedule", trial.schedules()):
        for name, data in domains.items():
            vectors = encode_cached(data.train.texts, trial.encoder(spec), cache)
            if trial.gain != 1:
                vectors = [text * trial.gain for text in vectors]
            task = Task(name, vectors, data.train.labels)
            kept, held = map(task.take, task.split(1 / 4, 0))
            splits.append((kept, held))
            memory = method.lend(memory, kept)
        alone, merged = [], []
        for kept, held in splits:
            learned = method.learn(memory.without(kept.name), kept)
            alone.append(score(method.alone(Memory(), kept), held))
            merged.append(score(learned.classifier(learned.domains[kept.name]), held))
    return {"alone": mean(alone), "l2pg-merge": mean(merged)}


def score(classifier: Classifier, held: Task) -> dict[str, float]:
    probabilities = class_probabilities(classifier, held.features)
    scores = Scores.of(probabilities, held.labels)
    loss = -np.log(probabilities[np.arange(len(held)), held.labels]).mean()
    return {"accuracy": 100 * scores.accuracy, "macro_f1": 100 * scores.macro_f1, "loss": loss}


def mean(scores: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("trials", nargs="+")
    parser.add_argument("--encoder", default="default")
    given = parser.parse_intermixed_args()
    encoder, domains = resolve(given.encoder), load_folder(given.folder)
    trials = {text: parse_trial(text) for text in given.trials}
    print_result({text: run(t, encoder, domains, given.cache) for text, t in trials.items()})
