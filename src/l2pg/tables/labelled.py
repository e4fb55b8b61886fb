"""The labelled rows of a file."""

from pathlib import Path

from l2pg.data.cells import is_blank, listed
from l2pg.data.mapping import LabelMapping, parse_label_map
from l2pg.data.rows import Labelled, collect
from l2pg.errors import InputError
from l2pg.tables.options import AUTOMATIC, ReadOptions
from l2pg.tables.table import open_texts


def read_labelled(
    source: str | Path,
    options: ReadOptions = AUTOMATIC,
    remembered: LabelMapping | None = None,
) -> Labelled:
    """Read the labelled rows of a file, or of "-" for standard input."""
    labelled = check_file(source, options, remembered)
    if labelled.label_column is None:
        raise InputError(
            "No column looks like labels. Name it with --label, or add a column called 'label'."
        )
    if not labelled.texts:
        raise InputError(
            f"No row has both a text and a label in the column {listed([labelled.label_column])}. "
            "Fill it in, or name other columns with --text and --label."
        )
    return labelled


def check_file(
    source: str | Path,
    options: ReadOptions = AUTOMATIC,
    remembered: LabelMapping | None = None,
) -> Labelled:
    """Read as `read_labelled` does, but accept a file that has no labels."""
    given = parse_label_map(options.label_map)
    with open_texts(source, options) as table:
        column = table.label_column()
        rows = (
            (number, text, cells[column.position] if column else None)
            for batch in table.batches(1024)
            for number, text, cells in zip(batch.row_numbers, batch.texts, batch.rows, strict=True)
            if text or not all(map(is_blank, cells))
        )
        labelled = collect(rows, given, remembered, column.name if column else "")
        labelled.text_column = " + ".join(table.text_columns)
        labelled.reading = table.notices()
    if column:
        labelled.label_column = column.name
        labelled.reading.append(f"Label column: {listed([column.name])}.")
    else:
        labelled.blank_labels = 0
        labelled.reading.append("No label column was found. If there is one, name it with --label.")
    return labelled
