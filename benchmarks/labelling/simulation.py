"""What the picker, the running score and the advice to stop are worth, by simulation.

    python -m benchmarks.labelling.simulation DATA [--cache DIR] [--part PART ...] [--seeds N]

DATA holds the folders `sentences10`, `amazon20` and `topics`. A simulated user answers the
workbench's coach with each data set's own labels, in a new store that holds only the starter.
"Picked" spends one label in three on a random row, as the workbench does. Every score is that of
the domain which saving would learn, on rows that the file did not hold. Figures are percentages.

The part `opening` times `l2pg label` until its first review, so run it on an idle machine.
"""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from l2pg.labelling.coach import Coach, Label
from l2pg.labelling.curve import Progress, milestones
from l2pg.labelling.student import Features, Student

from benchmarks.data import classes, test_texts, write_csv
from benchmarks.harness import L2PG, print_result
from l2pg import Store
from l2pg.arrays import Tensors
from l2pg.bench.data import Rows, load_folder
from l2pg.bench.features import encode
from l2pg.data.labels import NEGATIVE, LabelSet
from l2pg.encoders import PRESETS
from l2pg.learning.merge import Merge
from l2pg.learning.task import Task
from l2pg.models.cascade import Cascade
from l2pg.models.metrics import Scores
from l2pg.models.picking import draw, random_is_due
from l2pg.store import disk
from l2pg.tables import ReadOptions, read_labelled

ENCODER = PRESETS["default"]
# The picker was chosen on Baby, GPS and Keyboard.
PRODUCTS = ("AlarmClock", "Bag", "Flashlight", "Headphone", "Movies_TV", "Vacuum")
Figures = Iterator[tuple[str, float]]


class ClassifierOnly(Merge):
    """A contribution serves only later domains, and would take most of the time."""

    def contribution(self, base: Tensors, task: Task) -> Tensors:
        return {}


@dataclass(frozen=True)
class Job:
    """A `file` to label, the `held` texts to score on, and the true class of each."""

    student: Student
    file: list[str]
    held: list[str]
    truth: dict[str, str]

    def learned(self, texts: Sequence[str]) -> Scores:
        texts = self.student.read(texts)
        return self.scores(self.student.learn(texts, [self.truth[text] for text in texts]))

    def scores(self, cascade: Cascade | None) -> Scores:
        assert cascade
        held = self.student.read(self.held)
        names = tuple(dict.fromkeys([*cascade.label_set, *self.truth.values()]))
        chances = self.student.chances(cascade, held)
        chances = np.pad(chances, [(0, 0), (0, len(names) - chances.shape[1])])
        return Scores.of(
            LabelSet(names), chances, np.array([names.index(self.truth[t]) for t in held])
        )

    def sitting(self, budget: int) -> Iterator[tuple[list[str], Progress]]:
        """The labelled texts and the page's progress, at each milestone and at the end."""
        sample, labels = draw(self.file, []), list[Label]()
        # The draw has no seed of its own, so the file's order stands in for one.
        order = {text: place for place, text in enumerate(self.file)}
        random, pickable = (sorted(side, key=order.__getitem__) for side in sample)
        coach, shown = Coach(self.student, pickable), dict[str, None]()
        while True:
            while chore := coach.next_chore(list(labels), shown):
                chore.do()
            if len(labels) in (*milestones(budget), budget):
                yield list(shown), coach.progress
            if len(labels) == budget:
                return
            due = random_is_due([label.random for label in labels])
            offered = random if due else [pick.text for pick in coach.picks]
            text = next(text for text in offered if text not in shown)
            labels.append(Label(text, self.truth[text], due))
            shown[text] = None


def shuffled(texts: Sequence[str], seed: int) -> list[str]:
    return [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))]


def sentiment(parts: Sequence[Rows], cache: Path | None) -> tuple[Student, dict[str, str]]:
    student = Student(ClassifierOnly(), disk.load(Store.starter().path), "new")
    truth: dict[str, str] = {}
    for rows in parts:
        truth |= dict(zip(rows.texts, classes(rows), strict=True))
        for text, tokens in zip(rows.texts, encode(rows.texts, ENCODER, cache, "cpu"), strict=True):
            student.features[text] = Features(False, {ENCODER.name: tokens}, {})
    return student, truth


