"""The bundled texts, model-written and model-labelled: for the starter, `demo` and the tutorial."""

import hashlib
import random
from pathlib import Path
from typing import NamedTuple

from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE

_FOLDER = Path(__file__).parent
_SHOPS = _FOLDER / "shops"
FIRST_SHOP, SECOND_SHOP = _SHOPS / "june.csv", _SHOPS / "second-shop.csv"


class Sample(NamedTuple):
    texts: list[str]
    labels: list[str]


def demo_domains() -> dict[str, Sample]:
    return {path.stem: _read([path]) for path in _files("demo")}


def shop_files() -> list[Path]:
    return sorted(_SHOPS.iterdir())


def starter_sample(foreign: bool = False) -> Sample:
    """The English texts, long ones joined from them and, if asked, the `foreign` ones."""
    english = _files("demo", "english")
    texts, labels = _read([*english, *_files(*["foreign"] * foreign)])
    joined = _joined([_read([path]) for path in english])
    return Sample(texts + joined.texts, labels + joined.labels)


def anchor_sample() -> Sample:
    """A few short texts of every class."""
    texts, labels = _read(_files("demo"))
    return Sample(texts[::5], labels[::5])


def corpus_checksum() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files("*"))).hexdigest()


def _joined(samples: list[Sample]) -> Sample:
    """Real reviews are long, and a complaint often holds praise, where praise seldom complains."""
    draw, joined = random.Random(0), Sample([], [])
    for texts, labels in samples:
        of = {
            name: [t for t, each in zip(texts, labels, strict=True) if each == name]
            for name in labels
        }
        if min(len(of.get(name, ())) for name in (NEGATIVE, NEUTRAL, POSITIVE)) < 4:
            continue
        for label, other in [(NEGATIVE, POSITIVE), (POSITIVE, NEGATIVE)] * (len(texts) // 20):
            own = draw.randint(2, 4)
            opposed = draw.randrange(own if label == NEGATIVE else 1 + own // 4)
            counts = {label: own, other: opposed, NEUTRAL: draw.randint(0, 2)}
            parts = [text for name, n in counts.items() for text in draw.sample(of[name], n)]
            joined.texts.append(" ".join(draw.sample(parts, len(parts))))
            joined.labels.append(label)
    return joined


def _files(*parts: str) -> list[Path]:
    return [path for part in parts for path in sorted(_FOLDER.glob(f"{part}/*.tsv"))]


def _read(paths: list[Path]) -> Sample:
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()[1:]]
    return Sample([text for _, text in rows], [label for label, _ in rows])
