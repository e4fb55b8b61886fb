"""The `starter` domain, learned from the bundled texts once per machine and then copied."""

import hashlib
from dataclasses import replace
from pathlib import Path

from l2pg.data.corpus import corpus_checksum, starter_sample
from l2pg.encoders import RECIPE, EncoderSpec
from l2pg.files import cache_folder
from l2pg.learning.learner import learn_lesson, load_learner
from l2pg.learning.lesson import encode_lesson
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import STARTER, Snapshot
from l2pg.store import disk

_ARITHMETIC = 2  # Raise this when a method's training changes.


def is_starter_folder(path: Path) -> bool:
    return path.name.startswith("starter-") and path.resolve().parent == cache_folder().resolve()


def starter_folder(method: str, encoder: EncoderSpec) -> Path:
    """A store in the cache that holds the starter alone."""
    facts = (method, encoder, RECIPE, corpus_checksum(), Settings(), _ARITHMETIC)
    folder = cache_folder() / f"starter-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    if not disk.exists(folder):
        learner = load_learner(method)
        sample = starter_sample(foreign=encoder.frozen and not encoder.english_only)
        lesson = replace(encode_lesson(STARTER, *sample, [encoder]).lesson, public=True)
        with disk.writing(folder):
            if not disk.exists(folder):
                disk.save(folder, learn_lesson(learner, Snapshot.empty(method, encoder), lesson))
    return folder
