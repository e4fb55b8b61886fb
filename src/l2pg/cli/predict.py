"""`l2pg predict`: add predictions to every row of a file."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    DomainOption,
    JsonOption,
    OutputOption,
    SchedulerOption,
    StoreOption,
    emit_json,
    notice,
    store_or_starter,
)
from l2pg.cli.table_options import FileArgument, SheetOption, TextOption, read_options
from l2pg.inference import LanguageCheck
from l2pg.progress import track
from l2pg.tables import open_output, open_texts

_BATCH_ROWS = 512


def predict(
    file: FileArgument,
    domain: DomainOption = None,
    output: OutputOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the phrases that decided each prediction.")
    ] = False,
    text: TextOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Add a prediction, its confidence and each class's probability to every row."""
    predictor = store_or_starter(store, domain, device).predictor(domain)
    language = LanguageCheck(predictor.encoder)
    count = 0
    with open_texts(file, read_options(text, sheet=sheet)) as table:

        def scored() -> Iterator[tuple[object, object]]:
            for batch in table.batches(_BATCH_ROWS):
                if not any_language:
                    language.check(batch.texts)
                predictions = predictor.predict(batch.texts, explain=explain, any_language=True)
                yield batch.rows, [predictor.row(each, explain) for each in predictions]

        batches = scored()
        first = list(islice(batches, 1))  # Most refusals come now, before anything is printed.
        with open_output(output, table, predictor.columns(explain), as_json=as_json) as writer:
            batches = chain(first, batches)
            if output or not sys.stdout.isatty():
                batches = track(batches, f"Predicting, {_BATCH_ROWS} rows a step", None)
            for rows, added in batches:
                writer.write(rows, added)
                count += len(rows)
        for line in table.notices():
            notice(line)
    if language.foreign:
        notice(f"Texts that are not English, whose predictions mean little: {language.foreign:,}.")
    if output:
        notice(f"Wrote {count:,} rows to {output}.")
        if as_json:
            emit_json({"rows": count, "output": str(output), "columns": writer.added_names})
