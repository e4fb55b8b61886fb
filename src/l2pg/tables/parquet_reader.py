"""Read Parquet, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from l2pg.errors import InputError
from l2pg.tables.grid import Grid, check_width


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The Parquet file cannot be read. Export it again. ({error})") from None


def read_parquet(stream: IO[bytes]) -> Grid:
    """Read the rows, and keep the schema for Parquet output."""
    with _reading():
        # With a buffer, Arrow reads by the page and not by the row group, which may be the file.
        file = pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
        schema = file.schema_arrow
    check_width(len(schema))
    return Grid("Parquet", enumerate(_rows(file), 1), list(schema.names), arrow_schema=schema)


def _rows(file: Any) -> Iterator[tuple[object, ...]]:
    with _reading():
        for batch in file.iter_batches(batch_size=1024, use_threads=False):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
