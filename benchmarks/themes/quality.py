"""Named, learned and found themes, in a new store, on the five sets of `themes5`.

    python -m benchmarks.themes.quality DATA [--split dev]

Coded reviews are the first rows of `pool`. Polarity is scored on the true mentions that are found,
where no answer is right for a `conflict`. Themes are found in the rows that they are scored on, and
each true theme takes the F1 of the found one that matches it best.
"""

import csv
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.themes.sets import (
    SETS,
    Row,
    coded,
    f1_of,
    names_of,
    new_store,
    rows_of,
    start,
    with_mean,
)
from l2pg import Store
from l2pg.models import matching
from l2pg.models.aspects import Aspect

FOUND = 16
MOST_ROWS = 1100  # As many as any set has to test on.


def taught(data: Path, split: str, reviews: int) -> dict[str, dict[str, float]]:
    results = {}
    for name in SETS:
        names, rows = names_of(data, name), rows_of(data, name, split)[:MOST_ROWS]
        with new_store() as store:
            store.edit_themes(name, names=[Aspect(each) for each in names])
            if reviews:
                store.learn_themes(coded(rows_of(data, name, "pool")[:reviews], names), None, name)
            results[name] = f1_of(store, name, coded(rows, names)) | polarity(store, name, rows)
    return with_mean(results)


def bare_names(data: Path, split: str) -> dict[str, dict[str, float]]:
    with patch.object(matching, "usual_hints", lambda _: ()):
        return taught(data, split, 0)


def polarity(store: Store, domain: str, rows: list[Row]) -> dict[str, float]:
    predictions = store.predict([row["text"] for row in rows], domain)
    right = [
        each.aspects[theme].label == true
        for row, each in zip(rows, predictions, strict=True)
        for theme, true in zip(row["themes"], row.get("polarities", ()), strict=False)
        if theme in each.aspects
    ]
    return {"polarity": 100 * float(np.mean(right))} if right else {}


def found(data: Path, split: str) -> dict[str, dict[str, float]]:
    results = {}
    for name in SETS:
        rows = coded(rows_of(data, name, split)[:MOST_ROWS], names_of(data, name))
        with new_store() as store:
            themes = store.find_themes(rows.texts, name, count=FOUND).names
            said = store.predict(rows.texts, name)
        ours = np.array([[theme in each.aspects for theme in themes] for each in said], float)
        true = np.array([[theme in each for theme in rows.names] for each in rows.themes])
        f1 = 200 * ours.T @ true / (ours.sum(axis=0)[:, None] + true.sum(axis=0))
        results[name] = {"best_f1": f1.max(axis=0).mean(), "themes": len(themes)}
    return with_mean(results)


def alexa(data: Path) -> dict[str, object]:
    """Of the reviews with a text that the model calls negative, and of those with under 3 stars."""
    with (data / "exports" / "amazon_alexa.tsv").open(encoding="utf-8-sig") as file:
        rows = [
            row for row in csv.DictReader(file, delimiter="\t") if row["verified_reviews"].strip()
        ]
    texts = [row["verified_reviews"] for row in rows]
    with new_store() as store:
        names = store.find_themes(texts, "alexa").names
        said = store.predict(texts, "alexa")
    groups = {
        "negative": [each for each in said if each.label == "negative"],
        "low_stars": [each for row, each in zip(rows, said, strict=True) if int(row["rating"]) < 3],
    }
    return {"themes": names} | {
        key: {"reviews": len(group), "in_a_theme": 100 * np.mean([bool(e.aspects) for e in group])}
        for key, group in groups.items()
    }


if __name__ == "__main__":
    run = start(__doc__)
    split = run.given.split
    run.measure(f"{split}, names with no hints at all", bare_names, run.data, split)
    run.measure(f"{split}, names", taught, run.data, split, 0)
    for reviews in (30, 100):
        run.measure(f"{split}, {reviews} coded", taught, run.data, split, reviews)
    run.measure(f"{split}, found", found, run.data, split)
    run.measure("alexa", alexa, run.data)
