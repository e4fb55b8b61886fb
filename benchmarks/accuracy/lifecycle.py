"""A domain's life on real data: additions, removal, refreshing, explanations, wrong labels.

    python -m benchmarks.accuracy.lifecycle SENTENCES10 [--cache DIR] [--part PART ...]
        [--development]

Each domain in turn is the new one, with the others as its past. Figures are percentages,
averaged over the domains, on their test rows unless `--development` is given.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.harness import print_result
from l2pg import Predictor
from l2pg.arrays import Array
from l2pg.bench.data import as_rows, load_folder
from l2pg.bench.experiment import Experiment, Protocol, split_domains
from l2pg.bench.methods import MergeEntrant
from l2pg.data.corpus import anchor_sample
from l2pg.data.labels import NEUTRAL, SENTIMENT
from l2pg.encoders import PRESETS
from l2pg.learning import changes, history
from l2pg.learning.assessment.held_out import learn_and_assess
from l2pg.learning.learner import learn_lesson
from l2pg.learning.lesson import Lesson
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.task import draw_rows
from l2pg.models.cascade import Cascade

ENCODER = PRESETS["default"]
METHOD = MergeEntrant()
DRAWS = 3
PARTS = ("add", "explain", "forget", "refresh", "wrong-labels")
Figures = Iterator[tuple[str, float]]

learn = partial(learn_lesson, METHOD)


def drawn(train: Lesson, count: int, draw: int) -> Lesson:
    return train.take(draw_rows(train.labels, draw)[:count])


def cascade(snapshot: Snapshot, test: Lesson) -> Cascade:
    return snapshot.cascade(snapshot.domains[test.name])


def right(snapshot: Snapshot, test: Lesson) -> Array:
    guesses = test.answers(cascade(snapshot, test)).probabilities.argmax(axis=1)
    return np.asarray(guesses == test.labels)


def scored(name: str, snapshot: Snapshot, test: Lesson) -> Figures:
    scores = test.scores(cascade(snapshot, test))
    yield f"{name}: accuracy", scores.accuracy
    yield f"{name}: macro-F1", scores.macro_f1


def removal(past: Snapshot, whole: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """Forget the lender whose name comes first."""
    few = [learn(past, drawn(train, 30, draw)) for draw in range(DRAWS)]
    for labels, stores in (("30", few), ("all", [whole])):
        for snapshot in stores:
            rebuilt = changes.forget(snapshot, min(snapshot.lenders(test.name)))
            yield from scored(f"{labels}, as learned", snapshot, test)
            yield from scored(f"{labels}, rebuilt", rebuilt, test)


def refreshing(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """The domain comes first, with no starter, and is refreshed once the others have come."""
    empty = Snapshot.empty(DEFAULT_METHOD, ENCODER)
    amounts = {str(n): [drawn(train, n, draw) for draw in range(DRAWS)] for n in (30, 100)}
    for labels, lessons in (amounts | {"all": [train]}).items():
        for lesson in lessons:
            snapshot = past.with_domain(test.name, learn(empty, lesson).domains[test.name])
            yield from scored(f"{labels}, first", snapshot, test)
            yield from scored(f"{labels}, refreshed", history.refresh(snapshot, test.name), test)


def additions(
    past: Snapshot, whole: Snapshot, train: Lesson, test: Lesson, anchors: Lesson
) -> Figures:
    first, *later = np.array_split(np.random.default_rng(0).permutation(len(train)), 5)
    batches = [train.take(first), *(replace(train.take(rows), anchors=anchors) for rows in later)]
    yield from scored("all", whole, test)
    yield from scored("all, in five batches", reduce(learn, batches, past), test)

    rows = np.random.default_rng(0).permutation(np.flatnonzero(~right(whole, test)))[:20]
    fixes, rest = test.take(rows), test.take(np.setdiff1d(np.arange(len(test)), rows))
    corrected = learn(whole, replace(fixes, anchors=anchors))
    yield "20 corrections: right afterwards", right(corrected, fixes).mean()
    yield from scored("20 corrections: other rows before", whole, rest)
    yield from scored("20 corrections: other rows after", corrected, rest)


def explanations(whole: Snapshot, test: Lesson) -> Figures:
    """Delete the deciding phrases, or as many runs of as many words at random places."""
    predict = partial(Predictor(cascade(whole, test)).predict, any_language=True)
    texts = [text for text in test.texts if len(text.split()) >= 20][:40]
    random = np.random.default_rng(0)
    for text, found in zip(texts, predict(texts, explain=True), strict=True):
        assert found.label and found.confidence
        chosen, words = text, text.split()
        if sum(len(phrase.text.split()) for phrase in found.phrases) > len(words) - 3:
            continue  # Nothing would be left to judge.
        for phrase in sorted(found.phrases, key=lambda phrase: -phrase.start):
            chosen = f"{chosen[: phrase.start]} {chosen[phrase.end :]}"
            size = len(phrase.text.split())
            start = random.integers(len(words) - size + 1)
            del words[start : start + size]
        after = predict([chosen, " ".join(words)])
        for kind, each in zip(("deciding", "random"), after, strict=True):
            yield (
                f"deleting {kind} phrases: probability lost",
                found.confidence - each.probabilities[found.label],
            )
            yield f"deleting {kind} phrases: predictions changed", each.label != found.label


def wrong_labels(past: Snapshot, train: Lesson) -> Figures:
    """Swap 15 positive and negative labels among 300 rows."""
    lesson = drawn(train, 300, 0)
    swapped = np.flatnonzero(lesson.labels != SENTIMENT.index(NEUTRAL))[-15:]
    lesson.labels[swapped] = 2 - lesson.labels[swapped]
    doubted = [each.position for each in learn_and_assess(METHOD, past, lesson)[1].doubted]
    others = np.setdiff1d(np.arange(len(lesson)), swapped)
    yield "swapped labels: listed", np.isin(swapped, doubted).mean()
    yield "other labels: listed", np.isin(others, doubted).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    protocol = Protocol(ENCODER, development=arguments.development)
    experiment = Experiment(protocol, load_folder(arguments.folder), cache=arguments.cache)
    splits = split_domains(experiment, METHOD, 0)
    anchors = experiment.lesson("anchors", as_rows(anchor_sample()), [ENCODER])
    everyone = Snapshot.empty(DEFAULT_METHOD, ENCODER)
    for split in splits.values():
        everyone = METHOD.lend(everyone, split.past)
    figures = defaultdict(list)
    for name, split in splits.items():
        past, train, test = METHOD.finish(everyone.without(name)), split.new, split.scored
        whole, found = learn(past, train), defaultdict(list)
        parts = {
            "add": additions(past, whole, train, test, anchors),
            "explain": explanations(whole, test),
            "forget": removal(past, whole, train, test),
            "refresh": refreshing(past, train, test),
            "wrong-labels": wrong_labels(past, train),
        }
        for key, value in chain(*(parts[part] for part in arguments.part or PARTS)):
            found[key].append(value)
        for key, values in found.items():
            figures[key].append(100 * np.mean(values))
    print_result({key: np.mean(values) for key, values in figures.items()})


if __name__ == "__main__":
    main()
