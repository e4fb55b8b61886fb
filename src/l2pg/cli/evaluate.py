"""`l2pg evaluate`: score a domain on a labelled file."""

from pathlib import Path
from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    DomainOption,
    EffortOption,
    JsonOption,
    StoreOption,
    TrustLabelsOption,
    emit_json,
    emit_scores,
    emit_table,
    notice,
    percent,
    refuse_beside_themes,
    store_or_starter,
)
from l2pg.cli.table_options import (
    AspectColumnOption,
    FileArgument,
    LabelMapOption,
    LabelOption,
    SheetOption,
    TextOption,
    ThemesOption,
    read_options,
)
from l2pg.cli.themes import emit_theme_scores
from l2pg.tables import read_coded, read_labelled

_BASELINES = {"commonest": "Always the commonest class", "no_labels": "With no labels"}


def evaluate(
    file: FileArgument,
    domain: DomainOption = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="Also write a page of scores, charts and errors."),
    ] = None,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    aspect_column: AspectColumnOption = None,
    themes: ThemesOption = None,
    effort: EffortOption = "normal",
    trust_labels: TrustLabelsOption = False,
    any_language: AnyLanguageOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score a domain, or its themes, on labelled reviews that it has not learned."""
    if report:
        from l2pg.reports.evaluation import check_destination, write_report, write_theme_report

        check_destination(report, file)
    opened = store_or_starter(store, domain, device)
    options = read_options(text, label, label_map, sheet, aspect_column=aspect_column)
    if themes:
        refuse_beside_themes(label=label, label_map=label_map, aspect_column=aspect_column)
        kept = opened.themes(domain)
        coded = read_coded(file, options, themes, kept.names if kept else ())
        for line in coded.notices():
            notice(line)
        found = opened.evaluate_themes(coded, domain=domain, any_language=any_language)
        if report:
            write_theme_report(report, found, source=file, domain=domain or "")
            notice(f"Wrote {report}.")
        emit_theme_scores(found, as_json)
        return
    if options.aspect_column is None:
        opened.predictor(domain).check_no_terms()
    rows = read_labelled(file, options, opened.label_mapping(domain))
    for line in rows.notices():
        notice(line)
    evaluation = opened.evaluate(
        rows,
        domain=domain,
        label_map=options.label_map,
        effort=effort,
        trust_labels=trust_labels,
        any_language=any_language,
    )
    for line in evaluation.notices:
        notice(line)
    if report:
        write_report(report, evaluation, source=file, domain=domain)
        notice(f"Wrote {report}." + " It holds review text." * bool(evaluation.mistakes))
    scores = evaluation.to_json()
    if as_json:
        emit_json(scores)
        return
    typer.echo(f"Rows               {scores['rows']:,}")
    typer.echo(f"Accuracy (95%)     {percent(scores, 'accuracy')}")
    typer.echo(f"Macro-F1 (95%)     {percent(scores, 'macro_f1')}")
    if evaluation.mean_absolute_error is not None:
        typer.echo(f"Mean abs. error    {evaluation.mean_absolute_error:.2f}")
    if len(evaluation.stages) > 1:
        stages = ", ".join(f"{name} {count:,}" for name, count in evaluation.stages.items())
        typer.echo(f"Rows by stage      {stages}")
    typer.echo(f"Calibration error  {scores['ece']:.3f}\n")
    emit_scores("For comparison", {_BASELINES[k]: v for k, v in scores["baselines"].items()})
    typer.echo()
    emit_table(
        ["Class", "Rows", "Precision", "Recall", "F1"],
        [
            [
                name,
                f"{row['rows']:,}",
                *(f"{100 * row[k]:.1f}" for k in ("precision", "recall", "f1")),
            ]
            for name, row in scores["per_class"].items()
        ],
    )