def sentences(data: Path, cache: Path | None, seed: int) -> Figures:
    for domain in load_folder(data / "sentences10").values():
        assert domain.test
        student, truth = sentiment([domain.train, domain.test], cache)
        job = Job(student, shuffled(domain.train.texts, seed), domain.test.texts, truth)
        accuracy, advice = {}, {}
        for texts, progress in job.sitting(300):
            scores, count = job.learned(texts), len(texts)
            accuracy[count], advice[count] = scores.accuracy, progress.advice
            if progress.curve:
                now = progress.curve[-1]
                yield "interval holds the accuracy", 100 * (now.low <= scores.accuracy <= now.high)
                yield "running score less accuracy", 100 * (now.accuracy - scores.accuracy)
            if count in (50, 140, 300):
                for how, found in {
                    "picked": scores,
                    "random": job.learned(job.file[:count]),
                }.items():
                    yield f"{count} {how}: accuracy", 100 * found.accuracy
                    yield f"{count} {how}: macro-F1", 100 * found.macro_f1
        yield "0: accuracy", 100 * accuracy[0]
        stop = min((n for n in advice if advice[n] in ("enough", "none needed")), default=None)
        yield "told to stop", 100 * (stop is not None)
        if stop is not None:
            yield "when told: labels", stop
            yield "when told: that none were needed", 100 * (advice[stop] == "none needed")
            yield f"when told {advice[stop]}: points gained", 100 * (accuracy[stop] - accuracy[0])
            yield (
                "when told: points below the best",
                100 * (max(accuracy.values()) - accuracy[stop]),
            )
            yield "when told: points below 300 labels", 100 * (accuracy[300] - accuracy[stop])


def products(data: Path, cache: Path | None, seed: int) -> Figures:
    """Half of a domain is the file, and the other half is scored."""
    domains = load_folder(data / "amazon20")
    for name in PRODUCTS:
        student, truth = sentiment([domains[name].train], cache)
        texts = shuffled(list(truth), seed)
        job = Job(student, texts[:500], texts[500:], truth)
        *_, (picked, _) = job.sitting(50)
        cases = {"0": [], "50 picked": picked, "50 random": job.file[:50]}
        for case, chosen in (cases | ({} if seed else {"500": job.file})).items():
            scores = job.learned(chosen)
            yield f"{case}: negative F1", 100 * scores.per_class[NEGATIVE]["f1"]
            yield f"{case}: accuracy", 100 * scores.accuracy


def banking(data: Path, cache: Path | None, seed: int) -> Figures:
    file, held = (
        read_labelled(data / "topics" / f"banking77.{part}.tsv", ReadOptions(own_labels=True))
        for part in ("train", "test")
    )
    truth = dict(zip(file.texts + held.texts, file.labels + held.labels, strict=True))
    store = disk.load(Store.starter().path)
    student = Student(Merge(), store, "new", "labels", any_language=True, features=_BANKING)
    job = Job(student, shuffled(file.texts, seed), held.texts, truth)
    for texts, progress in job.sitting(400):
        if len(texts) in (110, 210, 400):
            for how, chosen in {"picked": texts, "random": job.file[: len(texts)]}.items():
                yield f"{len(texts)} {how}: accuracy", 100 * job.learned(chosen).accuracy
            yield f"{len(texts)}: running score", 100 * progress.curve[-1].accuracy
        if len(texts) >= 50:
            yield "milestones that say to stop", 100 * (progress.advice == "enough")


_BANKING: dict[str, Features | None] = {}  # Encoded once for all seeds.


def opening(data: Path, cache: Path | None, seed: int) -> Figures:
    texts = test_texts(data / "mix16")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 100_000):
            many = [f"{texts[row % len(texts)]} {row}" for row in range(rows)]
            write_csv(Path(folder, "in.csv"), many)
            command = [*L2PG, "label", "in.csv", "--domain", "new"]
            start = time.perf_counter()
            with subprocess.Popen(
                command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            ) as process:
                try:
                    assert process.stdout
                    url = process.stdout.readline().strip()
                    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                        review = client.get("state").json()["review"]
                        yield (
                            f"{rows} rows: seconds to the first review",
                            time.perf_counter() - start,
                        )
                        for _ in range(5):  # While the file is read, and the model loads.
                            start = time.perf_counter()
                            answer = {"key": review["key"], "label": NEGATIVE}
                            review = client.post("label", json=answer).json()["review"]
                            yield f"{rows} rows: seconds for a key", time.perf_counter() - start
                finally:
                    process.kill()
            Path(folder, "new-labels.csv").unlink()


PARTS: dict[str, Callable[[Path, Path | None, int], Figures]] = {
    "sentences10": sentences,
    "amazon20": products,
    "banking77": banking,
    "opening": opening,
}


def summary(figures: dict[str, list[float]]) -> dict[str, float]:
    """The means, and for each pair of picked and random its difference with a standard error."""
    found = {key: float(np.mean(values)) for key, values in figures.items()}
    for key in [key for key in figures if " picked" in key]:
        gains = np.subtract(figures[key], figures[key.replace(" picked", " random")])
        found[key.replace(" picked", " gain")] = gains.mean()
        found[key.replace(" picked", " gain's error")] = gains.std(ddof=1) / np.sqrt(len(gains))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()
    result: dict[str, Any] = {}
    for part in given.part or PARTS:
        figures = defaultdict(list)
        for seed in range(given.seeds):
            for key, value in PARTS[part](given.data, given.cache, seed):
                figures[key].append(value)
        result[part] = {"seeds": given.seeds, **summary(figures)}
    print_result(result)


if __name__ == "__main__":
    main()
