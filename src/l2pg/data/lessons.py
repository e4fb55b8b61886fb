"""The identity of a lesson: one set of labelled rows, learned at once."""

import hashlib
import json
from collections.abc import Iterable


def lesson_id(texts: Iterable[str], labels: Iterable[str]) -> str:
    """A short digest of all the rows together, in any order. No text can be had from it."""
    rows = json.dumps(sorted(zip(texts, labels, strict=True)))
    return hashlib.blake2b(rows.encode(), digest_size=6).hexdigest()
