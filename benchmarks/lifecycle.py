"""A domain's life on real data: suggested rows, additions, removal, explanations, wrong labels.

    python benchmarks/lifecycle.py SENTENCES10_FOLDER [--cache DIR] [--part PART ...]

Each domain in turn is the new one, with the others as its past. Figures are percentages,
averaged over the domains, on their test rows.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from l2pg.evaluation.assessment import learn_and_assess
from l2pg.evaluation.metrics import Scores, class_probabilities
from l2pg.evaluation.suggestion import describe, pick
from l2pg.methods.merge import Merge
from l2pg.store.encoding import encode_anchors
from measure import print_result

from l2pg import Predictor
from l2pg.bench.data import load_folder
from l2pg.bench.experiment import Experiment, Protocol, draw_labels, split_domains
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import PRESETS
from l2pg.methods import Memory, Task
from l2pg.store import changes

ENCODER = PRESETS["default"]
METHOD = Merge()
DRAWS = 3
PARTS = ("suggest", "add", "explain", "forget", "wrong-labels")
Figures = Iterator[tuple[str, float]]


def chances(memory: Memory, test: Task) -> np.ndarray:
    return class_probabilities(memory.classifier(memory.domains[test.name]), test.features)


def scored(name: str, memory: Memory, test: Task) -> Figures:
    scores = Scores.of(chances(memory, test), test.labels)
    yield f"{name}: accuracy", scores.accuracy
    yield f"{name}: macro-F1", scores.macro_f1


def few_labels(past: Memory, train: Task, test: Task) -> Figures:
    general = past.before(train)
    assert general
    looks = [describe(general, text) for text in train.features]
    for count in (30, 100):
        yield from scored(
            f"{count} suggested", METHOD.learn(past, train.take(pick(looks, count))), test
        )
        for draw in range(DRAWS):
            memory = METHOD.learn(past, draw_labels(train, count, draw))
            yield from scored(f"{count} at random", memory, test)


def removal(past: Memory, whole: Memory, train: Task, test: Task) -> Figures:
    """Forget the lender whose name comes first."""
    few = [METHOD.learn(past, draw_labels(train, 30, draw)) for draw in range(DRAWS)]
    for labels, memories in (("30", few), ("all", [whole])):
        for memory in memories:
            rebuilt = changes.forget(METHOD, memory, min(memory.lenders(test.name)))
            yield from scored(f"{labels}, as learned", memory, test)
            yield from scored(f"{labels}, rebuilt", rebuilt, test)


def additions(past: Memory, whole: Memory, train: Task, test: Task, anchors: Task) -> Figures:
    first, *later = np.array_split(np.random.default_rng(0).permutation(len(train)), 5)
    memory = METHOD.learn(past, train.take(first))
    for rows in later:
        memory = METHOD.learn(memory, replace(train.take(rows), anchors=anchors))
    yield from scored("all, in five batches", memory, test)

    wrong = np.flatnonzero(chances(whole, test).argmax(axis=1) != test.labels)
    rows = np.random.default_rng(0).permutation(wrong)[:20]
    fixes, rest = test.take(rows), test.take(np.setdiff1d(np.arange(len(test)), rows))
    corrected = METHOD.learn(whole, replace(fixes, anchors=anchors))
    yield (
        "20 corrections: right afterwards",
        (chances(corrected, fixes).argmax(axis=1) == fixes.labels).mean(),
    )
    yield from scored("20 corrections: other rows before", whole, rest)
    yield from scored("20 corrections: other rows after", corrected, rest)


def explanations(whole: Memory, name: str, texts: list[str]) -> Figures:
    """Delete the deciding phrases, or as many runs of as many words at random places."""
    predictor = Predictor(ENCODER, whole.classifier(whole.domains[name]))
    texts = [text for text in texts if len(text.split()) >= 20][:40]
    random = np.random.default_rng(0)
    for text, found in zip(texts, predictor.predict(texts, explain=True), strict=True):
        assert found.label and found.confidence
        chosen, words = text, text.split()
        for phrase in sorted(found.phrases, key=lambda phrase: -phrase.start):
            chosen = f"{chosen[: phrase.start]} {chosen[phrase.end :]}"
            size = len(phrase.text.split())
            start = random.integers(len(words) - size + 1)
            del words[start : start + size]
        after = predictor.predict([chosen, " ".join(words)], any_language=True)
        for kind, each in zip(("deciding", "random"), after, strict=True):
            yield (
                f"deleting {kind} phrases: probability lost",
                found.confidence - each.probabilities[found.label],
            )
            yield f"deleting {kind} phrases: predictions changed", each.label != found.label


def wrong_labels(past: Memory, train: Task) -> Figures:
    """Swap 15 positive and negative labels among 300 rows."""
    task = draw_labels(train, 300, 0)
    swapped = np.flatnonzero(task.labels != SENTIMENT.index("neutral"))[-15:]
    task.labels[swapped] = 2 - task.labels[swapped]
    doubted = learn_and_assess(METHOD, past, task)[1].doubted
    yield "swapped labels: listed", np.isin(swapped, doubted).mean()
    yield "other labels: listed", len(np.setdiff1d(doubted, swapped)) / (len(task) - len(swapped))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    arguments = parser.parse_args()
    domains = load_folder(arguments.folder)
    splits = split_domains(
        Experiment(Protocol(ENCODER), domains, cache=arguments.cache), ENCODER, 0
    )
    everyone, anchors = Memory(), encode_anchors(ENCODER, "cpu")
    for split in splits.values():
        everyone = METHOD.lend(everyone, split.past)
    figures = defaultdict(list)
    for name, split in splits.items():
        past, train, test = METHOD.finish(everyone.without(name)), split.new, split.scored
        whole, rows = METHOD.learn(past, train), domains[name].test
        assert rows
        found = defaultdict(list)
        parts = {
            "suggest": few_labels(past, train, test),
            "add": chain(scored("all", whole, test), additions(past, whole, train, test, anchors)),
            "explain": explanations(whole, name, rows.texts),
            "forget": removal(past, whole, train, test),
            "wrong-labels": wrong_labels(past, train),
        }
        for key, value in chain(*(parts[part] for part in arguments.part or PARTS)):
            found[key].append(value)
        for key, values in found.items():
            figures[key].append(100 * np.mean(values))
    print_result({key: np.mean(values) for key, values in figures.items()})


if __name__ == "__main__":
    main()
