"""Write Parquet, keeping the type of every column."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from l2pg.data.cells import cell_text, encodable, listed
from l2pg.errors import InputError
from l2pg.tables.limits import SAMPLE_ROWS
from l2pg.tables.names import unique_names
from l2pg.tables.parquet_reader import without_nanoseconds
from l2pg.tables.table import TextTable, open_texts
from l2pg.tables.text_writers import WriteRows

_GROUP_ROWS = 8192
_MISFITS = (pa.ArrowException, OverflowError, UnicodeError, TypeError)


@contextmanager
def write_parquet(
    stream: IO[bytes], table: TextTable, added: Mapping[str, type]
) -> Iterator[WriteRows]:
    """Write the table's columns and then the added ones."""
    schema = table.arrow_schema or _infer_schema(table)
    for name, kind in added.items():
        schema = schema.append(pa.field(name, pa.float64() if kind is float else pa.string()))
    waiting: list[Sequence[object]] = []

    def flush() -> None:
        columns = zip(schema, zip(*waiting, strict=True), strict=True)
        arrays = [_array(cells, field) for field, cells in columns]
        writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
        waiting.clear()

    def write(rows: Sequence[Sequence[object]]) -> None:
        waiting.extend(rows)
        if len(waiting) >= _GROUP_ROWS:
            flush()

    with pq.ParquetWriter(stream, schema) as writer:
        yield write
        if waiting:
            flush()


def _array(cells: Sequence[object], field: Any) -> Any:
    plain = without_nanoseconds(field.type)
    if pa.types.is_string(plain):
        cells = [None if cell is None else encodable(cell_text(cell)) for cell in cells]
    try:
        if pa.types.is_integer(field.type) and float in map(type, cells):
            raise TypeError  # Arrow would cut the fraction off.
        if plain == field.type or pa.types.is_integer(plain):
            return pa.array(cells, field.type)
        return pa.array(cells, plain).cast(field.type)
    except _MISFITS:
        raise InputError(
            f"The column {listed([field.name])} changes type part of the way down, which Parquet "
            "cannot hold. Pass the input by name, or write to .jsonl."
        ) from None


def _infer_schema(table: TextTable) -> Any:
    """Look at every row where the input can be read twice, and else at the leading ones."""
    if not table.typed:
        types = [pa.string()] * len(table.columns)
    elif table.path and table.path.is_file():
        with open_texts(table.path, table.options) as again:
            types = _types(table, (batch.rows for batch in again.batches(SAMPLE_ROWS)))
    else:
        types = _types(table, [table.sample])
    return pa.schema(zip(unique_names(table.columns), types, strict=True))


def _types(table: TextTable, batches: Iterable[Sequence[Sequence[object]]]) -> list[Any]:
    types = [pa.null()] * len(table.columns)
    for rows in batches:
        for place, cells in enumerate(zip(*rows, strict=True)):
            types[place] = _widen(types[place], cells)
    return [pa.string() if kind == pa.null() or "struct<>" in str(kind) else kind for kind in types]


def _widen(known: Any, cells: Sequence[object]) -> Any:
    """Give a type that holds both the earlier cells and these. Text holds any mixture."""
    kinds = {type(cell) for cell in cells if cell is not None}
    if len(kinds) > 1 and kinds != {int, float}:
        return pa.string()
    try:
        schemas = [pa.schema([("cell", kind)]) for kind in (known, pa.array(cells).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _MISFITS:
        return pa.string()
