"""The five sets of `themes5`, for the themes of `names.json`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.data.coded import Coded
from l2pg.tables import as_texts

SETS = ("fabsa", "nhs", "hotels", "courses", "food")
Row = dict[str, Any]


def start(description: str | None) -> Run:
    parser = arguments(description)
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="What is scored.")
    return Run(parser)


@cache
def names_of(data: Path, name: str) -> tuple[str, ...]:
    return tuple(json.loads((data / "themes5" / "names.json").read_text())[name])


@cache
def rows_of(data: Path, name: str, split: str) -> list[Row]:
    with (data / "themes5" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [row for row in map(json.loads, file) if row["split"] == split]


def coded(rows: Sequence[Row], names: tuple[str, ...]) -> Coded:
    """Every theme is judged in every row, as in a file with a column for each."""
    texts = as_texts([row["text"] for row in rows])
    themes = [frozenset(row["themes"]).intersection(names) for row in rows]
    return Coded(texts, themes, names, list(range(len(rows))), rows=len(rows))


@contextmanager
def new_store() -> Iterator[Store]:
    with TemporaryDirectory() as folder:
        yield Store.create(Path(folder) / "store")


def f1_of(store: Store, domain: str, rows: Coded) -> dict[str, float]:
    """In percent. Rows that the store will not read count too, as having no theme."""
    found = [set(each.aspects) for each in store.predict(rows.texts, domain)]
    pairs = list(zip(found, rows.themes, strict=True))
    hits = [sum(name in ours and name in true for ours, true in pairs) for name in rows.names]
    sizes = [sum((name in ours) + (name in true) for ours, true in pairs) for name in rows.names]
    each = [200 * hit / size for hit, size in zip(hits, sizes, strict=True) if size]
    return {"micro_f1": 200 * sum(hits) / sum(sizes), "macro_f1": sum(each) / len(each)}


def with_mean(results: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """The mean of each figure, over the parts that have it."""
    keys = dict.fromkeys(key for each in results.values() for key in each)
    figures = {key: [each[key] for each in results.values() if key in each] for key in keys}
    return {"mean": {key: sum(each) / len(each) for key, each in figures.items()}, **results}
