"""Files to rows and labels, and back. docs/files.md gives the rules."""

from l2pg.tables.labelled import Labelled, as_labelled, as_texts, check_file, read_labelled
from l2pg.tables.limits import MAX_TEXT_CHARACTERS
from l2pg.tables.mapping import LabelMapping
from l2pg.tables.options import LabelMap, ReadOptions
from l2pg.tables.output import Writer, open_output
from l2pg.tables.table import Batch, TextTable, open_texts

__all__ = [
    "MAX_TEXT_CHARACTERS",
    "Batch",
    "LabelMap",
    "LabelMapping",
    "Labelled",
    "ReadOptions",
    "TextTable",
    "Writer",
    "as_labelled",
    "as_texts",
    "check_file",
    "open_output",
    "open_texts",
    "read_labelled",
]
