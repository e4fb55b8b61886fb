"""`l2pg predict`: add predictions to every row of a file, or of a folder of parts."""

from pathlib import Path
from typing import Annotated

import typer

from l2pg.batch.scoring import Job, Written, predict_file
from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    DomainOption,
    EffortOption,
    JsonOption,
    OutputOption,
    SchedulerOption,
    StoreOption,
    class_counts,
    emit_json,
    notice,
    store_or_starter,
)
from l2pg.cli.table_options import (
    AspectColumnOption,
    FileArgument,
    LabelMapOption,
    LabelOption,
    SheetOption,
    TextOption,
    read_options,
)
from l2pg.data.answers import NO_ANSWER
from l2pg.errors import InputError
from l2pg.files import local_path
from l2pg.models.predictor import unread_notices
from l2pg.tables.output import check_output


def predict(
    file: FileArgument,
    domain: DomainOption = None,
    output: OutputOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the phrases that decided each prediction.")
    ] = False,
    effort: EffortOption = "normal",
    aspects: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="Add a column for each of these subjects, as in 'food,service,price:cost|value'.",
        ),
    ] = None,
    aspect_column: AspectColumnOption = None,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Add a prediction, its confidence and each class's probability to every row.

    FILE may be a folder of Parquet or CSV parts. OUT is then a folder, and a rerun resumes.
    """
    single = file in ("", "-") or not local_path(file).is_dir()
    if single:
        check_output(output, file)
    predictor = store_or_starter(store, domain, device).predictor(domain)
    options = read_options(text, label, label_map, sheet, aspect_column=aspect_column)
    job = Job(
        predictor, options, explain, any_language, effort, ",".join(aspects) if aspects else None
    )
    written: Written
    parts = {}
    if single:
        written = predict_file(job, file, output, scheduler=scheduler, as_json=as_json)
    elif output:
        from l2pg.batch.folders import predict_folder

        written = folder = predict_folder(job, Path(file), output, scheduler=scheduler)
        parts = {"parts": folder.parts, "skipped": folder.skipped}
    else:
        raise InputError(f"{file} is a folder. Name a folder for the results with -o.")

    unread = unread_notices(written.unread, "left without a prediction", predictor.cascade)
    for line in written.notices + unread:
        notice(line)
    if parts:
        notice(f"Parts: {parts['parts']:,}. Already finished, and skipped: {parts['skipped']:,}.")
    if output:
        notice(f"Wrote {written.rows:,} rows to {output}.")
    classes = {name: written.classes[name] for name in predictor.classes if name in written.classes}
    if classes:
        notice(f"Predicted: {class_counts(classes)}.")
    if output and as_json:
        summary = {"rows": written.rows, "output": str(output), "columns": written.columns}
        declined = written.unread.get(NO_ANSWER, 0)
        counts = {"unread": sum(written.unread.values()) - declined, "non_answers": declined}
        emit_json(summary | counts | {"classes": classes} | parts)
