"""Open the one file in a gzip or zip archive, without writing it anywhere."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import IO, cast

from l2pg.data.cells import listed
from l2pg.errors import InputError
from l2pg.tables.limits import MAX_UNPACKED_RATIO, UNPACKED_BYTES_ALLOWED

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
# A password, and a method that zipfile lacks, are both RuntimeErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            "The file is a damaged workbook or archive, or it needs a password. Unpack it, or "
            "export it again."
        ) from error


def workbook_kind(stream: IO[bytes]) -> str | None:
    """Tell "xlsx" and "ods" from other zip archives."""
    with _reading(), zipfile.ZipFile(stream) as archive:
        names = set(archive.namelist())
    if "[Content_Types].xml" in names:
        return "xlsx"
    return "ods" if {"mimetype", "content.xml"} <= names else None


@contextmanager
def unpacked(stream: IO[bytes], name: str) -> Iterator[tuple[IO[bytes], str]]:
    """Give the packed file and its name. A trial run finds damage before any row is used."""
    limit = max(UNPACKED_BYTES_ALLOWED, MAX_UNPACKED_RATIO * stream.seek(0, os.SEEK_END))
    stream.seek(0)
    is_gzip = stream.read(len(GZIP)) == GZIP
    stream.seek(0)
    with ExitStack() as stack:
        with _reading():
            if is_gzip:
                name = name.lower().removesuffix(".gz")
                inner = cast(
                    IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
                )
            else:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                name = _only_file(archive).filename
                inner = stack.enter_context(archive.open(name))
            while inner.read(1 << 20):
                if inner.tell() > limit:
                    raise InputError(
                        f"The file unpacks to more than its limit of {limit:,} bytes. If it "
                        "really holds reviews, unpack it first."
                    )
            inner.seek(0)
        yield inner, name


def _only_file(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [
        member
        for member in archive.infolist()
        # macOS adds hidden files of its own.
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(files) != 1:
        raise InputError(
            f"The archive holds {len(files):,} files ({listed(f.filename for f in files)}), and "
            "must hold one. Unpack it, or if it is a spreadsheet, save it as XLSX or CSV."
        )
    # For any other method, zipfile unpacks a whole block at once, however large it turns out.
    if files[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The archive is compressed in an unusual way. Unpack it first.")
    return files[0]
