"""Options and output that the commands share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from l2pg.encoders import EncoderSpec, download_megabytes
from l2pg.errors import InputError, option
from l2pg.models.cascade import DISTILLED, Effort
from l2pg.store import Store

DEFAULT_STORE = Path("l2pg-store")

StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store", envvar="L2PG_STORE", metavar="DIR", help="The store. Default: ./l2pg-store."
    ),
]
DomainOption = Annotated[
    str | None,
    typer.Option(
        "--domain", metavar="NAME", help="A learned domain. Default: what all domains share."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON document.")]
DeviceOption = Annotated[
    str, typer.Option("--device", metavar="cpu|cuda", help="Where to compute.")
]
AnyLanguageOption = Annotated[
    bool,
    typer.Option(
        "--any-language", help="Give an English-only encoder the rows in other languages too."
    ),
]
EffortOption = Annotated[
    Effort,
    typer.Option(
        "--effort", help="How soon a row may stop at an early stage. high uses only the last."
    ),
]
TrustLabelsOption = Annotated[
    bool, typer.Option("--trust-labels", help="Confirm labels that contradict the store.")
]
PrivateOption = Annotated[bool, typer.Option("--private", help="Borrow, but lend nothing.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .csv, .tsv, .xlsx, .jsonl, .json or .parquet file. Default: CSV, printed.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster; 'local' starts one."
    ),
]


def open_store(path: Path | None, device: str = "cpu") -> Store:
    return Store(path or DEFAULT_STORE, device=device)


def store_or_starter(path: Path | None, domain: str | None, device: str = "cpu") -> Store:
    """With no store named and none here, the starter answers. Says so if no domain is named."""
    if path is None and domain in (None, "starter") and not DEFAULT_STORE.exists():
        notice("There is no store here, so the built-in starter answers.")
        return Store.starter(device=device)
    store = open_store(path, device)
    if domain is None and (answerer := store.describe_shared()):
        notice(f"No --domain was named, so {answerer} answers.")
    return store


def refuse_beside_themes(**options: object) -> None:
    """These options are about labels, and would be passed over in silence."""
    if given := [option(name) for name, value in options.items() if value]:
        raise InputError(f"--themes is a job of its own. Leave out {' and '.join(given)}.")


def asking(store: Store, yes: bool) -> Store:
    """The store for a command that asks first. It must still be what the question described."""
    return store if yes else store.pinned()


def confirm_removal(store: Store, name: str, yes: bool, replacing: bool = False) -> None:
    """Say what forgetting a domain would change, and ask."""
    rebuilt = store.borrowers(name)
    kept = ", but for its themes" * (replacing and bool(store.domain(name).themes))
    notice(f"This removes all that '{name}' has taught the store{kept}, and cannot be undone.")
    if rebuilt:
        notice(f"It lent to these domains, whose predictions will change: {', '.join(rebuilt)}.")
    distilled = {each.name for each in store.domains() if DISTILLED in each.stages[:-1]}
    if slower := [other for other in rebuilt if other in distilled]:
        notice(f"These will be slower until they are distilled again: {', '.join(slower)}.")
    confirm(yes)


def confirm(yes: bool) -> None:
    try:
        agreed = yes or typer.confirm("Go on?", err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise InputError("Nothing was changed. Answer y, or give --yes.")


def announce_download(encoder: EncoderSpec) -> bool:
    """Gives whether there is anything to download."""
    if megabytes := download_megabytes(encoder):
        notice(f"This downloads {encoder.model}, about {megabytes:,} MB, once.")
    return bool(megabytes)


def name_encoders(names: Sequence[str]) -> str:
    return f"encoder{'s' * (len(names) > 1)} {', '.join(names)}"


def notice(message: str) -> None:
    typer.echo(message, err=True)


def emit_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2))


def emit_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain aligned columns, which never wrap or cut a name."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def class_counts(counts: Mapping[str, int], most: int = 8) -> str:
    """Such as "12 negative, 30 positive". Of many classes, the largest are named."""
    shown = list(counts) if len(counts) <= most else sorted(counts, key=lambda k: -counts[k])[:most]
    plain = all(name.replace(" ", "").replace("_", "").isalpha() for name in shown)
    parts = [
        f"{counts[name]:,} {name}" if plain else f"{counts[name]:,} of '{name}'" for name in shown
    ]
    rest = len(counts) - len(shown)
    return ", ".join(parts) + f", and {rest} more classes" * bool(rest)


def emit_scores(title: str, cases: Mapping[str, Mapping[str, Any]]) -> None:
    """A row for each named summary of scores."""
    rated = all("mean_absolute_error" in each for each in cases.values())
    emit_table(
        [title, "Accuracy (95%)", "Macro-F1 (95%)", *["Mean absolute error"] * rated],
        [
            [name, percent(each, "accuracy"), percent(each, "macro_f1")]
            + ([f"{each['mean_absolute_error']:.2f}"] if rated else [])
            for name, each in cases.items()
        ],
    )


def percent(scores: Mapping[str, Any], key: str) -> str:
    """A score with its 95% interval."""
    low, high = scores[f"{key}_interval"]
    return f"{100 * scores[key]:.1f} ({100 * low:.0f}-{100 * high:.0f})"
