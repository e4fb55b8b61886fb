"""`l2pg forget`: remove a domain and its influence."""

from typing import Annotated

import typer

from l2pg.cli.common import (
    JsonOption,
    StoreOption,
    YesOption,
    asking,
    confirm_removal,
    emit_json,
    notice,
    open_store,
)


def forget(
    name: Annotated[str, typer.Argument(help="The domain to remove.")],
    yes: YesOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a domain, and rebuild the classifiers that borrowed from it."""
    opened = open_store(store)
    opened.tidy()  # An interrupted `forget` may have left this domain's files, but not its name.
    opened = asking(opened, yes)
    if damaged := [other for other in opened.damaged() if other != name]:
        notice(
            f"These domains have damaged files, so the rebuilding will do without them: "
            f"{', '.join(damaged)}. Any of them that is rebuilt cannot answer until its files are "
            "restored, or it is learned again."
        )
    confirm_removal(opened, name, yes)
    rebuilt = opened.forget(name)
    if as_json:
        emit_json({"forgotten": name, "rebuilt": rebuilt})
    else:
        typer.echo(f"Forgot '{name}'. Rebuilt: {', '.join(rebuilt) or 'none'}.")
