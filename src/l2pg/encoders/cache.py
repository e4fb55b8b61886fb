"""The folder of exported encoders. It holds models only, never users' text."""

import hashlib
import os
import shutil
from pathlib import Path

from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError
from l2pg.progress import track

_RECIPE = 2  # Raise this when `export` changes what it writes.


def cache_folder() -> Path:
    return Path(os.environ.get("L2PG_CACHE") or Path.home() / ".cache" / "l2pg")


def exported(spec: EncoderSpec) -> Path:
    """The folder of this encoder's export, made first if need be."""
    key = hashlib.sha256(f"{spec.revision} {spec.layers} {_RECIPE}".encode()).hexdigest()[:16]
    folder = cache_folder() / f"encoder-{key}"
    if not folder.is_dir():
        try:
            _export_once(spec, folder)
        except OSError as error:
            raise EncoderError(
                f"Cannot write the encoder to {folder.parent} ({error.strerror}). "
                "Set L2PG_CACHE to a folder with room."
            ) from error
    return folder


def _export_once(spec: EncoderSpec, folder: Path) -> None:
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
                from l2pg.encoders.export import export

                export(spec, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
