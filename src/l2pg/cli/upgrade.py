"""`l2pg upgrade`: add an encoder to a store."""

from typing import Annotated

import typer

from l2pg.cli.common import (
    JsonOption,
    StoreOption,
    YesOption,
    announce_download,
    asking,
    confirm,
    emit_json,
    notice,
    open_store,
)
from l2pg.learning.upgrade import choose_upgrade, has_starter
from l2pg.store import disk

_EFFECTS = {
    "default": "Domains learned from now on will use the bundled encoder, and so will what answers "
    "when no domain is named. Those already learned will answer as before, and cannot lend their "
    "sentiment or labels to the new ones.",
    "accurate": "Domains learned from now on will pass their doubtful rows to a larger, slower "
    "encoder. Those already learned will answer as before.",
    "multilingual": "Rows that are not English will go to a multilingual encoder. English rows "
    "will be answered as before.",
}


def upgrade(
    encoder: Annotated[
        str, typer.Option(metavar="default|accurate|multilingual", help="What to add.")
    ],
    yes: YesOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an encoder for doubtful rows or other languages, or the default to an older store."""
    opened = asking(open_store(store), yes)
    snapshot = disk.load(opened.path)
    spec = choose_upgrade(snapshot, encoder)
    notice(f"{_EFFECTS[encoder]} An encoder cannot be taken out again.")
    if spec.english_only and not spec.bundled and has_starter(snapshot):
        notice("The starter, and what answers when no domain is named, will use it at once.")
    elif not spec.english_only and not has_starter(snapshot):
        notice("The store has no starter, so only the domains learned from now on will use it.")
    announce_download(spec)
    confirm(yes)
    opened.upgrade(encoder)
    encoders = [each.name for each in opened.encoders]
    if as_json:
        emit_json({"store": str(opened.path), "encoders": encoders})
    else:
        typer.echo(f"The store's encoders are now: {', '.join(encoders)}.")
