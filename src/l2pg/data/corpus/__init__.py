"""The bundled texts, model-written and model-labelled, that feed the starter and `demo`."""

import hashlib
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent


class Sample(NamedTuple):
    texts: list[str]
    labels: list[str]


def demo_domains() -> dict[str, Sample]:
    return {path.stem: _read([path]) for path in _files("demo")}


def starter_sample(foreign: bool = False) -> Sample:
    """Every English text and, for an encoder that reads them, the `foreign` ones."""
    return _read(_files("demo", "english", *["foreign"] * foreign))


def anchor_sample() -> Sample:
    """A few short texts of every class."""
    texts, labels = _read(_files("demo"))
    return Sample(texts[::5], labels[::5])


def corpus_checksum() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files("*"))).hexdigest()


def _files(*parts: str) -> list[Path]:
    return [path for part in parts for path in sorted(_FOLDER.glob(f"{part}/*.tsv"))]


def _read(paths: list[Path]) -> Sample:
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()[1:]]
    return Sample([text for _, text in rows], [label for label, _ in rows])
