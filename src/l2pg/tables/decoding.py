"""Bytes to blocks of text, and blocks to lines."""

import codecs
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from l2pg.errors import InputError
from l2pg.tables.limits import MAX_LINE_CHARACTERS

_BLOCK_BYTES = 200_000


def read_block(stream: IO[bytes]) -> bytes:
    """Read up to a line end, so that chardet is not shown half a character."""
    try:
        block = stream.read(_BLOCK_BYTES)
        return block + stream.readline(_BLOCK_BYTES) if len(block) == _BLOCK_BYTES else block
    except OSError as error:
        raise InputError(f"The input cannot be read: {error.strerror or error}.") from None


def decode(blocks: Iterator[bytes], oddities: Counter[str]) -> Iterator[str]:
    """Decode a stream in the encoding that chardet names, counting what would not decode."""
    for block in blocks:
        # Plain ASCII says nothing about the encoding, so chardet gets the first block that does.
        if not block.isascii() or b"\0" in block:
            break
        yield block.decode("ascii")
    else:
        return

    import chardet

    encoding = chardet.detect(
        block, max_bytes=len(block), prefer_superset=True, compat_names=False
    )["encoding"]
    if encoding is None:
        raise InputError("This is not a text file. Save it as CSV, XLSX, JSON Lines or Parquet.")
    if not encoding.startswith("utf"):
        oddities[f"Decoded as {encoding}. If letters look wrong, save the file as UTF-8"] = 0
    for text in codecs.iterdecode(chain([block], blocks), encoding, errors="replace"):
        if damaged := text.count("\ufffd"):
            oddities["Characters that could not be decoded"] += damaged
        yield text


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    rest = ""
    for block in blocks:
        lines = io.StringIO(rest + block, newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        yield from lines
        if len(rest) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Save the file with one review a row."
            )
    if rest:
        yield rest
