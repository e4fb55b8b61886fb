"""The `l2pg` command. Heavy imports wait inside the commands."""

import atexit
import functools
import gc
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from l2pg.cli.process import explaining_faults, mend_streams, unwinding_on_signals
from l2pg.errors import called_from
from l2pg.progress import tracking

COMMANDS = (
    "demo", "init", "check", "learn", "predict", "evaluate", "report", "themes", "label",
    "suggest", "domains", "forget", "export", "undo", "refresh", "rename",
    "distil", "upgrade", "serve", "bench",
)  # fmt: skip

app = typer.Typer(
    help="Build a sentiment classifier for one domain after another. Each borrows from the "
    "earlier ones, and no text is kept. Start with `l2pg demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, and so reviews.
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"l2pg {version('l2pg')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """The options that come before a command."""


def _as_command(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def command(**options: Any) -> None:
        bars = import_module("l2pg.cli.bars").Bars() if sys.stderr.isatty() else None
        with explaining_faults(), called_from("shell"), tracking(bars):
            try:
                function(**options)
            finally:
                if bars:
                    bars.stop()

    return command


for _name in COMMANDS:
    _module = "history" if _name in ("undo", "refresh", "rename") else _name
    app.command(_name)(_as_command(getattr(import_module(f"l2pg.cli.{_module}"), _name)))


def main() -> None:
    # Start-up makes no garbage, and the collector would walk all that is imported, also at exit.
    gc.freeze()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    named = [each for each in app.registered_commands if [each.name] == sys.argv[1:2]]
    app.registered_commands = named or app.registered_commands  # Typer would build them all.
    mend_streams()
    with unwinding_on_signals(), explaining_faults():  # Printing the help can fail too.
        app(prog_name="l2pg")
