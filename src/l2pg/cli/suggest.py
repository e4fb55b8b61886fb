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
from l2pg.data.labels import SENTIMENT
from l2pg.models import suggestion
from l2pg.tables import open_output, open_texts
from l2pg.tables.output import check_output
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL, given_labels, labelled_texts, texts_of


def suggest(
    file: FileArgument,
    domain: DomainOption = None,
    count: Annotated[int, typer.Option("-n", min=1, help="How many rows to pick.")] = 30,
    output: OutputOption = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Offer no text of this earlier sheet. May be repeated."),
    ] = None,
    own_labels: Annotated[
        bool, typer.Option("--own-labels", help="Pick for classes of your own, by topic.")
    ] = False,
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
    predictor = store_or_starter(store, domain, device).predictor(domain)
    own = own_labels or predictor.cascade.label_set != SENTIMENT
    options = read_options(text, label, label_map, sheet)
    labelled = [each for other in exclude or () for each in texts_of(other, options.text)]
    with open_texts(file, options) as table:
        given = given_labels(table)
        batches = list(table.batches(4096))
        rows = [row for batch in batches for row in batch.rows]
        texts = [each for batch in batches for each in batch.texts]
        labelled += [each for batch in batches for each in labelled_texts(table, batch, given)]
        picked, unread = suggestion.suggest(
            predictor, texts, count, any_language, labelled, own_labels
        )
        for line in [*table.notices(), *unread]:
            notice(line)
        with open_output(output, table, {"picked": str, "label": str}, as_json=as_json) as writer:
            added = [[RANDOM if random else MODEL, None] for random in picked.random]
            writer.write([rows[position] for position in picked], added)
    if passed := sum(map(set(labelled).__contains__, filter(None, texts))):
        notice(f"Rows passed over, as they have a label already: {passed:,}.")
    column = writer.added_names[-1]
    classes = "their classes" if own else "negative, neutral or positive"
    notice(
        f"Picked {len(picked):,} of {len(rows):,} rows, {sum(picked.random):,} of them at "
        f"random for an honest score. Fill in '{column}' with {classes}, then give the file to "
        "`l2pg learn`."
        if picked
        else "No row is left to label."
    )
    if output and as_json:
        emit_json({"rows": len(picked), "output": str(output), "label_column": column})
