"""The `starter` domain: the bundled CNN or, on another encoder, learned once from bundled texts."""

import hashlib
from dataclasses import replace
from pathlib import Path

from l2pg.data.corpus import corpus_checksum, starter_sample
from l2pg.encoders import RECIPE, EncoderSpec
from l2pg.files import cache_folder
from l2pg.learning.learner import load_learner
from l2pg.learning.lesson import encode_lesson
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Snapshot
from l2pg.learning.upgrade import bundled_starter
from l2pg.store import disk

_ARITHMETIC = 3  # Raise this when a method's training changes.


def is_starter_folder(path: Path) -> bool:
    return path.name.startswith("starter-") and path.resolve().parent == cache_folder().resolve()


def starter_folder(method: str, encoder: EncoderSpec) -> Path:
    """A store in the cache that holds the starter alone."""
    ready_made = encoder.bundled and method == DEFAULT_METHOD
    facts = (
        method,
        encoder,
        RECIPE,
        Settings.tilt if ready_made else corpus_checksum(),
        Settings(),
        _ARITHMETIC,
    )
    folder = cache_folder() / f"starter-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    if not disk.exists(folder):
        starter = bundled_starter(encoder, Settings()) if ready_made else _trained(method, encoder)
        with disk.writing(folder):
            if not disk.exists(folder):
                disk.save(folder, starter)
    return folder


def _trained(method: str, encoder: EncoderSpec) -> Snapshot:
    sample = starter_sample(foreign=encoder.frozen and not encoder.english_only)
    lesson = replace(encode_lesson(STARTER, *sample, [encoder]).lesson, public=True)
    return load_learner(method).learn(Snapshot.empty(method, encoder), lesson)
