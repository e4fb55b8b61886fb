"""`l2pg demo`: show what transfer gains, on the bundled reviews."""

from statistics import mean

import typer

from l2pg.cli.common import JsonOption, emit_json, emit_table

_CASES = {"no_labels": "No labels", "alone": "Alone", "transfer": "With transfer"}


def demo(as_json: JsonOption = False) -> None:
    """Learn the bundled domains in turn and show what transfer gained. It writes no store."""
    from l2pg.learning.demo import LABELS, run_demo

    results = run_demo()
    later = list(results.values())[1:]
    means = {case: mean(scores[case] for scores in later) for case in _CASES}
    if as_json:
        emit_json({"labels": LABELS, "domains": results, "mean_after_first": means})
        return
    typer.echo(f"Accuracy of each new domain with {LABELS} labels, on its other reviews:\n")
    emit_table(
        ["Domain", *_CASES.values()],
        [
            [name, *(f"{100 * scores[case]:.1f}" if case in scores else "-" for case in _CASES)]
            for name, scores in (results | {"Mean after the first": means}).items()
        ],
    )
    gain = 100 * (means["transfer"] - means["alone"])
    typer.echo(
        f"\nTransfer gained {gain:.1f} points over learning alone, with no earlier text kept."
    )
    typer.echo("These reviews are model-written and model-labelled, and easier than real ones.")
    typer.echo("Next: l2pg learn reviews.csv --domain my-client")
