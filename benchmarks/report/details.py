"""How many personal details are masked, and how many ordinary reviews are touched.

The details in `details.tsv` are model-written and invented, each between « and ». A text counts as
masked if none of their letters and digits is left. The patterns were built on its `development`
part, and on the `pool` rows of themes5. Ordinary reviews are the `test` rows of themes5, and the
Alexa export: every one that is changed counts, even where it does hold a detail.
"""

import csv
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness import Run, arguments
from l2pg.reports.details import find_details
from l2pg.reports.people import People
from l2pg.tables import read_labelled


def is_masked(marked: str) -> bool:
    text, secret = "", set[int]()
    for place, piece in enumerate(re.split("[«»]", marked)):
        secret |= {len(text) + i for i, sign in enumerate(piece) if place % 2 and sign.isalnum()}
        text += piece
    return secret <= {i for start, end, _ in find_details(text) for i in range(start, end)}


def masked(part: str) -> dict[str, Any]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        lines = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        rows = [row for row in lines if row["part"] == part]
    missed = [row for row in rows if not is_masked(row["text"])]
    texts, misses = (Counter(row["kind"] for row in each) for each in (rows, missed))
    return {
        "share": 1 - len(missed) / len(rows),
        "kinds": {kind: f"{count - misses[kind]} of {count}" for kind, count in texts.items()},
        "missed": [row["text"] for row in missed],
    }


def touched(data: Path) -> dict[str, Any]:
    files = {"alexa": read_labelled(data / "exports" / "alexa_reviews.csv").texts}
    for path in sorted((data / "themes5").glob("*.jsonl")):
        rows = map(json.loads, path.read_bytes().splitlines())
        files[path.stem] = [row["text"] for row in rows if row["split"] == "test"]
    found = {}
    for name, texts in files.items():
        people = People(texts)
        found[name] = {
            "reviews": len(texts),
            "details": sum(bool(find_details(text)) for text in texts),
            "names": sum(any(people.find(text)) for text in texts),
        }
    return found


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    for part in ("development", "test"):
        run.measure(part, masked, part)
    run.measure("ordinary reviews", touched, run.data)
