"""Write a table's rows with added columns, whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from l2pg.errors import InputError
from l2pg.tables.names import free_name
from l2pg.tables.table import TextTable
from l2pg.tables.text_writers import WriteRows, write_csv, write_json

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")


@dataclass(frozen=True)
class Writer:
    """Takes rows for one output. `added_names` are the added columns' names, as written."""

    added_names: list[str]
    _write: WriteRows

    def write(
        self, rows: Sequence[Sequence[object]], added_rows: Sequence[Sequence[object]]
    ) -> None:
        """Write each row's original cells, followed by its added ones."""
        self._write([[*row, *added] for row, added in zip(rows, added_rows, strict=True)])


@contextmanager
def open_output(
    destination: Path | None, table: TextTable, added: Mapping[str, type], *, as_json: bool = False
) -> Iterator[Writer]:
    """Open a file in the format of its extension. `added` gives new columns as str or float.

    With no destination, write to standard output: CSV, or `{"results": [...]}` with `as_json`.
    """
    kinds: dict[str, type] = {}
    for name, kind in added.items():
        kinds[free_name(name, [*table.columns, *kinds])] = kind
    columns = [*table.columns, *kinds]
    if destination is None:
        sys.stdout.flush()
        with (
            write_json(sys.stdout.buffer, columns, around=(b'{"results": [', b"\n]}\n"))
            if as_json
            else write_csv(sys.stdout.buffer, columns, for_excel=False)
        ) as write:
            yield Writer(list(kinds), write)
        return

    _check_destination(destination, table)
    with (
        replacing(destination) as (stream, scratch),
        _format(destination.suffix.lower(), stream, scratch, table, kinds) as write,
    ):
        yield Writer(list(kinds), write)


def _check_destination(destination: Path, table: TextTable) -> None:
    if destination.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"The extension of {destination} must give its format: {', '.join(_SUFFIXES)}."
        )
    if not destination.exists():
        return
    if not destination.is_file():
        raise InputError(f"{destination} is not a plain file. Choose another name.")
    same = False
    with suppress(OSError, ValueError):  # Standard input need not be a file.
        source = table.path.stat() if table.path else os.fstat(sys.stdin.fileno())
        same = os.path.samestat(source, destination.stat())
    if same:
        raise InputError(f"{destination} is the input, and is never replaced. Choose another name.")


@contextmanager
def replacing(destination: Path) -> Iterator[tuple[IO[bytes], Path]]:
    """Write in a private folder beside the destination, and move the result there at the end."""
    target = destination.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".l2pg-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                yield stream, Path(folder)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {destination}: {error.strerror or error}. Check that its folder exists "
            "and has room, and that no other program has the file open."
        ) from error


def _format(
    suffix: str, stream: IO[bytes], scratch: Path, table: TextTable, added: Mapping[str, type]
) -> AbstractContextManager[WriteRows]:
    columns = [*table.columns, *added]
    if suffix == ".xlsx":
        from l2pg.tables.xlsx_writer import write_xlsx

        return write_xlsx(stream, columns, scratch)
    if suffix == ".parquet":
        from l2pg.tables.parquet_writer import write_parquet

        return write_parquet(stream, table, added)
    if suffix in (".csv", ".tsv"):
        return write_csv(stream, columns, separator="," if suffix == ".csv" else "\t")
    return write_json(stream, columns, around=(b"[", b"\n]\n") if suffix == ".json" else None)
