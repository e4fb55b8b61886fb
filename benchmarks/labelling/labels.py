"""What the picker, the running score and the advice to stop are worth, by simulation.

A simulated user answers the labelling view with each data set's own labels, in a new store.
"Picked" spends one label in three on a random row, as the workbench does. Every score is that of
the domain which saving would learn, on rows that the file did not hold. Figures are percentages.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.data import classes
from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.bench.data import Rows, load_folder
from l2pg.data.labels import NEGATIVE, LabelSet
from l2pg.labelling.labels.active import ActiveLearner, Label
from l2pg.labelling.labels.curve import Progress, milestones
from l2pg.labelling.labels.draft import Draft
from l2pg.learning.kinds import Kind, OwnLabels, Sentiment
from l2pg.learning.merge import Merge
from l2pg.models.metrics import Scores
from l2pg.models.picking import draw, random_is_due
from l2pg.tables import ReadOptions, read_labelled

# The picker was chosen on Baby, GPS and Keyboard.
PRODUCTS = ("AlarmClock", "Bag", "Flashlight", "Headphone", "Movies_TV", "Vacuum")
Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Job:
    """A `file` to label, the `held` texts to score on, and the true class of each."""

    draft: Draft
    file: list[str]
    held: list[str]
    truth: dict[str, str]

    def learned(self, texts: Sequence[str]) -> Scores:
        texts, held = self.draft.read(texts), self.draft.read(self.held)
        cascade = self.draft.learn(texts, [self.truth[text] for text in texts])
        assert cascade
        names = tuple(dict.fromkeys([*cascade.label_set, *self.truth.values()]))
        chances = self.draft.chances(cascade, held)
        chances = np.pad(chances, [(0, 0), (0, len(names) - chances.shape[1])])
        labels = np.array([names.index(self.truth[text]) for text in held])
        return Scores.of(LabelSet(names), chances, labels)

    def label(self, budget: int) -> Iterator[tuple[list[str], Progress]]:
        """The labelled texts and the page's progress, at each milestone and at the end."""
        sample, labels = draw(self.file, []), list[Label]()
        # The draw has no seed of its own, so the file's order stands in for one.
        order = {text: place for place, text in enumerate(self.file)}
        random, pickable = (sorted(side, key=order.__getitem__) for side in sample)
        learner, shown = ActiveLearner(self.draft, pickable), dict[str, None]()
        while True:
            if looking := len(labels) in (*milestones(budget), budget):
                while job := learner.next_job(list(labels), shown):
                    job.do()
                yield list(shown), learner.progress
            if looking and len(labels) == budget:
                return
            due = random_is_due([label.random for label in labels])
            offered = random if due else [pick.text for pick in learner.picks]
            text = next(text for text in offered if text not in shown)
            labels.append(Label(text, self.truth[text], due))
            shown[text] = None


def new_draft(kind: Kind) -> Draft:
    return Draft(Merge(), Store.starter().snapshot(), "new", kind, any_language=True)


def truth_of(*parts: Rows) -> dict[str, str]:
    return {text: n for rows in parts for text, n in zip(rows.texts, classes(rows), strict=True)}


def shuffled(texts: Sequence[str], seed: int) -> list[str]:
    return [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))]


def sentences(data: Path, seeds: int) -> Figures:
    for domain in load_folder(data / "sentences10").values():
        assert domain.test
        draft, truth = new_draft(Sentiment()), truth_of(domain.train, domain.test)
        for seed in range(seeds):
            file = shuffled(domain.train.texts, seed)
            yield from until_told(Job(draft, file, domain.test.texts, truth))


def until_told(job: Job) -> Figures:
    """It looks at the saved domain after 0, 50, 140 and 300 labels, and when told to stop."""
    accuracy, stop = dict[int, float](), None
    for texts, progress in job.label(300):
        count, stopping = len(texts), stop is None and progress.advice in ("enough", "none needed")
        if stopping or count in (0, 50, 140, 300):
            accuracy[count] = job.learned(texts).accuracy
        if stopping:
            stop = count
            yield "when told: that none were needed", 100 * (progress.advice == "none needed")
        if count in (50, 140, 300):
            now = progress.curve[-1]
            yield "interval holds the accuracy", 100 * (now.low <= accuracy[count] <= now.high)
            yield "running score less accuracy", 100 * (now.accuracy - accuracy[count])
        if count in (50, 300):
            yield f"{count} picked: accuracy", 100 * accuracy[count]
            yield f"{count} random: accuracy", 100 * job.learned(job.file[:count]).accuracy
    yield "0: accuracy", 100 * accuracy[0]
    yield "told to stop", 100 * (stop is not None)
    if stop is not None:
        yield "when told: labels", stop
        yield "when told: points gained", 100 * (accuracy[stop] - accuracy[0])
        yield "when told: points below 300 labels", 100 * (accuracy[300] - accuracy[stop])


def products(data: Path, seeds: int) -> Figures:
    """Half of a domain is the file, and the other half is scored."""
    domains = load_folder(data / "amazon20")
    for name in PRODUCTS:
        draft, truth = new_draft(Sentiment()), truth_of(domains[name].train)
        for seed in range(seeds):
            texts = shuffled(list(truth), seed)
            job = Job(draft, texts[:500], texts[500:], truth)
            *_, (picked, _) = job.label(50)
            for case, chosen in {"0": [], "50 picked": picked, "50 random": texts[:50]}.items():
                yield f"{case}: negative F1", 100 * job.learned(chosen).per_class[NEGATIVE]["f1"]


def banking(data: Path, seeds: int) -> Figures:
    file, held = (
        read_labelled(data / "topics" / f"banking77.{part}.tsv", ReadOptions(own_labels=True))
        for part in ("train", "test")
    )
    truth = dict(zip(file.texts + held.texts, file.labels + held.labels, strict=True))
    draft = new_draft(OwnLabels())
    for seed in range(seeds):
        job = Job(draft, shuffled(file.texts, seed), held.texts, truth)
        for texts, progress in job.label(400):
            if len(texts) in (110, 400):
                for how, chosen in {"picked": texts, "random": job.file[: len(texts)]}.items():
                    yield f"{len(texts)} {how}: accuracy", 100 * job.learned(chosen).accuracy
            if len(texts) >= 50:
                yield "milestones that say to stop", 100 * (progress.advice == "enough")


def summary(part: Callable[[Path, int], Figures], data: Path, seeds: int) -> dict[str, float]:
    """The means, and for each pair of picked and random its difference with a standard error."""
    figures = defaultdict(list)
    for key, value in part(data, seeds):
        figures[key].append(value)
    found = {"seeds": seeds, **{key: float(np.mean(values)) for key, values in figures.items()}}
    for key in [key for key in figures if " picked" in key]:
        gains = np.subtract(figures[key], figures[key.replace(" picked", " random")])
        found[key.replace(" picked", " gain")] = gains.mean()
        found[key.replace(" picked", " gain's error")] = gains.std(ddof=1) / np.sqrt(len(gains))
    return found


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    run.measure("banking77", summary, banking, run.data, 2)
    run.measure("sentences10", summary, sentences, run.data, 1)
    run.measure("amazon20", summary, products, run.data, 1)
