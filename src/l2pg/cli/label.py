"""`l2pg label`: the workbench, for a file's themes, labels and report."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    JsonOption,
    PrivateOption,
    StoreOption,
    emit_json,
    notice,
    open_store,
)
from l2pg.cli.table_options import (
    DateOrderOption,
    FileArgument,
    LabelOption,
    SheetOption,
    TextOption,
    read_options,
)


def label(
    file: FileArgument,
    domain: Annotated[
        str, typer.Option(metavar="NAME", help="The client or product, new or already learned.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="LABELS", help="The file of labels. Default: NAME-labels.csv."
        ),
    ] = None,
    answers: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The answers about themes. Default: NAME-themes.csv."),
    ] = None,
    own_labels: Annotated[
        bool, typer.Option("--own-labels", help="Use your own classes, and name them as you go.")
    ] = False,
    classes: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="Own classes to begin with, as in 'bug,idea,praise'."),
    ] = None,
    tones: Annotated[
        str | None,
        typer.Option(metavar="MAP", help="Which own classes are unhappy or happy, as for learn."),
    ] = None,
    private: PrivateOption = False,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Groups for the report to compare.")
    ] = None,
    date: Annotated[str | None, typer.Option(metavar="COLUMN", help="The report's dates.")] = None,
    date_order: DateOrderOption = None,
    since: Annotated[
        list[Path] | None,
        typer.Option(metavar="JSON", help="An earlier report to compare with. May be repeated."),
    ] = None,
    logo: Annotated[Path | None, typer.Option(metavar="IMAGE", help="For the report.")] = None,
    text: TextOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="0 picks a free port.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Correct the themes, label reviews and make the report, in the browser."""
    from l2pg.server.workbench import Workbench

    names = ",".join(classes or ()).replace("\n", ",").split(",")
    with Workbench(
        open_store(store, device),
        file,
        domain,
        output=output,
        answers=answers,
        own_labels=own_labels,
        classes=filter(None, map(str.strip, names)),
        tones=tones,
        private=private,
        any_language=any_language,
        options=read_options(text, label, None, sheet),
        report={
            "by": by or (),
            "date": date,
            "date_order": date_order,
            "since": since or (),
            "logo": logo,
        },
        port=port,
    ) as workbench:
        for line in workbench.notices:
            notice(line)
        notice(f"Your work goes to {workbench.answers} and {workbench.labels}.")
        notice("Open this address, and press Ctrl+C when done:")
        if as_json:
            emit_json(
                {
                    "url": workbench.url,
                    "labels": str(workbench.labels),
                    "answers": str(workbench.answers),
                }
            )
        else:
            typer.echo(workbench.url)
        with suppress(KeyboardInterrupt):
            if sys.stderr.isatty() and not no_browser:
                workbench.open()
            workbench.wait()
    if workbench.unsaved_themes:
        notice(f"Work on the themes is in {workbench.answers}, but not in the store.")
    if unsaved := workbench.unsaved:
        notice(f"Labels that are in {workbench.labels}, but not in the store: {unsaved:,}.")
    if unsaved or workbench.unsaved_themes:
        notice("To carry on or to save, run the same command again.")
