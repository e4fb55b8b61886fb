"""A domain's life on Sentences-10: additions, removal, refreshing, explanations, wrong labels.

Each domain in turn is the new one, with the others as its past. Figures are percentages, as means
over the domains, on their test rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from benchmarks.accuracy import clients
from benchmarks.accuracy.clients import METHOD, drawn, learn
from benchmarks.harness import Run, arguments
from l2pg import Predictor
from l2pg.arrays import Array
from l2pg.bench.experiment import Split
from l2pg.data.labels import NEGATIVE, NEUTRAL, SENTIMENT
from l2pg.learning import changes, history
from l2pg.learning.fitting import fit, fit_and_assess
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Snapshot
from l2pg.models.cascade import Cascade

DRAWS = 2
Figures: TypeAlias = Iterator[tuple[str, float]]


def cascade(snapshot: Snapshot, test: Lesson) -> Cascade:
    return clients.cascade(snapshot, test.name)


def right(snapshot: Snapshot, test: Lesson) -> Array:
    guesses = test.answers(cascade(snapshot, test)).probabilities.argmax(axis=1)
    return np.asarray(guesses == test.labels)


def scored(name: str, snapshot: Snapshot, test: Lesson) -> Figures:
    scores = test.scores(cascade(snapshot, test))
    yield f"{name}: accuracy", scores.accuracy
    yield f"{name}: macro-F1", scores.macro_f1


def removal(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """Forget the lender whose name comes first."""
    few = [learn(past, drawn(train, 30, draw)) for draw in range(DRAWS)]
    for labels, stores in (("30", few), ("all", [learn(past, train)])):
        for snapshot in stores:
            rebuilt = changes.forget(snapshot, min(set(snapshot.lenders(test.name)) - {"starter"}))
            yield from scored(f"{labels}, as learned", snapshot, test)
            yield from scored(f"{labels}, rebuilt", rebuilt, test)


def refreshing(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """The domain comes first in a new store, and is refreshed once the others have come."""
    amounts = {str(n): [drawn(train, n, draw) for draw in range(DRAWS)] for n in (30, 100)}
    for labels, lessons in (amounts | {"all": [train]}).items():
        for lesson in lessons:
            snapshot = past.with_domain(
                test.name, learn(clients.NEW_STORE, lesson).domains[test.name]
            )
            yield from scored(f"{labels}, first", snapshot, test)
            yield from scored(f"{labels}, refreshed", history.refresh(snapshot, test.name), test)


def additions(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    whole = learn(past, train)
    batches = map(train.take, np.array_split(np.random.default_rng(0).permutation(len(train)), 5))
    yield from scored("all", whole, test)
    yield from scored("all, in five batches", reduce(learn, batches, past), test)

    rows = np.random.default_rng(0).permutation(np.flatnonzero(~right(whole, test)))[:20]
    fixes, rest = test.take(rows), test.take(np.setdiff1d(np.arange(len(test)), rows))
    corrected = learn(whole, fixes)
    yield "20 corrections: right afterwards", right(corrected, fixes).mean()
    yield from scored("20 corrections: other rows before", whole, rest)
    yield from scored("20 corrections: other rows after", corrected, rest)


def explanations(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """Delete the deciding phrases, or as many runs of as many words at random places."""
    predict = partial(
        Predictor(cascade(learn(past, drawn(train, 100)), test)).predict, any_language=True
    )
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


def wrong_labels(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """Swap 15 positive and negative labels among 300 rows."""
    lesson = drawn(train, 300, 0)
    swapped = np.flatnonzero(lesson.labels != SENTIMENT.index(NEUTRAL))[-15:]
    lesson.labels[swapped] = 2 - lesson.labels[swapped]
    doubted = [
        each.position for each in fit_and_assess(METHOD, past, lesson, Settings())[1].doubted
    ]
    others = np.setdiff1d(np.arange(len(lesson)), swapped)
    yield "swapped labels: listed", np.isin(swapped, doubted).mean()
    yield "other labels: listed", np.isin(others, doubted).mean()


def mechanisms(past: Snapshot, train: Lesson, test: Lesson) -> Figures:
    """A domain of 100 labels, and then 30 more that are all complaints."""
    first, later = map(drawn(train, 600).take, np.split(np.arange(600), [100]))
    complaints = later.take(np.flatnonzero(later.labels == SENTIMENT.index(NEGATIVE))[:30])
    changed = {
        "both": Settings(),
        "no gates": Settings(gates=False),
        "no distillation": Settings(distil=False),
    }
    for name, settings in changed.items():
        learned = fit(Merge(settings), past, first)
        yield from scored(f"{name}, 100 labels", learned, test)
        yield from scored(
            f"{name}, complaints added", fit(Merge(settings), learned, complaints), test
        )


def measure(
    splits: dict[str, Split], part: Callable[[Snapshot, Lesson, Lesson], Figures]
) -> dict[str, float]:
    everyone, figures = clients.after(split.past for split in splits.values()), defaultdict(list)
    for name, split in splits.items():
        found = defaultdict(list)
        for key, value in part(METHOD.finish(everyone.without(name)), split.new, split.scored):
            found[key].append(value)
        for key, values in found.items():
            figures[key].append(100 * np.mean(values))
    return {key: float(np.mean(values)) for key, values in figures.items()}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Score development rows.")
    run = Run(parser)
    splits = clients.splits(run, "sentences10", run.given.development)
    for part in (removal, refreshing, additions, mechanisms, explanations, wrong_labels):
        run.measure(part.__name__, measure, splits, part)
