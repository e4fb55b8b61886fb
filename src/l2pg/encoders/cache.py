"""The folder of converted encoders. It holds models only, never users' text."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

import xxhash

from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError
from l2pg.files import cache_folder
from l2pg.progress import track

RECIPE = 3  # Raise this when a text's ids or vectors change, or the files that hold a model do.

_CHECKSUMS = "checksums.json"


def encoder_folder(spec: EncoderSpec) -> Path:
    """Where this encoder is kept once it is converted."""
    key = hashlib.sha256(f"{spec.revision} {spec.layers} {RECIPE}".encode()).hexdigest()[:16]
    return cache_folder() / f"encoder-{key}"


def make_once(spec: EncoderSpec, write: Callable[[EncoderSpec, Path], None]) -> Path:
    """This encoder's folder. If it is missing, one process fills it while the others wait."""
    folder = encoder_folder(spec)
    try:
        if not folder.is_dir():
            _make(spec, write, folder)
    except OSError as error:
        raise EncoderError(
            f"Cannot write the encoder to {folder.parent} ({error.strerror}). "
            "Set L2PG_CACHE to a writable folder with room."
        ) from error
    return folder


def _make(spec: EncoderSpec, write: Callable[[EncoderSpec, Path], None], folder: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():
            return
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            for _ in track(range(1), f"Setting up {spec.model}, once", 1):
                write(spec, draft)
            checksums = {path.name: _checksum(path) for path in draft.iterdir()}
            (draft / _CHECKSUMS).write_text(json.dumps(checksums))
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def verified(path: Path) -> Path:
    """A file of an encoder's folder, once it is known to be as it was written."""
    try:
        if _checksum(path) != json.loads(path.with_name(_CHECKSUMS).read_bytes())[path.name]:
            raise ValueError("the checksum differs")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise EncoderError(
            f"The encoder in {path.parent} is damaged: {path.name} cannot be read as it was "
            "written. Delete that folder; it will be made again."
        ) from error
    return path


def _checksum(path: Path) -> str:
    """It guards against accidents only, so a hash as fast as the disk will do."""
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()
