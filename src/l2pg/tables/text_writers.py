"""Write CSV, TSV, JSON Lines and JSON."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from l2pg.data.cells import cell_text, encodable, json_text, protect
from l2pg.tables.names import unique_names

WriteRows = Callable[[Sequence[Sequence[object]]], None]


@contextmanager
def write_csv(
    stream: IO[bytes], columns: Sequence[str], *, separator: str = ",", for_excel: bool = True
) -> Iterator[WriteRows]:
    """Write UTF-8. Excel needs a byte-order mark to see that, and pipes are better without."""
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator)
    end = "\r\n" if for_excel else "\n"

    def format_row(row: Sequence[object]) -> str:
        # The csv module quotes a lone CR only if it writes CRLF, so the end is swapped afterwards.
        line.seek(0)
        line.truncate()
        writer.writerow([protect(cell_text(cell)) for cell in row])
        return line.getvalue()[:-2] + end

    def write(rows: Sequence[Sequence[object]]) -> None:
        stream.write(encodable("".join(map(format_row, rows))).encode())
        stream.flush()

    if for_excel:
        stream.write("\ufeff".encode())
    write([columns])
    yield write


@contextmanager
def write_json(
    stream: IO[bytes], columns: Sequence[str], *, around: tuple[bytes, bytes] | None = None
) -> Iterator[WriteRows]:
    """Write an object a line: as JSON Lines, or as a list within the two ends of a document."""
    keys = unique_names(columns)
    started = False

    def write(rows: Sequence[Sequence[object]]) -> None:
        nonlocal started
        for row in rows:
            text = json_text(dict(zip(keys, row, strict=True)))
            text = f"{',' * started}\n{text}" if around else f"{text}\n"
            # Half an emoji has no UTF-8, but its backslash escape is the JSON that it came from.
            stream.write(text.encode(errors="backslashreplace"))
            started = True
        stream.flush()

    opening, closing = around or (b"", b"")
    stream.write(opening)
    yield write
    stream.write(closing)
    stream.flush()
