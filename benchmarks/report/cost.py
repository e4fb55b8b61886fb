"""What the whole report costs beside `predict`, and how that grows with the file.

These are whole commands with the starter, which write a page. The large files hold distinct
sentences of about six words, with a random group, date and rating. It needs an idle machine.
"""

import csv
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import test_texts
from benchmarks.harness import Cost, Install, Run, arguments
from l2pg import Store


def _cost(command: str, source: Path, output: Path) -> Cost:
    output.unlink(missing_ok=True)
    return Install.this().run(command, source, "--store", Store.starter().path, "-o", output)


def beside_predict(data: Path, work: Path) -> dict[str, Any]:
    """The quickest of three runs of each, on the Alexa export."""
    source, outputs = (
        data / "exports/amazon_alexa.tsv",
        {"predict": "out.csv", "report": "out.html"},
    )
    runs = [[_cost(name, source, work / file) for name, file in outputs.items()] for _ in range(3)]
    predict, report = map(min, zip(*runs, strict=True))
    return {
        "predict": predict._asdict(),
        "report": report._asdict(),
        "ratio": report.seconds / predict.seconds,
        "processor_ratio": report.processor_seconds / predict.processor_seconds,
    }


def of_rows(data: Path, work: Path, count: int) -> dict[str, float]:
    """Short test sentences, each made distinct by a word of another."""
    texts = [text.rstrip(".!") for text in test_texts(data / "sentences10") if len(text) < 32]
    words, random = sorted({w for text in texts for w in text.split()}), np.random.default_rng(0)
    rows = [
        [
            f"{texts[pair // len(words)]} {words[pair % len(words)]}",
            f"Shop {random.integers(20)}",
            date(2024, 1, 1) + timedelta(int(random.integers(700))),
            random.integers(1, 6),
        ]
        for pair in random.choice(len(texts) * len(words), count, replace=False)
    ]
    with (source := work / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["text", "branch", "date", "rating"], *rows])
    cost = _cost("report", source, page := work / "rows.html")
    return cost._asdict() | {"page_megabytes": page.stat().st_size / 1e6}


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    run.measure("beside predict", beside_predict, run.data, run.work)
    for rows in (20_000, 200_000):
        run.measure(f"{rows} rows", of_rows, run.data, run.work, rows)
