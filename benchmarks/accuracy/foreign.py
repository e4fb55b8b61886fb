"""How often `is_foreign` catches other languages, and how often it flags English.

    python -m benchmarks.accuracy.foreign SENTENCES10_FOLDER MIX16_FOLDER EXPORT.csv ...

Each argument is a benchmark's folder or one labelled file, in English. Of a folder, only the test
rows are used if it has any. The foreign texts are the model-written test part of `languages.tsv`.
"""

import argparse
from pathlib import Path

from benchmarks.data import languages
from benchmarks.harness import print_result
from l2pg.bench.data import load_folder
from l2pg.data.language import is_foreign
from l2pg.tables import read_labelled

UNSPACED = {"ja", "zh"}  # A word of these languages is counted as two letters.


def words_in(text: str, language: str) -> float:
    if language in UNSPACED:
        return sum(map(str.isalpha, text)) / 2
    return sum(any(map(str.isalpha, word)) for word in text.split())


def measure(texts: list[str]) -> dict[str, float]:
    flagged = sum(map(is_foreign, texts))
    return {"texts": len(texts), "flagged": flagged, "percent": 100 * flagged / len(texts)}


def foreign_groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for language, rows in languages("test").items():
        for text in rows.texts:
            words = words_in(text, language)
            names = ["three words or more", language] if words >= 3 else ["shorter"]
            for name in names + ["three to five words"] * (3 <= words <= 5):
                groups.setdefault(name, []).append(text)
    return dict(sorted(groups.items()))


def english_texts(path: Path) -> list[str]:
    if path.is_file():
        return read_labelled(path).texts
    return [text for data in load_folder(path).values() for text in (data.test or data.train).texts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path, nargs="+")
    paths = parser.parse_args().english
    print_result(
        {
            "foreign": {name: measure(texts) for name, texts in foreign_groups().items()},
            "english": {path.name: measure(english_texts(path)) for path in paths},
        }
    )
