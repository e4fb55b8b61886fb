"""Candidates for `--encoder multilingual`: each learns the English starter, and reads 8 languages.

    python benchmarks/languages.py SENTENCES10_FOLDER

`languages.tsv` holds 240 model-written and model-labelled sentences, ten for each language and
class. English is scored on the development rows of Sentences-10.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import print_result

from l2pg.bench.data import load_folder
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import EncoderSpec, resolve
from l2pg.methods import Task
from l2pg.store import Store
from l2pg.store.starter import starter_folder

CANDIDATES = (
    ("default", 9),
    ("multilingual", 12),
    ("multilingual", 9),
    ("FacebookAI/xlm-roberta-base", 8),
    ("google-bert/bert-base-multilingual-cased", 8),
)

Rows = list[tuple[str, str]]


def rows_by_language(sentences10: Path) -> dict[str, Rows]:
    found: dict[str, Rows] = {"en": []}
    for name, data in load_folder(sentences10).items():
        texts, labels = data.train.texts, data.train.labels
        held = Task(name, [np.empty(0)] * len(labels), labels).split(1 / 8, 0)[1]
        found["en"] += [(texts[row], SENTIMENT[labels[row]]) for row in held[::3]]
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            found.setdefault(row["language"], []).append((row["text"], row["label"]))
    return found


def accuracies(encoder: EncoderSpec, languages: dict[str, Rows]) -> dict[str, float]:
    predictor, found = Store(starter_folder("l2pg-merge", encoder)).predictor(), {}
    for language, rows in languages.items():
        answers = predictor.predict([text for text, _ in rows], any_language=True)
        right = [answer.label == label for answer, (_, label) in zip(answers, rows, strict=True)]
        found[language] = 100 * float(np.mean(right))
    return found | {"not_english": float(np.mean([found[k] for k in found if k != "en"]))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences10", type=Path)
    languages = rows_by_language(parser.parse_args().sentences10)
    encoders = [replace(resolve(name), layers=layers) for name, layers in CANDIDATES]
    print_result({f"{e.model}, {e.layers} layers": accuracies(e, languages) for e in encoders})
