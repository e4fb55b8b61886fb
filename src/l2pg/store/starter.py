"""The `starter` domain, learned from the sample corpus once per machine and then copied."""

import hashlib
from pathlib import Path

from l2pg.encoders import EncoderSpec
from l2pg.encoders.cache import cache_folder
from l2pg.methods import Memory, method_class
from l2pg.sample import sample_checksum, starter_rows
from l2pg.store import disk
from l2pg.store.encoding import encode_task
from l2pg.store.manifest import Contents

STARTER = "starter"
_RECIPE = 1  # Raise this when a method's arithmetic changes.


def is_starter_folder(path: Path) -> bool:
    return path.resolve().parent == cache_folder().resolve() and path.name.startswith("starter-")


def starter_folder(method: str, encoder: EncoderSpec) -> Path:
    """A store in the cache that holds the starter alone."""
    key = hashlib.sha256(repr((method, encoder, sample_checksum(), _RECIPE)).encode())
    folder = cache_folder() / f"starter-{key.hexdigest()[:16]}"
    if not disk.exists(folder):
        task, _ = encode_task(STARTER, starter_rows(), encoder, "cpu")
        with disk.writing(folder):
            if not disk.exists(folder):
                memory = method_class(method)().learn(Memory(), task)
                disk.save(folder, Contents(method, encoder, memory))
    return folder
