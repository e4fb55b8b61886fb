"""Model-written reviews of a made-up leisure centre, and what a saved report shows."""

import io
import random
import zipfile
from pathlib import Path

CASES = Path(__file__).with_name("cases")  # Model-written too.
COMPLAINTS = {
    "lockers": ["The lockers are broken.", "The lockers jam badly.", "Awful, rusty lockers."],
    "showers": ["The showers are filthy.", "The showers were freezing cold.", "Terrible showers."],
    "parking": ["The parking is a nightmare.", "Parking is far too expensive."],
}
PRAISE = {
    "pool": ["The pool is wonderful.", "What a lovely pool.", "I love the pool."],
    "parking": ["The parking is excellent.", "Great parking."],
}
THEMES = "lockers,showers,parking,pool"


def centre(complaints, praise):
    """So many reviews with each complaint and each praise. They are short, so none is a copy."""
    pairs = [(COMPLAINTS, complaints), (PRAISE, praise)]
    return [
        sayings[name][i % len(sayings[name])]
        for sayings, counts in pairs
        for name, count in counts.items()
        for i in range(count)
    ]


def shuffled(columns):
    rows = list(zip(*columns.values(), strict=True))
    random.Random(0).shuffle(rows)
    return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


def everything_in(report):
    """The text of every form, with every part of the workbook."""
    with zipfile.ZipFile(io.BytesIO(report.to_bytes(".xlsx"))) as book:
        parts = [book.read(name).decode(errors="replace") for name in book.namelist()]
    return {
        "page": report.to_html(),
        "workbook": " ".join(parts),
        "json": report.to_bytes(".json").decode(),
        "summary": report.summary(),
    }
