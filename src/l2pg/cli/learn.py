"""`l2pg learn`: learn a domain from a labelled file."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    JsonOption,
    PrivateOption,
    StoreOption,
    TrustLabelsOption,
    YesOption,
    asking,
    class_counts,
    confirm_removal,
    emit_json,
    emit_scores,
    notice,
    open_store,
    refuse_beside_themes,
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
from l2pg.learning.outcomes import LearnReport
from l2pg.tables import read_coded, read_labelled

_CASES = {
    "no_labels": "No labels",
    "before": "Before these rows",
    "alone": "Learning alone",
    "transfer": "With transfer",
    "rejected": "With transfer, not kept",
}
_VERDICTS = {
    "helped": "Transfer helped.",
    "within noise": "Transfer came out ahead, but the rows are too few to tell that from chance.",
    "hurt": "Borrowing clearly hurt here, so the classifier that did not borrow was kept.",
    "did not help": "Transfer did not help here.",
    "too few rows": "The rows are too few to tell whether transfer helped.",
    "no comparison": "No other client has lent it anything, so there is no transfer to compare.",
}
_DOUBTED_SHOWN = 10
_TEXT_SHOWN = 160


def learn(
    file: FileArgument,
    domain: Annotated[str, typer.Option(metavar="NAME", help="The client or product.")],
    own_labels: Annotated[
        bool | None,
        typer.Option(
            "--own-labels/--no-own-labels",
            help="Take the labels as they are, such as five stars or topics. --replace keeps to "
            "what the domain did.",
        ),
    ] = None,
    tones: Annotated[
        str | None,
        typer.Option(
            metavar="MAP", help="Which own labels are unhappy or happy: '1=negative,0=positive'."
        ),
    ] = None,
    aspect_column: AspectColumnOption = None,
    themes: ThemesOption = None,
    private: PrivateOption = False,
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
    """Learn a domain, or its themes, from labelled reviews. The file can be deleted afterwards."""
    opened = open_store(store, device)
    if replace and not add:
        opened = asking(opened, yes)
    options = read_options(text, label, label_map, sheet, bool(own_labels), aspect_column)
    if themes:
        refuse_beside_themes(
            own_labels=own_labels,
            tones=tones,
            label=label,
            label_map=label_map,
            aspect_column=aspect_column,
        )
        coded = read_coded(file, options, themes, () if replace else opened.theme_names(domain))
        for line in coded.notices():
            notice(line)
        if replace and private and not opened.domain(domain).private:
            confirm_removal(opened, domain, yes)
        new = not opened.exists
        scores = opened.learn_themes(
            coded,
            domain=domain,
            add=add,
            replace=replace,
            private=private,
            any_language=any_language,
        )
        if new:
            notice(f"Made a new store in {opened.path}.")
        emit_theme_scores(scores, as_json, held_out=True)
        return
    told = own_labels is None and bool(options.label_map or options.aspect_column)
    reading = opened.reading(
        domain, own_labels=False if told else own_labels, add=add, replace=replace
    )
    if add and options.aspect_column is None and opened.domain(domain).labels:
        opened.predictor(domain).check_no_terms()
    rows = read_labelled(file, options, reading)
    for line in (read := rows.notices()):
        notice(line)
    if replace and not add:
        confirm_removal(opened, domain, yes, replacing=True)
    report = opened.learn(
        domain,
        rows,
        label_map=options.label_map,
        own_labels=own_labels,
        tones=tones,
        private=private,
        add=add,
        replace=replace,
        trust_labels=trust_labels,
        any_language=any_language,
    )
    for line in report.notices[len(read) :]:
        notice(line)
    if as_json:
        # Programs log what they are told, so the doubted rows come as numbers alone.
        emit_json({key: value for key, value in asdict(report).items() if key != "doubted"})
    else:
        _show(report)


def _show(report: LearnReport) -> None:
    domain, scores = report.domain, report.scores
    counts = class_counts(domain.labels)
    typer.echo(f"Learned {report.rows:,} rows. '{domain.name}' now rests on {counts}.")
    if report.rebuilt:
        typer.echo(f"Rebuilt: {', '.join(report.rebuilt)}.")
    if "transfer" in scores:
        typer.echo()
        _show_scores("held-out rows", scores)
        if domain.scores.get("labels") == scores["labels"] and domain.scores != scores:
            typer.echo()
            _show_scores("random rows so far", domain.scores)
        typer.echo(f"\n{_VERDICTS[scores['verdict']]}")
    else:
        typer.echo(
            "The rows are too few to hold some out. To score the domain, use `l2pg evaluate`."
        )
    if report.doubted:
        typer.echo("\nRows whose labels look wrong, worst first:")
        for each in report.doubted[:_DOUBTED_SHOWN]:
            text = each.text[:_TEXT_SHOWN] + "..." * (len(each.text) > _TEXT_SHOWN)
            # repr keeps a review's control characters from acting on the terminal.
            typer.echo(f"  Row {each.row}, {each.label} but likelier {each.likelier}: {text!r}")
        if (more := len(report.doubted) - _DOUBTED_SHOWN) > 0:
            typer.echo(f"  And {more:,} more, whose numbers --json lists.")
    typer.echo(f"\n{report.advice}")


def _show_scores(rows: str, scores: Mapping[str, Any]) -> None:
    titles = dict(_CASES)
    if "rejected" in scores:
        titles["transfer"] = "Without transfer, kept"
    elif scores.get("alone") == scores["transfer"] and scores["verdict"] == "no comparison":
        del titles["transfer"]
    cases = {title: scores[case] for case, title in titles.items() if case in scores}
    emit_scores(f"On {scores['transfer']['rows']:,} {rows}", cases)
