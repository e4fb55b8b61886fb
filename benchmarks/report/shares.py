"""How right the report's shares are, as counted and as corrected by the held-out errors.

Each domain is learned from the starter with 100 or 500 labels. Files are then drawn from its other
rows, with the domain's own class shares or with random ones.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.data import classes
from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.arrays import Array
from l2pg.bench.data import Rows, load_folder
from l2pg.data.labels import SENTIMENT
from l2pg.reports.shares import Confusion, corrected_shares, counted_shares

# The correction's settings were chosen on three other domains, and on Sentences-10's training rows.
AMAZON = ("AlarmClock", "Baby", "Bag", "Gloves", "Jewelry", "Sandal")
LABELS = (100, 500)
FILES, FILE_ROWS = 50, 1000


def _domains(folder: Path) -> Iterator[tuple[Rows, Rows]]:
    """Each domain's rows to label, in a seeded order, and its test rows."""
    for name, data in load_folder(folder).items():
        if data.test or name in AMAZON:
            order = np.random.default_rng(0).permutation(len(data.train.texts))
            first, rest = map(data.train.take, np.split(order, [max(LABELS)]))
            yield first, data.test or rest


def _confusions(labelled: Rows, test: Rows, work: Path) -> tuple[Array, Confusion]:
    """On the test rows, and on those that `learn` held out."""
    with tempfile.TemporaryDirectory(dir=work) as folder:
        store = Store(Path(folder, "store"))
        store.learn("domain", labelled.texts, classes(labelled), trust_labels=True)
        tested = np.zeros((len(SENTIMENT), len(SENTIMENT)))
        for label, found in zip(test.labels, store.predict(test.texts, "domain"), strict=True):
            if found.label:
                tested[label, SENTIMENT.index(found.label)] += 1
        return tested, store.open_domain("domain").scores["transfer"]["confusion"]


def _resampled(
    tested: Array, held: Confusion, shifted: bool, seed: int
) -> Iterator[dict[str, float]]:
    """Draw files from the test rows, whose confusion matrix is `tested`, and judge each share."""
    random, sizes = np.random.default_rng(seed), tested.sum(axis=1)
    for _ in range(FILES):
        mix = random.dirichlet(np.ones(len(sizes))) if shifted else sizes / sizes.sum()
        true = random.multinomial(FILE_ROWS, mix)
        predicted = random.multinomial(true, tested / sizes[:, None]).sum(axis=0)
        counts = dict(zip(SENTIMENT, predicted.tolist(), strict=True))
        methods = {"counted": counted_shares(counts), "corrected": corrected_shares(counts, held)}
        for name, truth in zip(SENTIMENT, true / FILE_ROWS, strict=True):
            found = {}
            for method, shares in methods.items():
                low, high = shares[name].interval
                found[f"{method}_error"] = abs(shares[name].share - truth)
                found[f"{method}_coverage"] = low <= truth <= high
                found[f"{method}_width"] = high - low
            narrow = methods["corrected"][name].if_alike
            found["if_alike_given"] = narrow is not None
            if narrow:
                found["if_alike_coverage"] = narrow[0] <= truth <= narrow[1]
                found["if_alike_width"] = narrow[1] - narrow[0]
            yield found


def shares(folder: Path, labels: int, work: Path) -> dict[str, dict[str, float]]:
    """In percent, as means over domains, files and classes."""
    cases: dict[str, list[dict[str, float]]] = {"random shares": [], "own shares": []}
    for seed, (labelled, test) in enumerate(_domains(folder)):
        tested, held = _confusions(labelled.take(np.arange(labels)), test, work)
        for mix, found in cases.items():
            found += _resampled(tested, held, mix == "random shares", seed)
    return {
        mix: {
            key: 100 * float(np.mean([each[key] for each in found if key in each]))
            for key in max(found, key=len)
        }
        for mix, found in cases.items()
    }


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    for benchmark in ("sentences10", "amazon20"):
        for labels in LABELS:
            case = f"{benchmark}, {labels} labels"
            run.measure(case, shares, run.data / benchmark, labels, run.work)
