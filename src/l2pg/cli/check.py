"""`l2pg check`: show how a file will be read."""

import typer

from l2pg.cli.common import (
    DomainOption,
    JsonOption,
    StoreOption,
    class_counts,
    emit_json,
    notice,
    open_store,
)
from l2pg.cli.table_options import (
    FileArgument,
    LabelMapOption,
    LabelOption,
    OwnLabelsOption,
    SheetOption,
    TextOption,
    ThemesOption,
    read_options,
)
from l2pg.tables import check_file, read_coded

_PREVIEW_CHARACTERS = 200


def check(
    file: FileArgument,
    domain: DomainOption = None,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    own_labels: OwnLabelsOption = False,
    themes: ThemesOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a file will be read, without loading a model."""
    options = read_options(text, label, label_map, sheet, own_labels)
    if themes:
        known = open_store(store).theme_names(domain) if domain else ()
        coded = read_coded(file, options, themes, known)
        notices, summary = coded.notices(), coded.to_json()
    else:
        remembered = open_store(store).label_mapping(domain) if domain else None
        found = check_file(file, options, remembered)
        notices, summary = found.notices(), found.to_json()
    for line in notices:
        notice(line)
    if as_json:
        emit_json(summary)
        return
    title, counts = ("Themes:", summary["themes"]) if themes else ("Labelled:", summary["labels"])
    first = summary["first_text"] or ""
    more = "..." if len(first) > _PREVIEW_CHARACTERS else ""
    typer.echo(f"Rows:       {summary['rows']:,}")
    typer.echo(f"{title:12}{class_counts(counts) or 'none'}")
    # repr keeps a review's control characters from acting on the terminal.
    typer.echo(f"First text: {first[:_PREVIEW_CHARACTERS]!r}{more}")
