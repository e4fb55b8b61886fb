"""Files on this machine: where they are, who may read them, and writing them whole.

Windows has no permission bits. A file there takes its folder's access list, so a private file
belongs in a `private_folder`.
"""

import errno
import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from l2pg.errors import InputError, L2PGError

T = TypeVar("T")

_DRAFT_PREFIX = ".l2pg-"
_OPEN_FILES = Path("/proc/self/fd")
# One letter is a Windows drive. One slash is what pathlib leaves of two.
_URL = re.compile(r"([a-z][a-z0-9+.:-]+):(?:[/\\]|$)", re.IGNORECASE)
# Windows and its network shares let nobody replace or delete a file that a reader has open.
_HELD = (errno.EACCES, errno.EBUSY)
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5)  # Seconds.


class UndeletedError(L2PGError):
    """Files that had to go are still there. `paths` lists them."""

    def __init__(self, paths: Sequence[Path], cause: OSError) -> None:
        more = f" and {len(paths) - 1:,} more files" * bool(paths[1:])
        super().__init__(
            f"Cannot delete {paths[0]}{more}: {cause.strerror}. Close any program that has them "
            "open, and delete them."
        )
        self.paths = list(paths)


def local_path(value: str | os.PathLike[str]) -> Path:
    """A path as the user gave it, with `~` expanded. A URL is refused."""
    if url := _URL.match(os.fspath(value)):  # The rest may hold a password, and is not shown.
        raise InputError(
            f"{url[1]}://... is a URL, and l2pg uses only files on this machine. Give a local "
            "path, and copy the file with another program."
        )
    path = Path(value)
    with suppress(RuntimeError):
        return path.expanduser()
    if path.parts[0] == "~":
        raise InputError(f"There is no home folder for {path}. Set HOME, or give the whole path.")
    return path  # Such as ~notes.csv, which names no user.


def cache_folder() -> Path:
    try:
        return local_path(os.environ.get("L2PG_CACHE") or Path.home() / ".cache" / "l2pg")
    except RuntimeError:
        raise InputError("There is no home folder for the cache. Set L2PG_CACHE.") from None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def private_folder(path: Path) -> None:
    """Create a folder and its missing parents, owner-only. One that exists is left as it is."""
    if not path.parent.exists() and path.parent != path:
        private_folder(path.parent)
    new = not path.is_dir()
    path.mkdir(mode=0o700, exist_ok=True)
    if new:
        _shut_others_out(path)


def _shut_others_out(folder: Path) -> None:
    """Do what Python on Windows does for the mode 0o700, but only from 3.11.10 and 3.12.4."""
    version = tuple(sys.version_info[:3])
    if sys.platform != "win32" or version >= (3, 12, 4) or (3, 11, 10) <= version < (3, 12):
        return
    import subprocess

    icacls = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "icacls.exe")
    # The owner, the system and the administrators.
    grants = [f"*S-1-{who}:(OI)(CI)F" for who in ("3-4", "5-18", "5-32-544")]
    command = [str(icacls), str(folder.absolute()), "/inheritance:r", "/grant:r", *grants]
    try:
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        folder.rmdir()  # The next run would take it as it is.
        cause = "it cannot be closed to other users. Use Python 3.12.4 or later"
        raise OSError(errno.EPERM, cause, str(folder)) from error


def folder_like(path: Path, source: Path) -> None:
    """Create a folder or take the one that is there, and let nobody in who cannot see `source`."""
    path.mkdir(mode=source.stat().st_mode & 0o777 | 0o700, parents=True, exist_ok=True)
    mode, allowed = stat.S_IMODE(path.stat().st_mode), _allowed(path, [source])
    if mode & ~allowed & 0o055:
        path.chmod(mode & (allowed | 0o7000))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder for a library's working files. Those that killed runs left are deleted."""
    from filelock import FileLock

    for old in parent.glob(f"{_DRAFT_PREFIX}*.scratch"):
        with suppress(OSError):  # It is another user's, or its run still holds the lock.
            if not old.is_symlink() and any(path.name != "lock" for path in old.iterdir()):
                with FileLock(old / "lock", blocking=False):
                    pass
                shutil.rmtree(old)
    with tempfile.TemporaryDirectory(".scratch", _DRAFT_PREFIX, parent) as folder:
        _shut_others_out(Path(folder))
        with FileLock(Path(folder, "lock")):
            yield Path(folder)


