"""Which rows of a file have a label already, and so need no other."""

from pathlib import Path

from l2pg.data.cells import cell_text
from l2pg.data.scales import NO_LABEL, label_key
from l2pg.errors import InputError
from l2pg.tables import names
from l2pg.tables.columns import Column
from l2pg.tables.options import ReadOptions
from l2pg.tables.table import Batch, TextTable, open_texts

MODEL = "model"  # In a sheet's column `picked`, the rows that are not random.


def given_labels(table: TextTable) -> Column | None:
    """The column of labels, if there is one. Reviewers' ratings count only if it is named."""
    if table.options.label is not None:
        return table.label_column()
    try:
        column = table.label_column()
    except InputError:
        if any(names.words(name) & names.SENTIMENT for name in table.columns):
            raise
        return None  # The doubt was between two kinds of rating.
    words = column.words if column else frozenset()
    rating = words & (names.RATING | names.VERDICT) and not words & names.SENTIMENT
    return None if rating else column


def labelled_texts(table: TextTable, batch: Batch, column: Column | None) -> list[str]:
    """The texts of the rows that have a label in `column`."""
    blanks = NO_LABEL - {"none"}  # That may be one of a client's own classes.
    if column and table.class_names.get(column.name):
        blanks |= {"-1"}  # The mark of a row whose label is withheld.
    return [
        text
        for number, text, cells in zip(batch.row_numbers, batch.texts, batch.rows, strict=True)
        if column and text and _is_label(column.value(number, cells), blanks)
        if table.accepts(number, cells)
    ]


def texts_of(source: str | Path, text: tuple[str, ...]) -> list[str]:
    """Every text of an earlier sheet, from the input's `text` columns if it has those."""
    try:
        with open_texts(source, ReadOptions(text)) as table:
            return [each for batch in table.batches(4096) for each in batch.texts]
    except InputError:
        if not text:
            raise
        return texts_of(source, ())


def _is_label(cell: object, blanks: frozenset[str]) -> bool:
    if isinstance(cell, list | tuple):
        return any(_is_label(each, blanks) for each in cell)
    return label_key(cell_text(cell)) not in blanks
