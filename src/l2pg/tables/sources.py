"""Open a file or standard input, and hand it to the reader for its form."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO

from l2pg.errors import InputError
from l2pg.tables.decoding import decode, read_block, split_lines
from l2pg.tables.delimited import read_lines
from l2pg.tables.grid import Grid
from l2pg.tables.json_reader import looks_like_json, read_json
from l2pg.tables.options import ReadOptions

_ZIP = b"PK\x03\x04"
_PARQUET = b"PAR1\x15"
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed",
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)\b": "a web page or XML",
}


@contextmanager
def open_grids(path: Path | None, options: ReadOptions) -> Iterator[list[Grid]]:
    """Give the input's grids: one, or one a sheet. No path means standard input."""
    with _open(path) as stream:
        head = read_block(stream)
        if options.sheet is not None and not head.startswith(_ZIP):
            raise InputError("--sheet is for XLSX workbooks, and this is not one. Leave it out.")
        if not head.startswith((_ZIP, _PARQUET)):
            yield [_read_text(head, stream, path, options)]
            return
        if not stream.seekable():
            raise InputError("XLSX and Parquet cannot be read from a pipe. Pass the file by name.")
        stream.seek(0)
        # These libraries are slow to import, so only the files that need them pay.
        if head.startswith(_ZIP):
            from l2pg.tables.xlsx_reader import read_workbook

            with read_workbook(stream, options.sheet) as grids:
                yield grids
        else:
            from l2pg.tables.parquet_reader import read_parquet

            yield [read_parquet(stream)]


def _open(path: Path | None) -> AbstractContextManager[IO[bytes]]:
    if path is None:
        return nullcontext(sys.stdin.buffer)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: read_block(stream), b"")


def _read_text(head: bytes, stream: IO[bytes], path: Path | None, options: ReadOptions) -> Grid:
    for signature, kind in _UNREAD.items():
        if re.match(signature, head):
            raise InputError(f"The file is {kind}. Save it as CSV, XLSX, JSON Lines or Parquet.")

    def again() -> Iterator[str]:
        with _open(path) as second:
            yield from decode(_blocks(second), Counter())

    oddities: Counter[str] = Counter()
    blocks = decode(chain([head], _blocks(stream)), oddities)
    first = next(blocks, "")
    suffix = path.suffix.lower() if path else ""
    if first.strip() and looks_like_json(first, suffix):
        return read_json(
            first, blocks, suffix, again if path and path.is_file() else None, oddities
        )
    return read_lines(split_lines(chain([first], blocks)), suffix, options, oddities)
