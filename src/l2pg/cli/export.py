"""`l2pg export`: hand one domain's classifier to its client."""

from pathlib import Path
from typing import Annotated

import typer

from l2pg.cli.common import JsonOption, StoreOption, emit_json, notice, open_store
from l2pg.errors import option
from l2pg.store import Store


def export(
    name: Annotated[str, typer.Argument(help="The domain to export.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a predict-only store that holds one domain, and no other's files or names."""
    lenders = open_store(store).export(name, folder)
    notice(f"Made a new store in {Store(folder).path}, which can only predict.")
    if lenders:
        notice(f"Its weights borrowed from: {', '.join(lenders)}.")
    notice("`l2pg forget` cannot reach this copy.")
    if as_json:
        emit_json({"domain": name, "store": str(folder), "borrowed_from": lenders})
    else:
        use = f"l2pg predict FILE {option('store', str(folder))}"
        typer.echo(f"Exported '{name}' to {folder}. Use it with: {use}")
