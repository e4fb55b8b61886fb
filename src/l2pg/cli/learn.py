"""`l2pg learn`: learn a domain from a labelled file."""

from dataclasses import asdict
from typing import Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    JsonOption,
    StoreOption,
    TrustLabelsOption,
    YesOption,
    confirm_removal,
    emit_json,
    emit_table,
    notice,
    open_store,
    percent,
)
from l2pg.cli.table_options import (
    FileArgument,
    LabelMapOption,
    LabelOption,
    SheetOption,
    TextOption,
    read_options,
)
from l2pg.learning.pipeline import LearnReport
from l2pg.tables import read_labelled

_CASES = {
    "no_labels": "No labels",
    "before": "Before these rows",
    "alone": "Learning alone",
    "transfer": "With transfer",
}
_VERDICTS = {
    "helped": "Transfer helped.",
    "within noise": "Transfer came out ahead, but the rows are too few to tell that from chance.",
    "did not help": "Transfer did not help here.",
    "too few rows": "The rows are too few to tell whether transfer helped.",
    "no comparison": "There is no transfer to compare with learning alone.",
}
_DOUBTED_SHOWN = 30


def learn(
    file: FileArgument,
    domain: Annotated[str, typer.Option(metavar="NAME", help="The client or product.")],
    private: Annotated[bool, typer.Option("--private", help="Borrow, but lend nothing.")] = False,
    add: Annotated[
        bool, typer.Option("--add", help="Give a learned domain more labels, or corrections.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Forget the domain, then learn it from this file.")
    ] = False,
    trust_labels: TrustLabelsOption = False,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    yes: YesOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Learn a domain from labelled reviews. The file can be deleted afterwards."""
    opened = open_store(store, device)
    remembered = opened.label_mapping(domain) if add else None
    options = read_options(text, label, label_map, sheet)
    rows = read_labelled(file, options, remembered)
    for line in (read := rows.notices()):
        notice(line)
    if replace and not add:
        confirm_removal(opened, domain, yes)
    report = opened.learn(
        domain,
        rows,
        label_map=options.label_map,
        private=private,
        add=add,
        replace=replace,
        trust_labels=trust_labels,
        any_language=any_language,
    )
    for line in report.notices[len(read) :]:
        notice(line)
    if as_json:
        emit_json(asdict(report))
    else:
        _show(report)


def _show(report: LearnReport) -> None:
    domain, scores = report.domain, report.scores
    counts = ", ".join(f"{count:,} {name}" for name, count in domain.labels.items())
    typer.echo(f"Learned {report.rows:,} rows. '{domain.name}' now rests on {counts}.")
    if report.rebuilt:
        typer.echo(f"Rebuilt: {', '.join(report.rebuilt)}.")
    if cases := [case for case in _CASES if case in scores]:
        typer.echo()
        emit_table(
            [
                f"On {scores['transfer']['rows']:,} held-out rows",
                "Accuracy (95%)",
                "Macro-F1 (95%)",
            ],
            [
                [_CASES[case], percent(scores[case], "accuracy"), percent(scores[case], "macro_f1")]
                for case in cases
            ],
        )
        typer.echo(f"\n{_VERDICTS[scores['verdict']]}")
    else:
        typer.echo(
            "The rows are too few to hold some out. To score the domain, use `l2pg evaluate`."
        )
    if doubted := report.doubted_rows:
        more = len(doubted) - _DOUBTED_SHOWN
        numbers = ", ".join(map(str, doubted[:_DOUBTED_SHOWN]))
        rest = f", and {more:,} more that --json lists" if more > 0 else ""
        typer.echo(f"Rows whose labels look wrong, worst first: {numbers}{rest}.")
