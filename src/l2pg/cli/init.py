"""`l2pg init`: make a store."""

import sys
from typing import Annotated

import typer

from l2pg.cli.common import (
    DEFAULT_STORE,
    JsonOption,
    StoreOption,
    YesOption,
    announce_download,
    confirm,
    emit_json,
    name_encoders,
)
from l2pg.encoders import PRESETS
from l2pg.learning.learner import load_learner
from l2pg.learning.snapshot import DEFAULT_METHOD
from l2pg.store import Store

_METHOD = (
    "The default, or with the research extra one of the papers': l2pg, l2pg-literal, l2pg-nk, "
    "lwf-t, s-cnn, i-cnn, hat, ucl, lsc or lnb."
)


def init(
    method: Annotated[str, typer.Option(help=_METHOD)] = DEFAULT_METHOD,
    encoder: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(PRESETS)}, a hub name or a folder.")
    ] = None,
    starter: Annotated[
        bool, typer.Option(help="Begin with a domain learned from the bundled sample reviews.")
    ] = True,
    yes: YesOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a store with another method or encoder. `learn` makes a default one by itself."""
    wanted = load_learner(method).encoders(PRESETS[encoder]) if encoder in PRESETS else []
    if sum(map(announce_download, wanted)):
        confirm(yes or not sys.stdin.isatty())  # A script has nobody to ask.
    made = Store.create(store or DEFAULT_STORE, method=method, encoder=encoder, starter=starter)
    encoders = [each.name for each in made.encoders]
    if as_json:
        names = [domain.name for domain in made.domains()]
        emit_json(
            {
                "store": str(made.path),
                "method": method,
                "encoder": encoders[0],
                "encoders": encoders,
                "domains": names,
            }
        )
    else:
        typer.echo(f"Made a store in {made.path}: method {method}, {name_encoders(encoders)}.")
