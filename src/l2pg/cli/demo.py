"""`l2pg demo`: show what a client gains from earlier ones, on the bundled reviews."""

from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Annotated

import typer

from l2pg.cli.common import JsonOption, emit_json, emit_table, notice
from l2pg.errors import InputError
from l2pg.files import local_path

if TYPE_CHECKING:
    from l2pg.learning.demo import ThemeGain

_SAMPLE = Path("l2pg-sample-report.html")


def demo(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help=f"The sample report. Default: {_SAMPLE}."
        ),
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Only write the tutorial's files, to this new folder."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a client gains from earlier ones, and write a sample report. No store."""
    if examples and output:
        raise InputError("--examples writes no report, so leave out --output.")
    if examples:
        _write_examples(local_path(examples), as_json)
    else:
        _run(output, as_json)


def _write_examples(folder: Path, as_json: bool) -> None:
    from l2pg.data.corpus import shop_files
    from l2pg.tables.destination import check_destination

    if folder.exists():
        raise InputError(f"{folder} exists already. Name a new folder.")
    check_destination(folder).mkdir()
    for path in (files := shop_files()):
        (folder / path.name).write_bytes(path.read_bytes())
    if as_json:
        emit_json({"files": [str(folder / path.name) for path in files]})
    names = ", ".join(path.name for path in files)
    notice(f"Wrote {names} to {folder}. They are model-written and model-labelled.")


def _run(output: Path | None, as_json: bool) -> None:
    from l2pg.learning.demo import LABELS, run_demo
    from l2pg.reports.report import check_report_path
    from l2pg.reports.sample import sample_report

    try:
        path = check_report_path(output or _SAMPLE, None)
    except InputError as error:
        if output:
            raise
        path = None  # Nobody asked for this file, so the demo goes on without it.
        notice(f"The sample report is left out. {error}")
    done = run_demo()
    later = list(done.accuracies.values())[1:]
    means = {case: mean(scores[case] for scores in later) for case in later[0]}
    if as_json:
        sentiment = {"labels": LABELS, "domains": done.accuracies, "mean_after_first": means}
        emit_json({**sentiment, "themes": asdict(done.themes)})
    else:
        _show(done.themes, means, LABELS, len(later))
    if path:
        sample_report(done).save(path)
        notice(f"Wrote a sample report, also of model-written reviews. Open {path}.")
    if not as_json:
        typer.echo("Next: l2pg report reviews.csv -o report.html")


def _show(themes: "ThemeGain", means: dict[str, float], labels: int, clients: int) -> None:
    rows = {
        "Themes, micro-F1": (themes.names_alone, themes.after_first),
        "Sentiment, accuracy": (means["alone"], means["transfer"]),
    }
    emit_table(
        ["A new client's", "Alone", "After earlier clients"],
        [[name, *(f"{score:.0%}" for score in scores)] for name, scores in rows.items()],
    )
    typer.echo(
        f"\nThemes: a bicycle shop gives only their names, and is scored on {themes.scored_rows} "
        f"reviews.\n  One shop came before it, with {themes.lent_rows} coded reviews.\n"
        f"Sentiment: the mean of {clients} clients of different trades, with {labels} labels each."
        "\n  Each borrows from those before it, once there are enough to hide each other.\n"
        "  Alone is the better of two ways to learn.\n\n"
        "No earlier text is kept, and what is lent is masked, as in any store.\n"
        "These reviews are model-written and model-labelled, and easier than real ones."
    )
