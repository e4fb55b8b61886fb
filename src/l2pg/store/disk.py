"""A store's folder: readers take no lock, and a writer changes all or nothing.

Tensor files never change. A writer adds new ones, replaces the manifest in one step, and
then deletes the files that it no longer names.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from l2pg.errors import StoreError
from l2pg.progress import track
from l2pg.store.manifest import MANIFEST, Contents, from_manifest, to_manifest
from l2pg.store.parts import PART_FILE, PARTS, MissingPartError, write_whole

T = TypeVar("T")

_LOCK = "lock"
_DRAFT = "store.draft"


def exists(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def manifest_bytes(folder: Path) -> bytes:
    try:
        return (folder / MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise StoreError(
            f"There is no store in {folder}. Check the path, or make one with `l2pg learn`."
        ) from None
    except OSError as error:
        raise StoreError(f"Cannot read the store in {folder}: {error.strerror}.") from error


def load(folder: Path) -> Contents:
    """Tensors load when first used, so without the lock use `read`."""
    return from_manifest(manifest_bytes(folder), folder)


def read(folder: Path, use: Callable[[Contents], T]) -> T:
    """Call `use` on one consistent state, again if a writer replaces it meanwhile."""
    while True:
        data = manifest_bytes(folder)
        try:
            return use(from_manifest(data, folder))
        except MissingPartError:
            if manifest_bytes(folder) == data:
                raise


def require_room(folder: Path) -> None:
    """A new store needs a folder of its own. What a killed first write left there is fine."""
    if folder.exists() and not (
        folder.is_dir() and {path.name for path in folder.iterdir()} <= {_LOCK, _DRAFT, PARTS}
    ):
        raise StoreError(f"{folder} already exists and is not empty. Choose another folder.")


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Wait for other writers. Afterwards delete what this or any killed writer left over."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            for _ in track(range(1), "Waiting for another writer", None):
                lock.acquire()
        try:
            yield
        finally:
            try:
                _sweep(folder)
            finally:
                lock.release()
    except OSError as error:
        raise StoreError(
            f"Cannot write to the store in {folder}: {error.strerror}. It is still whole; "
            "`l2pg domains` shows what it holds."
        ) from error


def save(folder: Path, contents: Contents) -> None:
    """Call this inside `writing`."""
    write_whole(folder / MANIFEST, to_manifest(contents, folder))


def _sweep(folder: Path) -> None:
    named: set[str] = set()
    if exists(folder):
        data = manifest_bytes(folder)
        from_manifest(data, folder)  # A damaged or newer manifest is no guide to what may go.
        named = {
            f"{checksum}.safetensors" for checksum in re.findall(r"[0-9a-f]{64}", data.decode())
        }
    (folder / _DRAFT).unlink(missing_ok=True)
    for path in (folder / PARTS).glob("*"):
        if PART_FILE.fullmatch(path.name) and path.name not in named:
            path.unlink()
