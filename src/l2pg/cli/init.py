"""`l2pg init`: make a store."""

from typing import Annotated

import typer

from l2pg.cli.common import DEFAULT_STORE, JsonOption, StoreOption, emit_json
from l2pg.encoders import PRESETS
from l2pg.methods import DEFAULT_METHOD, METHODS
from l2pg.store import Store


def init(
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    encoder: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(PRESETS)}, a hub name or a folder.")
    ] = None,
    starter: Annotated[
        bool, typer.Option(help="Begin with a domain learned from the bundled sample reviews.")
    ] = True,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a store with another method or encoder. `learn` makes a default one by itself."""
    made = Store.create(store or DEFAULT_STORE, method=method, encoder=encoder, starter=starter)
    if as_json:
        names = [domain.name for domain in made.domains()]
        emit_json(
            {
                "store": str(made.path),
                "method": method,
                "encoder": made.encoder.name,
                "domains": names,
            }
        )
    else:
        typer.echo(f"Made a store in {made.path}: method {method}, encoder {made.encoder.name}.")
