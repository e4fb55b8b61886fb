"""The sample corpus: model-written, model-labelled reviews for `demo` and the starter."""

import hashlib
from pathlib import Path

from l2pg.tables import Labelled, as_labelled, read_labelled

_FILES = sorted(Path(__file__).parent.glob("*.tsv"))


def sample_domains() -> dict[str, Labelled]:
    return {path.stem: read_labelled(path) for path in _FILES}


def starter_rows(every: int = 1) -> Labelled:
    """All the sample domains as one, or every so many of their rows."""
    domains = sample_domains().values()
    texts = [text for domain in domains for text in domain.texts]
    labels = [label for domain in domains for label in domain.labels]
    return as_labelled(texts[::every], labels[::every])


def sample_checksum() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()
