"""The `l2pg` command. Each command has a module; heavy imports wait inside it."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer

from l2pg.cli.common import notice
from l2pg.errors import L2PGError, called_from
from l2pg.progress import tracking

COMMANDS = (
    "demo", "init", "check", "learn", "predict", "evaluate", "suggest", "domains", "forget",
    "export", "serve", "bench",
)  # fmt: skip

app = typer.Typer(
    help="Build a sentiment classifier for one domain after another. Each borrows from the "
    "earlier ones, and no text is kept. Start with `l2pg demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, and so reviews.
)


def _as_command(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def command(**options: Any) -> None:
        bars = import_module("l2pg.cli.bars").Bars() if sys.stderr.isatty() else None
        try:
            with called_from("shell"), tracking(bars):
                function(**options)
        except L2PGError as error:
            if bars:
                bars.stop()
            notice(f"Error: {error}")
            raise typer.Exit(2) from None
        finally:
            if bars:
                bars.stop()

    return command


for _name in COMMANDS:
    app.command(_name)(_as_command(getattr(import_module(f"l2pg.cli.{_name}"), _name)))


def main() -> None:
    app(prog_name="l2pg")
