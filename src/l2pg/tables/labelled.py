"""The labelled rows of a file."""

from collections.abc import Iterator
from pathlib import Path

from l2pg.data.cells import is_blank, listed
from l2pg.data.mapping import LabelMapping, parse_label_map, reading_as
from l2pg.data.rows import Labelled, collect
from l2pg.data.scales import label_key
from l2pg.errors import InputError, option
from l2pg.tables.options import AUTOMATIC, ReadOptions
from l2pg.tables.table import RANDOM, open_texts


def read_labelled(
    source: str | Path,
    options: ReadOptions = AUTOMATIC,
    remembered: LabelMapping | None = None,
) -> Labelled:
    """Read the labelled rows of a file, or of "-" for standard input.

    >>> read_labelled("examples/bikes-labelled.csv").class_counts()
    {'negative': 11, 'neutral': 8, 'positive': 11}
    """
    labelled = check_file(source, options, remembered)
    if labelled.label_column is None:
        raise InputError(
            f"No column looks like labels. Name it with {option('label')}, or add a column called "
            "'label'."
            + f" For classes other than sentiment, give {option('own_labels', True)} too."
            * (not labelled.mapping.own)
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
    """Read as `read_labelled` does, but accept a file that has no labels.

    >>> found = check_file("examples/bikes.csv")
    >>> found.text_column, found.label_column
    ('review', 'stars')
    """
    given = parse_label_map(options.label_map)
    remembered = reading_as(remembered, options.own_labels)
    terms: dict[int, str] = {}
    random: dict[int, bool] = {}
    with open_texts(source, options) as table:
        column = table.label_column(remembered.classes if remembered and remembered.own else None)
        picked = table.picked_column()

        def rows() -> Iterator[tuple[int, str, object]]:
            for batch in table.batches(1024):
                terms.update(zip(batch.row_numbers, batch.terms or (), strict=False))
                for number, text, cells in zip(
                    batch.row_numbers, batch.texts, batch.rows, strict=True
                ):
                    if picked:
                        random[number] = label_key(picked.value(number, cells)) == RANDOM
                    if text or not all(map(is_blank, cells)):
                        label = column.value(number, cells) if column else None
                        yield number, text, label if table.accepts(number, cells) else None

        title = column.title if column else ""
        classes = table.class_names.get(title, ())
        labelled = collect(rows(), given, remembered, title, classes, typed=bool(picked))
        labelled.terms = [terms[row] for row in labelled.row_numbers] if terms else None
        labelled.random = [random[row] for row in labelled.row_numbers] if random else None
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
