"""A store's folder: readers take no lock, and a writer changes all or nothing.

Tensor files never change. A writer adds new ones, replaces the manifest in one step, and
then deletes the files that it no longer names.
"""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from l2pg.arrays import Tensors
from l2pg.errors import StoreError
from l2pg.files import UndeletedError, delete_all, is_draft, patiently, private_folder, write_whole
from l2pg.learning.snapshot import Domain, Snapshot
from l2pg.progress import track
from l2pg.store.manifest import MANIFEST, from_manifest, to_manifest
from l2pg.store.parts import PART_FILE, PARTS, MissingPartError, is_damaged

T = TypeVar("T")

_LOCK = "lock"
# Present until the first manifest is. It tells a killed first write from a lost manifest.
_UNFINISHED = "unfinished"


def exists(folder: Path) -> bool:
    try:
        return (folder / MANIFEST).is_file()
    except OSError as error:
        raise _unreadable(folder, error) from error


def manifest_bytes(folder: Path) -> bytes:
    try:
        return patiently((folder / MANIFEST).read_bytes)
    except (FileNotFoundError, NotADirectoryError):
        _refuse_lost_manifest(folder)
        raise StoreError(
            f"There is no store in {folder}. Check the path, or make one with `l2pg learn`."
        ) from None
    except OSError as error:
        raise _unreadable(folder, error) from error


def revision(folder: Path) -> str:
    return hashlib.sha256(manifest_bytes(folder)).hexdigest()


def load(folder: Path) -> Snapshot:
    """Tensors load when first used, so without the lock use `read`."""
    return from_manifest(manifest_bytes(folder), folder)


def read(folder: Path, use: Callable[[Snapshot], T]) -> T:
    """Call `use` on one consistent state, again if a writer replaces it meanwhile."""
    while True:
        data = manifest_bytes(folder)
        try:
            return use(from_manifest(data, folder))
        except MissingPartError:
            if manifest_bytes(folder) == data:
                raise


def in_memory(snapshot: Snapshot) -> Snapshot:
    """Read every tensor file now, since a later writer may delete them.

    A damaged file is left to fail where it is used.
    """
    tensors = [each for track in snapshot.tracks.values() for each in (track.base, track.shared)]
    fits = [track.general for track in snapshot.tracks.values() if track.general]
    for version in (
        version for domain in snapshot.domains.values() for version in (domain, *domain.history)
    ):
        fits += version.fits.values()
        tensors += [version.themes.weights, version.themes.contribution] if version.themes else []
    for each in (*tensors, *(fit.classifier for fit in fits), *(fit.contribution for fit in fits)):
        is_damaged(each)
    return snapshot


def damaged(snapshot: Snapshot) -> list[str]:
    """The domains that cannot lend, since a contribution is missing or changed."""

    def lent(domain: Domain) -> list[Tensors]:
        themes = [domain.themes.contribution] if domain.themes else []
        return [*(fit.contribution for fit in domain.fits.values()), *themes]

    return [name for name, each in snapshot.domains.items() if any(map(is_damaged, lent(each)))]


def change(
    folder: Path,
    step: Callable[[Snapshot], tuple[Snapshot, T]],
    template: Path | None = None,
    expected: str | None = None,
) -> T:
    """Save what `step` makes of the store. If there is none, it starts from `template`.

    The step runs without the lock, so that a long one holds up nobody and a refused one creates
    nothing. If another writer came first, it runs again under the lock. But if the store is not at
    the `expected` revision, the change is refused.
    """

    def source() -> Path:
        return template if template and not exists(folder) else folder

    def check() -> None:
        if expected is not None and revision(folder) != expected:
            raise StoreError(
                "The store has changed meanwhile, so this might do something else than it said. "
                "Nothing was changed. Run it again."
            )

    check()
    began = source()
    before = manifest_bytes(began)
    unchanged, snapshot, result = read(began, lambda known: (known, *step(known)))
    if snapshot is unchanged:
        return result
    with writing(folder):
        check()
        if (source(), manifest_bytes(source())) != (began, before):
            snapshot, result = step(load(source()))
        save(folder, snapshot)
    return result


def require_room(folder: Path) -> None:
    """A new store needs a folder of its own. What a killed first write left there is fine."""
    _refuse_lost_manifest(folder)
    try:
        taken = folder.exists() and not (
            folder.is_dir() and all(_is_ours(path) for path in folder.iterdir())
        )
    except OSError as error:
        raise _unreadable(folder, error) from error
    if taken:
        raise StoreError(f"{folder} already exists and is not empty. Choose another folder.")


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Wait for other writers. Afterwards delete what this or any killed writer left over."""
    from filelock import FileLock, Timeout

    try:
        private_folder(folder)
        lock = FileLock(folder / _LOCK, mode=0o600)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            for _ in track(range(1), "Waiting for another writer", None):
                lock.acquire()
        with contextlib.ExitStack() as afterwards:
            afterwards.callback(lock.release)
            _refuse_lost_manifest(folder)
            afterwards.callback(_sweep, folder)
            yield
    except OSError as error:
        raise StoreError(
            f"Cannot write to the store in {folder}: {error.strerror}. It is still whole; "
            "`l2pg domains` shows what it holds."
        ) from error


def save(folder: Path, snapshot: Snapshot) -> None:
    """Call this inside `writing`."""
    for path in (folder, *folder.rglob("*")):  # Also those that a copy or release 0.1 left open.
        ours = path == folder or _is_ours(path) or PART_FILE.fullmatch(path.name)
        if ours and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)
    if not exists(folder):
        write_whole(folder / _UNFINISHED, b"", private=True)
    write_whole(folder / MANIFEST, to_manifest(snapshot, folder), private=True)


def _is_ours(path: Path) -> bool:
    return path.name in (MANIFEST, _LOCK, _UNFINISHED, PARTS) or _is_draft(path)


def _is_draft(path: Path) -> bool:
    return is_draft(path) or path.name == "store.draft"  # The second is format 1's.


def _refuse_lost_manifest(folder: Path) -> None:
    # In this order, a first write in progress is seen either unfinished or whole.
    parts = any((folder / PARTS).glob("*.safetensors"))
    if parts and not (folder / _UNFINISHED).exists() and not exists(folder):
        raise StoreError(
            f"The store is damaged: {folder} has tensor files, but its {MANIFEST} is missing. "
            "Nothing was changed. Restore that file from a backup, or choose another folder."
        )


def _unreadable(folder: Path, error: OSError) -> StoreError:
    return StoreError(f"Cannot read the store in {folder}: {error.strerror}.")


def _sweep(folder: Path) -> None:
    named: set[str] = set()
    if not (folder / _UNFINISHED).exists() and not exists(folder):
        return  # Nothing was written, or the manifest has just been lost.
    if exists(folder):
        data = manifest_bytes(folder)
        from_manifest(data, folder)  # A damaged or newer manifest is no guide to what may go.
        named = {f"{name}.safetensors" for name in re.findall(r"[0-9a-f]{64}", data.decode())}
    left = [
        path
        for path in [*folder.iterdir(), *(folder / PARTS).glob("*")]
        if _is_draft(path) or (PART_FILE.fullmatch(path.name) and path.name not in named)
    ]
    try:
        delete_all(left)
    except UndeletedError as error:
        raise StoreError(
            "The store is whole, and holds any change that was made. But old files are left, which "
            f"may hold a forgotten domain's weights. {error} The next write tries again."
        ) from error
    (folder / _UNFINISHED).unlink(missing_ok=True)
