"""Rows and helpers that the tests of `l2pg.tables` share."""

import csv
import io
from pathlib import Path

from l2pg.tables import ReadOptions, open_output, open_texts

CASES = Path(__file__).parent / "cases"

with (CASES / "clean.csv").open(encoding="utf-8", newline="") as _file:
    HEADER, *ROWS = csv.reader(_file)
TEXTS = [text for text, _ in ROWS]
LABELS = [label for _, label in ROWS]


def as_csv(rows, **style):
    buffer = io.StringIO()
    csv.writer(buffer, **style).writerows(rows)
    return buffer.getvalue()


def save(folder, content, name="reviews.csv"):
    """Write bytes, text or rows, with no translation of line ends."""
    if isinstance(content, list):
        content = as_csv(content)
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save_workbook(folder, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "reviews.xlsx")
    return folder / "reviews.xlsx"


def read_all(source, **options):
    """Give a table's columns, rows and texts."""
    with open_texts(source, ReadOptions(**options)) as table:
        batches = list(table.batches(100))
    rows = [list(row) for batch in batches for row in batch.rows]
    return table.columns, rows, [text for batch in batches for text in batch.texts]


def copy_table(source, destination, added=None, as_json=False, **options):
    """Write a table again. `added` gives each new column's one value; None is an empty label."""
    added = added or {}
    kinds = {name: float if isinstance(value, float) else str for name, value in added.items()}
    with (
        open_texts(source, ReadOptions(**options)) as table,
        open_output(destination, table, kinds, as_json=as_json) as writer,
    ):
        for batch in table.batches(500):
            writer.write(batch.rows, [list(added.values())] * len(batch.rows))
    return writer.added_names


def pipe(monkeypatch, content):
    """Put bytes on a standard input that, like a pipe, cannot seek."""

    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(Pipe(content)))
