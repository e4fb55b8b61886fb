"""`l2pg bench`: run the experiments."""

from pathlib import Path
from typing import Annotated

import typer

from l2pg.cli.common import DeviceOption, JsonOption, SchedulerOption, emit_json
from l2pg.encoders import check_device, resolve
from l2pg.errors import InputError, require_extra
from l2pg.learning.snapshot import DEFAULT_METHOD

_METHOD = (
    "Repeat it to compare. NAME, NAME:setting=value,... or your own FILE.py. "
    "'paper' stands for all of the L2PG paper's, and 'linear' is a probe that learns alone."
)
_LABELS = "How many labels the new domain gets: 0, a number or all. Repeat it, or use commas."


def bench(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DIR|mix16|aspects19",
            help="A folder of <domain>.train.* and <domain>.test.* files, or of one file for each "
            "domain to cross-validate. mix16 and aspects19 download those data sets.",
        ),
    ],
    method: Annotated[list[str] | None, typer.Option(metavar="M", help=_METHOD)] = None,
    encoder: Annotated[str, typer.Option(metavar="E", help="As for `init`.")] = "default",
    labels: Annotated[list[str] | None, typer.Option(metavar="N", help=_LABELS)] = None,
    draws: Annotated[int, typer.Option(min=1, help="Samples for each number of labels.")] = 1,
    replicates: Annotated[int, typer.Option(min=1, help="Seeded task orders, or folds.")] = 1,
    schedule: Annotated[
        str,
        typer.Option(
            help="halving, exact (the paper's), mirrored (quick, for tuning), or "
            "sequential (one domain after another)."
        ),
    ] = "halving",
    continual: Annotated[
        int, typer.Option(min=0, help="How many replicates also record the accuracy matrix.")
    ] = 0,
    past: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR|starter", help="More domains to learn first, never scored."),
    ] = None,
    isolated: Annotated[
        bool, typer.Option("--isolated", help="Leave the other domains out of the past.")
    ] = False,
    development: Annotated[
        bool, typer.Option("--development", help="Score development rows, not test rows.")
    ] = False,
    calibrate: Annotated[
        int, typer.Option(min=0, help="How many replicates also fit temperatures, as `learn` does.")
    ] = 0,
    binary: Annotated[bool, typer.Option("--binary", help="Drop neutral rows.")] = False,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Keep 100 training rows of each class.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep results, tables and charts here, and resume."),
    ] = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Replace saved results of other code or settings.")
    ] = False,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the texts' vectors here. They reveal the texts."),
    ] = None,
    scheduler: SchedulerOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score each domain as the newest one, with all the others as its past."""
    require_extra("research", "matplotlib")
    from l2pg.bench.data import load_domains, load_past
    from l2pg.bench.experiment import Experiment, Protocol
    from l2pg.bench.methods import PAPER_METHODS
    from l2pg.bench.report import report, write_report
    from l2pg.bench.runner import run_benchmark
    from l2pg.bench.summary import summarise

    check_device(device)
    amounts = tuple(dict.fromkeys(",".join(labels or ["all"]).split(",")))
    if wrong := [n for n in amounts if n != "all" and not (n.isdecimal() and int(n) != 1)]:
        raise InputError(f"--labels takes 0, a number from 2 up, or all, not '{wrong[0]}'.")
    protocol = Protocol(
        resolve(encoder), amounts, draws, schedule, development, isolated, continual, calibrate
    )
    domains = load_domains(data, binary=binary, balance=balanced)
    experiment = Experiment(protocol, domains, load_past(past or []), cache, device)
    asked = method or [DEFAULT_METHOD]
    methods = [m for each in asked for m in (PAPER_METHODS if each == "paper" else [each])]
    methods = list(dict.fromkeys(methods))
    results = run_benchmark(experiment, methods, replicates, out, scheduler, redo)
    if out:
        write_report(out, domains)
    if as_json:
        emit_json({"summary": summarise(results)})
    else:
        typer.echo(report(results))
