"""How often `is_foreign` catches other languages, and how often it flags English.

The English texts are the test rows of Sentences-10 and Mix-16, and the Alexa export.
The foreign texts are the model-written test part of `languages.tsv`.
"""

from pathlib import Path

from benchmarks.data import languages
from benchmarks.harness import Run, arguments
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
    run = Run(arguments(__doc__))
    run.measure("foreign", lambda: {name: measure(each) for name, each in foreign_groups().items()})
    for name in ("sentences10", "mix16", "exports/amazon_alexa.tsv"):
        run.measure(name, lambda path: measure(english_texts(path)), run.data / name)
