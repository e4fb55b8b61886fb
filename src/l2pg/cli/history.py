"""`l2pg undo`, `refresh` and `rename`: a domain's later life."""

from dataclasses import asdict
from typing import Annotated

import typer

from l2pg.cli.common import (
    JsonOption,
    StoreOption,
    YesOption,
    asking,
    confirm,
    emit_json,
    notice,
    open_store,
)
from l2pg.learning.changes import some_names
from l2pg.learning.outcomes import DomainInfo
from l2pg.models.cascade import DISTILLED

NameArgument = Annotated[str, typer.Argument(help="A learned domain.")]


def undo(
    name: NameArgument,
    yes: YesOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a domain's last --add, save, change of themes, refresh or distil."""
    opened = asking(open_store(store), yes)
    then, now = opened.previous(name), opened.domain(name)
    notice(f"This takes back {_last_change(then, now)} of '{name}', for good.")
    confirm(yes)
    restored = opened.undo(name)
    if as_json:
        emit_json({"domain": asdict(restored)})
    else:
        typer.echo(
            f"Restored '{name}', which rests on {sum(restored.labels.values()):,} labels. "
            f"Changes left to undo: {restored.undoable}."
        )


def _last_change(then: DomainInfo, now: DomainInfo) -> str:
    added = sum(now.labels.values()) - sum(then.labels.values())
    if added > 0 and now.lessons[: len(then.lessons)] == then.lessons:
        return f"the last {added:,} added labels"
    if added or now.lessons != then.lessons:
        return "the last change to the labels"
    if now.stages != then.stages:
        return "the last distillation" if DISTILLED in now.stages else "the last refresh"
    if now.themes != then.themes:
        return "the last change to the themes"
    if now.themes:
        return "the last change to the themes, or the last refresh,"
    return (
        "the last distillation" if now.borrowed_from == then.borrowed_from else "the last refresh"
    )


def refresh(
    name: NameArgument,
    yes: YesOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let an old domain gain from the domains learned since. It needs none of its rows."""
    opened = asking(open_store(store), yes)
    if lenders := opened.newer_lenders(name):
        notice(
            f"'{name}' will borrow from {some_names(lenders)}. Its predictions will change, and "
            "its held-out scores will no longer apply. `l2pg undo` takes this back."
        )
        if DISTILLED in opened.domain(name).stages[:-1]:
            notice("It will be slower until it is distilled again.")
        confirm(yes)
        lenders = opened.refresh(name)
    if as_json:
        emit_json({"domain": name, "refreshed": bool(lenders), "borrowed_from": lenders})
    elif lenders:
        typer.echo(f"Refreshed '{name}'. To score it again, use `l2pg evaluate`.")
    else:
        typer.echo(
            f"'{name}' has nothing to gain: no newer domain can lend it what it lacks. "
            "Nothing was changed."
        )


def rename(
    old: NameArgument,
    new: Annotated[str, typer.Argument(help="Its new name.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a domain another name. Its predictions stay as they are."""
    open_store(store).rename(old, new)
    if as_json:
        emit_json({"renamed": old, "domain": new})
    else:
        typer.echo(f"Renamed '{old}' to '{new}'.")
