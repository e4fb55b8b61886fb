"""Where an output or a report may go.

It replaces only an empty file, or an earlier output that nobody has changed since. To tell, each
is sealed with its checksum. So a file that holds a user's own work must not be written from here.
"""

import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from l2pg.errors import InputError
from l2pg.files import cache_folder, checksum, local_path, private_folder, replacing, write_whole

_SEAL = "user.l2pg.sha256"
_STORE_NAMES = ("store.json", "tensors", "lock")  # Any two, as a damaged store is one too.


def check_destination(destination: Path, source: str | Path | None = None) -> Path:
    """Refuse a file that must not be written, before the slow work, and give its local path.

    `source` is the input: a path, or - for standard input.
    """
    path = local_path(destination)
    with _explained(path):
        refuse_store(path)
        folder = Path(os.path.realpath(path)).parent
        if not folder.is_dir() or (path.exists() and not path.is_file()):
            raise InputError(f"Cannot write {path}. Name a plain file in a folder that exists.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {path}, as its folder is read-only. Choose another.")
        if not path.exists():
            return path
        read = _input(source)
        if read is not None and os.path.samestat(os.stat(read), path.stat()):  # noqa: PTH116
            raise InputError(f"{path} is the input, and is never replaced. Choose another name.")
        refuse_read_only(path)
        if path.stat().st_size and not is_sealed(path):
            raise InputError(
                f"{path} exists, and may hold your own work: it has been edited, or this l2pg did "
                "not write it. Choose another name, or delete it first."
            )
    return path


@contextmanager
def open_destination(destination: Path, source: str | Path | None = None) -> Iterator[IO[bytes]]:
    """Write a checked file whole or not at all, and no more open than its `source`."""
    path = check_destination(destination, source)
    with _explained(path), replacing(path, source=_input(source)) as stream:
        yield stream
        stream.seek(0)
        seal = hashlib.file_digest(cast(BufferedIOBase, stream), "sha256").hexdigest().encode()
        check_destination(path, source)  # Somebody may have saved it meanwhile.
        attached = _attach(seal, stream)
    if not attached:
        with suppress(OSError, InputError):  # Without a seal, a rerun is refused: nothing is lost.
            private_folder(_cached_seal(path).parent)
            write_whole(_cached_seal(path), seal, private=True)


def refuse_store(path: Path) -> None:
    for place in (path.absolute(), Path(os.path.realpath(path))):
        for folder in (place, *Path(os.path.normpath(place)).parents):
            if sum(os.path.exists(folder / name) for name in _STORE_NAMES) >= 2:  # noqa: PTH110
                raise InputError(f"{path} is in a store's folder. Choose a place outside it.")


def refuse_read_only(path: Path) -> None:
    """The bits count too, since the system lets root write to anything."""
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"{path} is read-only, and is never replaced. Choose another name.")


def is_sealed(path: Path) -> bool:
    """Whether a file is still exactly as `open_destination` wrote it."""
    seals = []
    if hasattr(os, "getxattr"):
        with suppress(OSError):
            seals.append(os.getxattr(path, _SEAL))
    with suppress(OSError, InputError):
        seals.append(_cached_seal(path).read_bytes())
    return bool(seals) and checksum(path).encode() in seals


def _attach(seal: bytes, stream: IO[bytes]) -> bool:
    """An extended attribute stays with its file, whichever user or container runs next."""
    if hasattr(os, "setxattr"):
        with suppress(OSError):
            os.setxattr(stream.fileno(), _SEAL, seal)
            return True
    return False


def _cached_seal(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _input(source: str | Path | None) -> Path | int | None:
    if source is None:
        return None
    if str(source) == "-":
        with suppress(OSError, ValueError):  # Standard input need not be a file.
            return sys.stdin.fileno()
        return None
    path = local_path(source)
    return path if os.path.exists(path) else None  # noqa: PTH110


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists and "
            "has room, and that no other program has the file open."
        ) from error
