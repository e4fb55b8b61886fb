"""The client's report: how right its shares are, and what it costs.

    python -m benchmarks.report.shares shares|speed|scale DATA [--cache DIR]

DATA holds `sentences10`, `amazon20` and `exports`. Each part updates its own key of
results/measured/report.json.
"""

import argparse
import csv
import resource
import tempfile
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import test_texts
from benchmarks.harness import L2PG, print_result, run_process
from l2pg import Store
from l2pg.arrays import Array
from l2pg.bench.data import Rows, load_folder
from l2pg.bench.features import encode
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import PRESETS
from l2pg.learning.assessment.held_out import learn_and_assess
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.reports.shares import Confusion, corrected_shares, counted_shares
from l2pg.store import disk

# The correction's settings were chosen on three other domains, and on Sentences-10's training rows.
AMAZON = ("AlarmClock", "Baby", "Bag", "Gloves", "Jewelry", "Sandal")
LABELS = (100, 500)
FILES, FILE_ROWS = 50, 1000


def _lesson(name: str, rows: Rows, cache: Path | None) -> Lesson:
    features = {"default": encode(rows.texts, PRESETS["default"], cache, "cpu")}
    return Lesson(name, rows.texts, rows.labels, np.zeros(len(rows.texts), bool), features)


def _domains(folder: Path, cache: Path | None) -> Iterator[tuple[Lesson, Lesson]]:
    """Each domain's rows to label, in a seeded order, and its test rows."""
    for name, data in load_folder(folder).items():
        if data.test or name in AMAZON:
            whole = _lesson(name, data.train, cache)
            first, rest = np.split(np.random.default_rng(0).permutation(len(whole)), [max(LABELS)])
            yield (
                whole.take(first),
                _lesson(name, data.test, cache) if data.test else whole.take(rest),
            )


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


def shares(data: Path, cache: Path | None) -> dict[str, Any]:
    """In percent, as means over domains, files and classes."""
    starter, cases = disk.load(Store.starter().path), dict[str, list[dict[str, float]]]()
    for benchmark in ("sentences10", "amazon20"):
        for seed, (labelled, test) in enumerate(_domains(data / benchmark, cache)):
            for labels in LABELS:
                lesson = labelled.take(np.arange(labels))
                learned, assessment = learn_and_assess(Merge(), starter, lesson)
                tested = test.scores(learned.cascade(learned.domains[lesson.name])).confusion
                held = assessment.scores["transfer"]["confusion"]
                for mix, shifted in {"other shares": True, "own shares": False}.items():
                    case = cases.setdefault(f"{benchmark}, {labels} labels, {mix}", [])
                    case += _resampled(tested, held, shifted, seed)
    return {
        case: {
            key: 100 * float(np.mean([each[key] for each in found if key in each]))
            for key in max(found, key=len)
        }
        for case, found in cases.items()
    }


def _cost(command: Sequence[object]) -> dict[str, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peak = run_process([*L2PG, *command]).megabytes
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return {"processor_seconds": used, "peak_mb": peak}


def _reported(source: Path, folder: str) -> dict[str, float]:
    page = Path(folder, "report.html")
    cost = _cost(["report", source, "--store", Store.starter().path, "-o", page])
    return cost | {"page_mb": page.stat().st_size / 1e6}


def speed(data: Path, cache: Path | None) -> dict[str, Any]:
    """Both commands on the Alexa export, once their models are downloaded."""
    source = data / "exports" / "amazon_alexa.tsv"
    with tempfile.TemporaryDirectory() as folder:
        _reported(data / "exports" / "imdb_labelled.txt", folder)
        predict = _cost(["predict", source, "--store", Store.starter().path])
        report = _reported(source, folder)
    ratio = report["processor_seconds"] / predict["processor_seconds"]
    return {"predict": predict, "report": report, "ratio": ratio}


def scale(data: Path, cache: Path | None) -> dict[str, Any]:
    """Short test sentences, each made distinct by a word of another, with random other columns."""
    texts = [text.rstrip(".!") for text in test_texts(data / "sentences10") if len(text) < 32]
    words, random = sorted({w for text in texts for w in text.split()}), np.random.default_rng(0)
    rows = [
        [
            f"{texts[pair // len(words)]} {words[pair % len(words)]}",
            f"Shop {random.integers(20)}",
            date(2024, 1, 1) + timedelta(int(random.integers(700))),
            random.integers(1, 6),
        ]
        for pair in random.choice(len(texts) * len(words), 200_000, replace=False)
    ]
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (20_000, 200_000):
            with (source := Path(folder, "in.csv")).open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([["text", "branch", "date", "rating"], *rows[:count]])
            found[str(count)] = _reported(source, folder)
    return found


def main() -> None:
    parts = {part.__name__: part for part in (shares, speed, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="A folder for encoded texts.")
    given = parser.parse_args()
    print_result(parts[given.part](given.data, given.cache))


if __name__ == "__main__":
    main()
