"""Read Parquet, a batch at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
        # Spark's INT96 timestamps overflow Arrow's default of nanoseconds after the year 2262.
        file = pq.ParquetFile(
            stream, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
        schema = file.schema_arrow
        by_default = pq.ParquetFile(stream, metadata=file.metadata).schema_arrow
        for place, (field, default) in enumerate(zip(schema, by_default, strict=True)):
            if field.type != default.type:  # It holds INT96, which Spark takes as UTC.
                schema = schema.set(place, field.with_type(_retyped(field.type, _utc)))
    check_width(len(schema))
    rows = enumerate(_rows(file), 1)
    return Grid(
        "Parquet", rows, list(schema.names), arrow_schema=schema, class_names=_class_names(schema)
    )


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Find the names that Hugging Face's datasets library gives to numbered classes."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column: [str(name) for name in feature["names"]]
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    except (TypeError, KeyError, ValueError, AttributeError, RecursionError):
        return {}


def _rows(file: Any) -> Iterator[tuple[object, ...]]:
    with _reading():
        for batch in file.iter_batches(batch_size=1024, use_threads=False):
            yield from zip(*map(_cells, batch.columns), strict=True)


def _cells(column: Any) -> Any:
    plain = without_nanoseconds(column.type)
    if plain == column.type:
        return column.to_pylist()
    if not pa.types.is_nested(plain):
        with suppress(pa.ArrowInvalid):  # Most such columns have no digit past the microsecond.
            return column.cast(_in_microseconds(column.type)).to_pylist()
    return column.cast(plain).to_pylist()


def without_nanoseconds(kind: Any) -> Any:
    """Give a type that Python holds exactly. Its own times stop at the microsecond."""

    def plain(leaf: Any) -> Any:
        if getattr(leaf, "unit", None) != "ns":
            return leaf
        return pa.string() if pa.types.is_timestamp(leaf) else pa.int64()

    return _retyped(kind, plain)


def _in_microseconds(kind: Any) -> Any:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def _utc(leaf: Any) -> Any:
    return pa.timestamp("us", leaf.tz or "UTC") if pa.types.is_timestamp(leaf) else leaf


def _retyped(kind: Any, change: Callable[[Any], Any]) -> Any:
    """Apply a change to a type, or to each of the types that it nests."""

    def changed(field: Any) -> Any:
        return field.with_type(_retyped(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(list(map(changed, kind)))
    if pa.types.is_map(kind):
        return pa.map_(changed(kind.key_field), changed(kind.item_field), kind.keys_sorted)
    if pa.types.is_large_list(kind):
        return pa.large_list(changed(kind.value_field))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(changed(kind.value_field), getattr(kind, "list_size", -1))
    return change(kind)
