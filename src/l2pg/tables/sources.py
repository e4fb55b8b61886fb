"""Open a file or standard input, and hand it to the reader for its form."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import chain
from pathlib import Path, PurePath
from typing import IO

from l2pg.errors import InputError, option
from l2pg.tables.archives import GZIP, ZIP, unpacked, workbook_kind
from l2pg.tables.decoding import decode, read_block, split_lines
from l2pg.tables.delimited import read_lines
from l2pg.tables.grid import Grid
from l2pg.tables.json_reader import looks_like_json, read_json
from l2pg.tables.options import ReadOptions
from l2pg.tables.workbooks import read_other_workbook

_PARQUET = b"PAR1\x15"
_XLS = b"\xd0\xcf\x11\xe0"
_UNREAD = {
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, and not with gzip or zip",
    rb"(?s).{257}ustar[\0 ][0 ]": "a tar archive",
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)\b": "a web page or XML",
}


@contextmanager
def open_grids(path: Path | None, options: ReadOptions) -> Iterator[list[Grid]]:
    """Give the input's grids: one, or one a sheet. No path means standard input."""

    def again() -> Iterator[str]:
        with _content(path) as (second, start, _):
            yield from _text(second, start, Counter())

    with _content(path) as (stream, head, name):
        # The libraries are slow to import, so only the files that need them pay.
        if head.startswith(ZIP) and workbook_kind(stream) == "xlsx":
            from l2pg.tables.xlsx_reader import read_workbook

            with read_workbook(stream, options.sheet) as grids:
                yield grids
        elif head.startswith((ZIP, _XLS)):
            with read_other_workbook(stream, options.sheet) as grids:
                yield grids
        elif options.sheet is not None:
            raise InputError(
                f"{option('sheet')} is for workbooks, and this is not one. Leave it out."
            )
        elif head.startswith(_PARQUET):
            from l2pg.tables.parquet_reader import read_parquet

            yield [read_parquet(stream)]
        else:
            rereadable = path is not None and path.is_file()
            yield [_read_text(stream, head, name, again if rereadable else None, options)]


@contextmanager
def _content(path: Path | None) -> Iterator[tuple[IO[bytes], bytes, str]]:
    """Give the input, unpacked if it is compressed, with its first block and its name."""
    binary = (ZIP, GZIP, _XLS, _PARQUET)
    with ExitStack() as stack:
        stream = stack.enter_context(_open(path))
        head, name = read_block(stream), path.name if path else ""
        if head.startswith(binary) and not stream.seekable():
            raise InputError(
                "Workbooks, Parquet and compressed files cannot be read from a pipe. Pass the file "
                "by name."
            )
        if head.startswith(GZIP) or (head.startswith(ZIP) and not workbook_kind(stream)):
            stream, name = stack.enter_context(unpacked(stream, name))
            head = read_block(stream)
            if head.startswith(binary):
                raise InputError(
                    "The archive holds a workbook, Parquet or another archive. Unpack it."
                )
        yield stream, head, name


def _open(path: Path | None) -> AbstractContextManager[IO[bytes]]:
    if path is None:
        if sys.stdin is None:
            raise InputError("Standard input is closed. Name a file.")
        return nullcontext(sys.stdin.buffer)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None


def _text(stream: IO[bytes], head: bytes, oddities: Counter[str]) -> Iterator[str]:
    return decode(chain([head], iter(lambda: read_block(stream), b"")), oddities)


def _read_text(
    stream: IO[bytes],
    head: bytes,
    name: str,
    again: Callable[[], Iterator[str]] | None,
    options: ReadOptions,
) -> Grid:
    for signature, kind in _UNREAD.items():
        if re.match(signature, head):
            raise InputError(f"The file is {kind}. Save it as CSV, XLSX, JSON Lines or Parquet.")
    oddities: Counter[str] = Counter()
    blocks = _text(stream, head, oddities)
    first = next(blocks, "")
    suffix = PurePath(name).suffix.lower()
    if first.strip() and looks_like_json(first, suffix):
        return read_json(first, blocks, suffix, again, oddities)
    return read_lines(split_lines(chain([first], blocks)), suffix, options, oddities)
