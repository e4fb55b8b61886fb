"""`l2pg distil`: give a domain a fast first stage."""

from dataclasses import asdict
from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    JsonOption,
    StoreOption,
    emit_json,
    emit_table,
    notice,
    open_store,
)
from l2pg.cli.table_options import FileArgument, SheetOption, TextOption, read_options
from l2pg.tables import open_texts


def distil(
    file: FileArgument,
    domain: Annotated[str, typer.Option(metavar="NAME", help="A learned domain.")],
    text: TextOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Train a fast first stage on thousands of a client's rows. They need no labels."""
    opened = open_store(store, device)
    opened.label_mapping(domain)  # An unknown domain is refused before a long file is read.
    with open_texts(file, read_options(text, sheet=sheet)) as table:
        texts = [each for batch in table.batches(4096) for each in batch.texts]
        for line in table.notices():
            notice(line)
    report = opened.distil(texts, domain, any_language=any_language)
    for line in report.notices:
        notice(line)
    if as_json:
        emit_json(asdict(report))
        return
    if report.efforts:
        emit_table(
            ["Effort", "Rows that stop early", "Same class as before", "Speed"],
            [
                [effort, f"{each.answers:.0%}", f"{each.agreement:.1%}", f"{each.speed:.1f} times"]
                for effort, each in report.efforts.items()
            ],
        )
        typer.echo()
    if report.kept:
        typer.echo(f"'{domain}' now has a fast first stage, trained on {report.rows:,} texts.")
    elif report.efforts:
        typer.echo(f"A stage from these {report.rows:,} texts would not pay. Nothing was changed.")
    else:
        typer.echo(f"These {report.rows:,} texts are too few. Nothing was changed.")
