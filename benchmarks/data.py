"""Rows of the public data sets, as several benchmarks take them."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from l2pg.bench.data import DomainData, Rows, as_rows, load_folder
from l2pg.data.corpus import Sample
from l2pg.data.labels import SENTIMENT
from l2pg.learning.task import split_rows


def test_texts(folder: Path, count: int | None = None) -> list[str]:
    """A seeded sample of a benchmark's distinct test texts."""
    domains = load_folder(folder).values()
    texts = sorted({text for data in domains if data.test for text in data.test.texts})
    return [texts[i] for i in np.random.default_rng(0).permutation(len(texts))[:count]]


def development_split(data: DomainData) -> tuple[Rows, Rows]:
    """A domain's training rows without its development rows, and those."""
    every, last = np.arange(len(data.train.labels)), data.development_rows
    held = every[-last:] if last else split_rows(data.train.labels, 1 / 8, 0)[1]
    return data.train.take(np.setdiff1d(every, held)), data.train.take(held)


def pooled(parts: Iterable[Rows]) -> Rows:
    parts = list(parts)
    texts = [text for rows in parts for text in rows.texts]
    return Rows(texts, np.concatenate([rows.labels for rows in parts]))


def classes(rows: Rows) -> list[str]:
    return [SENTIMENT[label] for label in rows.labels]


def languages(part: str) -> dict[str, Rows]:
    """The `development` or `test` texts of `languages.tsv`: model-written and model-labelled."""
    found: dict[str, Sample] = {}
    with (Path(__file__).parent / "accuracy" / "languages.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["part"] == part:
                texts, labels = found.setdefault(row["language"], Sample([], []))
                texts.append(row["text"])
                labels.append(row["label"])
    return {language: as_rows(sample) for language, sample in found.items()}


def write_csv(path: Path, texts: Sequence[str], labels: Sequence[str] | None = None) -> Path:
    columns = {"text": texts, "label": labels} if labels else {"text": texts}
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path
