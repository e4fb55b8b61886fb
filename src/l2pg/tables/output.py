"""Write a table's rows with added columns, whole or not at all."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from l2pg.errors import InputError
from l2pg.files import local_path, scratch_folder
from l2pg.tables.destination import check_destination, open_destination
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


def check_output(destination: Path | None, source: str | Path) -> None:
    """Refuse at once what `open_output` would refuse later. `source` is a path, or - for stdin."""
    if destination is not None:
        check_destination(_table_path(destination), source)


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

    path = _table_path(destination)
    with open_destination(path, table.path or "-") as stream, ExitStack() as stack:
        write = stack.enter_context(_format(path, stream, stack, table, kinds))
        yield Writer(list(kinds), write)


def _table_path(destination: Path) -> Path:
    path = local_path(destination)
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"The extension of {path} must give its format: {', '.join(_SUFFIXES)}.")
    return path


def _format(
    path: Path, stream: IO[bytes], stack: ExitStack, table: TextTable, added: Mapping[str, type]
) -> AbstractContextManager[WriteRows]:
    suffix = path.suffix.lower()
    columns = [*table.columns, *added]
    if suffix == ".xlsx":
        from l2pg.tables.xlsx_writer import write_xlsx

        return write_xlsx(stream, columns, stack.enter_context(scratch_folder(path.parent)))
    if suffix == ".parquet":
        from l2pg.tables.parquet_writer import write_parquet

        return write_parquet(stream, table, added)
    if suffix in (".csv", ".tsv"):
        return write_csv(stream, columns, separator="," if suffix == ".csv" else "\t")
    return write_json(stream, columns, around=(b"[", b"\n]\n") if suffix == ".json" else None)
