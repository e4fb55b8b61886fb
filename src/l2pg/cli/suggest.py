"""`l2pg suggest`: write a sheet of the rows most worth labelling."""

from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    DomainOption,
    JsonOption,
    OutputOption,
    StoreOption,
    emit_json,
    notice,
    store_or_starter,
)
from l2pg.cli.table_options import (
    FileArgument,
    LabelMapOption,
    LabelOption,
    SheetOption,
    TextOption,
    read_options,
)
from l2pg.learning import suggestion
from l2pg.tables import open_output, open_texts
from l2pg.tables.output import check_output


def suggest(
    file: FileArgument,
    domain: DomainOption = None,
    count: Annotated[int, typer.Option("-n", min=1, help="How many rows to pick.")] = 30,
    output: OutputOption = None,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Pick the reviews most worth labelling, and write them with an empty label column."""
    check_output(output, file)
    opened = store_or_starter(store, domain, device)
    with open_texts(file, read_options(text, label, label_map, sheet)) as table:
        batches = list(table.batches(4096))
        rows = [row for batch in batches for row in batch.rows]
        texts = [each for batch in batches for each in batch.texts]
        for line in table.notices():
            notice(line)
        picked, unread = suggestion.suggest(opened.predictor(domain), texts, count, any_language)
        for line in unread:
            notice(line)
        with open_output(output, table, {"label": str}, as_json=as_json) as writer:
            writer.write([rows[position] for position in picked], [[None]] * len(picked))
    column = writer.added_names[0]
    notice(
        f"Picked {len(picked):,} of {len(rows):,} rows. Fill in '{column}' with negative, neutral "
        "or positive, then give the file to `l2pg learn`."
    )
    if output and as_json:
        emit_json({"rows": len(picked), "output": str(output), "label_column": column})
