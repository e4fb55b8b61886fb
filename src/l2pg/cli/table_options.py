"""The argument and options of every command that reads a table."""

from typing import Annotated

import typer

from l2pg.data.dates import DateOrder
from l2pg.errors import InputError
from l2pg.tables import ReadOptions

FileArgument = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, XLSX, XLS, ODS, JSON, JSON Lines, Parquet, fastText or plain text, also in "
        "a gzip or zip file. Use - for standard input.",
    ),
]
TextOption = Annotated[
    list[str] | None,
    typer.Option(
        "--text",
        metavar="COLUMN",
        help="The column of reviews, by name, number or path (data.text). Repeat it to join a "
        "title and a body.",
    ),
]
LabelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="COLUMN", help="The column of labels, by name, number or path."
    ),
]
LabelMapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--label-map",
        metavar="MAP",
        help="What the labels mean, as in 'bad=negative,good=positive' or '1-4=negative,...'.",
    ),
]
SheetOption = Annotated[
    list[str] | None,
    typer.Option("--sheet", metavar="SHEET", help="The workbook's sheet, by name or number."),
]
OwnLabelsOption = Annotated[
    bool,
    typer.Option("--own-labels", help="Take the labels as they are, such as five stars or topics."),
]
ThemesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--themes",
        metavar="COLUMN",
        help="The column that lists each row's themes, or a column for each theme, as in "
        "'food,service' or 2-9.",
    ),
]
DateOrderOption = Annotated[
    DateOrder | None, typer.Option(help="Whether 03/04/25 starts with its day, month or year.")
]
AspectColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--aspect-column",
        metavar="COLUMN",
        help="The column of the term, such as 'battery', that each row's sentiment is about.",
    ),
]


def read_options(
    text: list[str] | None = None,
    label: list[str] | None = None,
    label_map: list[str] | None = None,
    sheet: list[str] | None = None,
    own_labels: bool = False,
    aspect_column: list[str] | None = None,
) -> ReadOptions:
    """Gather the options as Typer gives them. Repeats of `--label-map` add up."""
    pairs = ",".join(part.rstrip(",; ") for part in label_map or () if part) or None
    return ReadOptions(
        tuple(text or ()),
        _once(label, "--label"),
        pairs,
        _once(sheet, "--sheet"),
        own_labels,
        _once(aspect_column, "--aspect-column"),
    )


def _once(values: list[str] | None, flag: str) -> str | None:
    """These are lists only because Typer would otherwise keep the last value without a word."""
    if values and len(set(values)) > 1:
        raise InputError(f"{flag} is given {len(values)} times, and takes one value. Give it once.")
    return values[0] if values else None
