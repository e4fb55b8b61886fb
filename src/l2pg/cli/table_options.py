"""The argument and options of every command that reads a table."""

from typing import Annotated

import typer

from l2pg.tables import ReadOptions

FileArgument = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, XLSX, JSON, JSON Lines, Parquet, fastText or plain text. "
        "Use - for standard input.",
    ),
]
TextOption = Annotated[
    list[str] | None,
    typer.Option(
        "--text",
        metavar="COLUMN",
        help="The column of reviews, by name or number. Repeat it to join a title and a body.",
    ),
]
LabelOption = Annotated[
    str | None,
    typer.Option("--label", metavar="COLUMN", help="The column of labels, by name or number."),
]
LabelMapOption = Annotated[
    str | None,
    typer.Option(
        "--label-map",
        metavar="MAP",
        help="What the labels mean, as in 'bad=negative,good=positive' or '1-4=negative,...'.",
    ),
]
SheetOption = Annotated[
    str | None,
    typer.Option("--sheet", metavar="SHEET", help="The workbook's sheet, by name or number."),
]


def read_options(
    text: list[str] | None = None,
    label: str | None = None,
    label_map: str | None = None,
    sheet: str | None = None,
) -> ReadOptions:
    """Gather the options as Typer gives them."""
    return ReadOptions(tuple(text or ()), label, label_map, sheet)
