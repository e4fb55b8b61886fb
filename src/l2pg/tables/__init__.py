"""Files to rows and labels, and back. docs/files.md gives the rules."""

from l2pg.data.cells import MAX_TEXT_CHARACTERS
from l2pg.data.coded import Coded, as_coded
from l2pg.data.mapping import LabelMap, LabelMapping
from l2pg.data.rows import Labelled, as_labelled, as_texts
from l2pg.tables.coded import read_coded
from l2pg.tables.labelled import check_file, read_labelled
from l2pg.tables.options import ReadOptions
from l2pg.tables.output import Writer, open_output
from l2pg.tables.table import Batch, TextTable, open_texts

__all__ = [
    "MAX_TEXT_CHARACTERS",
    "Batch",
    "Coded",
    "LabelMap",
    "LabelMapping",
    "Labelled",
    "ReadOptions",
    "TextTable",
    "Writer",
    "as_coded",
    "as_labelled",
    "as_texts",
    "check_file",
    "open_output",
    "open_texts",
    "read_coded",
    "read_labelled",
]
