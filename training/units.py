"""From the corpus to units of tokens: texts, their clauses alone, and short phrases."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from l2pg.arrays import Array, Span
from l2pg.models.clauses import clauses
from training.recipe import CLASSES, MOST_CLAUSES, PROMPT, Recipe

_TEACHER_LONGEST = 480  # Tokens.
_AT_ONCE = 5000


class Row(NamedTuple):
    """Without `stars` it has 0, and without a `label` -1. A text of one clause has no `spans`."""

    source: str
    text: str
    stars: int
    label: int
    spans: Sequence[Span]


def cut(work: Path, corpus: Path) -> None:
    """Shuffle each source, and find its texts' clauses."""
    with (work / "rows.jsonl").open("w", encoding="utf-8") as file:
        for path in sorted(corpus.glob("*.jsonl")):
            records = [json.loads(line) for line in path.read_bytes().splitlines()]
            random.Random(0).shuffle(records)
            for record in records:
                text, stars = record["text"], round(record["stars"] or 0)
                label = CLASSES.index(record["label"]) if record["label"] else -1
                spans = clauses(text)[:MOST_CLAUSES]
                row = Row(path.stem, text, stars, label, spans if spans[1:] else [])
                file.write(json.dumps(row) + "\n")


def read_rows(work: Path) -> list[Row]:
    return [Row(*json.loads(line)) for line in (work / "rows.jsonl").read_bytes().splitlines()]


def tokenize(work: Path, recipe: Recipe) -> None:
    """Write every unit in the student's tokens (ours) and in the sentiment teacher's (theirs)."""
    rows = read_rows(work)
    alone = [row.text[start:end] for row in rows for start, end in row.spans]
    texts = [row.text for row in rows] + alone + _phrases(rows)
    spans = [row.spans for row in rows] + [()] * (len(texts) - len(rows))
    ours, theirs = recipe.student.tokenizer(), recipe.teacher.tokenizer()
    columns = defaultdict(list)
    for start in range(0, len(texts), _AT_ONCE):
        some = texts[start : start + _AT_ONCE]
        encoded = ours.encode_batch(some), theirs.encode_batch([PROMPT + text for text in some])
        for own, other, at in zip(*encoded, spans[start : start + _AT_ONCE], strict=True):
            for name, values in _unit(own, other, at, recipe.longest).items():
                columns[name].append(np.asarray(values, np.int32))
    counts = np.array(list(map(len, spans)))
    table = {name: np.concatenate(values) for name, values in columns.items()}
    table |= {"first_clause": len(rows) + np.cumsum(counts) - counts, "texts": np.array(len(rows))}
    np.savez(work / "units.npz", allow_pickle=False, **table)


def _phrases(rows: Sequence[Row]) -> list[str]:
    """One to three words from each text, so that a theme's name is no stranger."""
    draw, phrases = random.Random(0), set()
    for row in rows:
        words = row.text.split()
        start = draw.randrange(len(words))
        phrases.add(" ".join(words[start : start + draw.randint(1, 3)]).strip(".,").lower())
    return sorted(phrases - {""})


def _unit(
    ours: Encoding, theirs: Encoding, spans: Sequence[Span], longest: int
) -> dict[str, Array | list[int]]:
    """For each of our tokens, `aligned` is theirs that ends with it, and `clause` is its clause."""
    length, their_length = min(len(ours.ids), longest), min(len(theirs.ids), _TEACHER_LONGEST)
    ends = np.array([end for _, end in ours.offsets[:length]])
    their_ends = np.array([end for _, end in theirs.offsets[: their_length - 1]]) - len(PROMPT)
    aligned = np.minimum(np.searchsorted(their_ends, ends), their_length - 1)
    aligned[-1], clause = their_length - 1, np.full(length, -1)
    for number, (start, end) in enumerate(spans):
        clause[:-1][(ends[:-1] > start) & (ends[:-1] <= end)] = number
    return {
        "ours": ours.ids[: length - 1] + ours.ids[-1:],
        "theirs": theirs.ids[: their_length - 1] + theirs.ids[-1:],
        "our_lengths": [length],
        "their_lengths": [their_length],
        "aligned": aligned,
        "clause": clause,
    }