def is_draft(path: Path) -> bool:
    """Whether this is an unfinished write, such as a kill can leave behind."""
    return path.name.startswith(_DRAFT_PREFIX)


def patiently(action: Callable[[], T]) -> T:
    """Do something to a file, and try again for three seconds while another program holds it."""
    for pause in _PAUSES:
        try:
            return action()
        except OSError as error:
            if error.errno not in _HELD:
                raise
        time.sleep(pause)
    return action()


def delete_all(paths: Iterable[Path]) -> None:
    """Delete every file that can be deleted, and then raise `UndeletedError` for any others."""
    left = list(paths)

    def attempt() -> None:
        faults = {}
        for path in left:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                faults[path] = error
        left[:] = faults
        if faults:
            raise faults[left[0]]

    try:
        patiently(attempt)
    except OSError as error:
        raise UndeletedError(left, error) from error


def write_whole(
    destination: Path, data: bytes, *, private: bool = False, source: Path | None = None
) -> None:
    with replacing(destination, private=private, source=source) as stream:
        stream.write(data)


@contextmanager
def replacing(
    destination: Path, *, private: bool = False, source: Path | int | None = None
) -> Iterator[IO[bytes]]:
    """Write a file. After an error, a kill or a power cut it is as it was, or holds all the data.

    A `private` file is owner-only. Any other gets its folder's usual permissions, less what
    `source` (a path or a descriptor) or the replaced file withholds. Failures are plain OSErrors.
    """
    target = Path(os.path.realpath(destination))
    draft = target.with_name(f"{_DRAFT_PREFIX}{os.urandom(8).hex()}.draft")
    models = [target] if source is None else [target, source]
    try:
        with _open_draft(draft, 0o600 if private else 0o666, models) as stream:
            yield stream
            stream.flush()
            _sync(stream.fileno())
            if not draft.exists():
                # Only when given a descriptor does Python use the call that follows this link.
                os.link(_OPEN_FILES / str(stream.fileno()), draft, src_dir_fd=stream.fileno())
        patiently(lambda: draft.replace(target))
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    _sync_folder(target.parent)


def _open_draft(draft: Path, mode: int, models: Sequence[Path | int]) -> IO[bytes]:
    """The mode is given at creation, so that the system applies its umask or default ACL.

    Only creating a file shows which group it gets. One that proves too open is made anew, since
    a chmod would not shut out a reader who had already opened it.
    """
    stream = open(_create(draft, mode), "w+b")  # noqa: SIM115
    allowed = _allowed(stream.fileno(), models) & mode
    if allowed == mode or os.name != "posix":
        return stream
    stream.close()
    draft.unlink(missing_ok=True)
    return _open_draft(draft, allowed, [])


def _create(draft: Path, mode: int) -> int:
    """Where the system can, the draft has no name until it is whole, so a kill leaves nothing."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(draft.parent, os.O_TMPFILE | os.O_RDWR, mode)
    return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_RDWR | getattr(os, "O_BINARY", 0), mode)


def _allowed(new: Path | int, models: Sequence[Path | int]) -> int:
    """The permission bits under which `new` is open to nobody whom one of the models shuts out."""
    allowed = 0o777
    for model in models:
        with suppress(FileNotFoundError):
            mode = os.stat(model).st_mode  # noqa: PTH116
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                continue  # A pipe's permissions say nothing about what passes through it.
            if _group(model) != _group(new):
                everyone = mode & mode >> 3 & 0o7
                mode = everyone << 3 | everyone
            allowed &= mode | 0o700
    return allowed


def _group(file: Path | int) -> tuple[int, bytes]:
    """Whom a file's group bits speak for: its group, and anyone named in its ACL."""
    acl = b""
    if hasattr(os, "getxattr"):
        with suppress(OSError):
            acl = os.getxattr(file, "system.posix_acl_access")
    return os.stat(file).st_gid, acl  # noqa: PTH116


def _sync(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's own cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network disks lack the call, and fsync reports any real fault.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(path: Path) -> None:
    try:
        folder = os.open(path, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        # Windows, write-only folders and some network disks cannot do it.
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
            raise
