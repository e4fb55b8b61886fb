"""Whether the report ranks a costly theme first, and tells a real change from chance.

Impact: each file has 1,000 reviews of the Alexa export, with their own ratings. A model-written
complaint about the packaging is added to a quarter of them and costs nothing. One about the
warranty is added to a twenty-fifth, and costs two stars. The report finds its own themes. With
only four and five stars to start from, no real complaint costs more than the planted one.

Change: FABSA's fashion reviews are split at random into a June and a July of 1,000 each. Themes are
found in June, and kept for July. To double a theme, each row is swapped for a model-written
complaint about the warranty with a chance of 5% in June, and 10% in July.
"""

import json
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.arrays import Array
from l2pg.chance import LEVEL
from l2pg.data.rows import as_texts
from l2pg.models.clause_table import ClauseTable
from l2pg.models.predictor import Predictor, ScoredText
from l2pg.reports import make_report
from l2pg.tables import read_labelled
from l2pg.themes import find

ROWS, FILES, PAIRS = 1000, 20, 100
COMMON = [
    f"{subject} {fault}."
    for subject, fault in product(
        ["The packaging", "The box", "Its packaging", "The cardboard box"],
        ["was dented", "was wasteful", "was hard to open", "arrived torn", "was flimsy"],
    )
]
RARE = [
    f"{opening} {fault}."
    for opening, fault in product(
        ["They", "The company", "The seller", "Sadly they", "To my anger they", "In the end they"],
        [
            "refused to honour the warranty",
            "rejected my warranty claim",
            "ignored my warranty claim",
            "said that the warranty was void",
            "would not replace it under the guarantee",
        ],
    )
]


def _scored(model: Predictor, texts: Iterable[str]) -> dict[str, ScoredText]:
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, model.score(distinct, clauses=True), strict=True))


def _place(themes: list[dict[str, Any]], planted: Array) -> int | None:
    """Of the theme that holds most of the planted rows, if one holds half."""
    held = [int(planted[theme["rows"]].sum()) for theme in themes]
    return int(np.argmax(held)) if 2 * max(held) >= planted.sum() else None


def impact(data: Path, least_stars: int) -> dict[str, Any]:
    model, export = Store.starter().predictor(), read_labelled(data / "exports/alexa_reviews.csv")
    rated = dict(zip(export.texts, map(int, export.values), strict=True))
    base = [text for text, stars in rated.items() if stars >= least_stars and len(text) < 300]
    scored, places, held = _scored(model, base), [], []
    for random in map(np.random.default_rng, range(FILES)):
        texts = [base[i] for i in random.permutation(len(base))[:ROWS]]
        stars = np.array([rated[text] for text in texts])
        common, rare = random.random(ROWS) < 0.25, random.random(ROWS) < 0.04
        for rows, sayings in ((common, COMMON), (rare, RARE)):
            for row in np.flatnonzero(rows):
                texts[row] = f"{texts[row].rstrip('.')}. {random.choice(sayings)}"
        lowered = np.maximum(stars - 2 * rare, 1)
        columns = {"text": texts, "stars": lowered.tolist()}
        themes = make_report(columns, model, scored=scored).to_json()["themes"]
        places.append((place := _place(themes, rare), _place(themes, common)))
        low, high = themes[place]["impact_interval"] if place is not None else (0, 0)
        held.append(low <= (stars - lowered).mean() <= high)
    return {
        "files": FILES,
        "found": sum(rare is not None for rare, _ in places),
        "first": sum(rare == 0 for rare, _ in places),
        "before_the_common_one": sum(a is not None and (b is None or a < b) for a, b in places),
        "interval_holds": sum(held),
    }


def _july(
    months: list[list[str]], model: Predictor, scored: Mapping[str, ScoredText], work: Path
) -> dict[str, Any]:
    june, july = ({"text": texts} for texts in months)
    kept = find(ClauseTable.of(months[0], [scored[text].clauses for text in months[0]]))
    saved = work / "june.json"
    saved.write_bytes(make_report(june, model, themes=kept, scored=scored).to_bytes(".json"))
    return make_report(july, model, themes=kept, scored=scored, since=saved).to_json()


def change(data: Path, work: Path, shares: tuple[float, float]) -> dict[str, Any]:
    lines = map(json.loads, (data / "themes5/fabsa.jsonl").read_bytes().splitlines())
    base = as_texts([row["text"] for row in lines if row["industry"] == "Fashion"])
    model = Store.starter().predictor()
    # Its own words keep a planted review from counting as a copy of another.
    planted = [f"{saying} That was {days} days ago." for saying in RARE for days in range(2, 12)]
    scored, claimed, new, rose = _scored(model, [*base, *planted]), 0, 0, 0
    for random in map(np.random.default_rng, range(PAIRS)):
        order = random.permutation(len(base))[: 2 * ROWS].reshape(2, ROWS)
        swapped = random.random((2, ROWS)) < np.array(shares)[:, None]
        sayings = iter(random.permutation(planted).tolist())
        months = [
            [next(sayings) if swap else base[row] for row, swap in zip(*month, strict=True)]
            for month in zip(order, swapped, strict=True)
        ]
        found = _july(months, model, scored, work)
        claimed += any(each["p"] < LEVEL for each in found["since"][0]["changes"])
        new += any(theme["new"] for theme in found["themes"])
        compared = [theme for theme in found["themes"] if theme["change"]]
        if any(shares) and (place := _place(compared, swapped[1])) is not None:
            before, after, p = compared[place]["change"].values()
            rose += after > before and p < LEVEL
    return {"pairs": PAIRS, "any_change": claimed, "any_new_theme": new, "planted_rise": rose}


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    run.measure("impact, among four and five stars", impact, run.data, 4)
    run.measure("impact, among all ratings", impact, run.data, 1)
    run.measure("random halves", change, run.data, run.work, (0, 0))
    run.measure("a theme doubles", change, run.data, run.work, (0.05, 0.1))
