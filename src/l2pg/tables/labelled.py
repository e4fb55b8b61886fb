"""The labelled rows of a file."""

from pathlib import Path

from l2pg.data.cells import is_blank, listed
from l2pg.data.mapping import LabelMapping, parse_label_map
from l2pg.data.rows import Labelled, collect
from l2pg.errors import InputError, option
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
            f"No column looks like labels. Name it with {option('label')}, or add a column called "
            "'label'."
        )
    if not labelled.texts:
        raise InputError(
            f"No row has both a text and a label in the column {listed([labelled.label_column])}. "
            + "".join(f"{line} " for line in labelled.notices() if "skipped for" in line)
            + f"Fill it in, or name other columns with {option('text')} and {option('label')}."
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
            (number, text, column.value(number, cells) if column else None)
            for batch in table.batches(1024)
            for number, text, cells in zip(batch.row_numbers, batch.texts, batch.rows, strict=True)
            if text or not all(map(is_blank, cells))
        )
        name = column.name if column else ""
        labelled = collect(rows, given, remembered, name, table.class_names.get(name, ()))
        labelled.text_column = " + ".join(table.text_columns)
        labelled.reading = table.notices()
    if column:
        labelled.label_column = column.name
        labelled.reading.append(f"Label column: {listed([column.name])}.")
    else:
        labelled.blank_labels = 0
        labelled.reading.append(
            f"No label column was found. If there is one, name it with {option('label')}."
        )
    return labelled
