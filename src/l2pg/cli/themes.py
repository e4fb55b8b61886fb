"""`l2pg themes`: find, name and edit a domain's themes. Also how their scores are shown."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Annotated, Any

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    JsonOption,
    StoreOption,
    emit_json,
    emit_table,
    notice,
    open_store,
)
from l2pg.cli.table_options import SheetOption, TextOption, read_options
from l2pg.data.cells import listed
from l2pg.data.lists import split_lists
from l2pg.errors import InputError
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.models.themes import Themes
from l2pg.tables import open_texts
from l2pg.themes import MAX_THEMES, ThemeScore, ThemeScores, read_frame
from l2pg.themes.naming import KEPT_USES


def themes(
    domain: Annotated[str, typer.Option(metavar="NAME", help="It is made if need be.")],
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="Reviews to find themes in. Kept themes stay."),
    ] = None,
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, max=MAX_THEMES, help="The most to find.")
    ] = None,
    names: Annotated[
        str | None,
        typer.Option(metavar="LIST|FILE", help="Add themes, as in 'food,price:cost|value'."),
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="May be repeated.")
    ] = None,
    merge: Annotated[
        list[str] | None, typer.Option(metavar="A,B=C", help="May be repeated.")
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="It will not be found again.")
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="A new domain borrows but lends nothing.")
    ] = False,
    text: TextOption = None,
    sheet: SheetOption = None,
    any_language: AnyLanguageOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Find themes and keep them with a domain, or name, rename, merge, drop or list its themes."""
    editing = names is not None or bool(rename or merge or drop)
    if file and editing:
        raise InputError("Find themes in a FILE, or edit them, but not both in one command.")
    if not file and (count or text or sheet):
        raise InputError("--count, --text and --sheet are for finding themes. Give a FILE.")
    opened = open_store(store, device)
    existed, earlier = opened.exists, opened.theme_names(domain)
    counts: dict[str, dict[str, int]] = {}
    if file:
        with open_texts(file, read_options(text, sheet=sheet)) as table:
            texts = [each for batch in table.batches(4096) for each in batch.texts]
            for line in table.notices():
                notice(line)
        after = opened.find_themes(
            texts, domain, count=count, private=private, any_language=any_language
        )
        counts = _counts(opened.predictor(domain), texts, any_language)
        notice(_found(len(after.names) - len(earlier), bool(earlier), domain))
    elif editing:
        after = opened.edit_themes(
            domain,
            names=None if names is None else read_frame(names),
            rename=dict(_sides(each, "--rename", "OLD=NEW") for each in rename or ()),
            merge=_merges(merge or (), earlier),
            drop=[name for each in drop or () for name in _names(each, earlier)],
            private=private,
        )
    elif kept := opened.themes(domain):
        after = kept
    else:
        raise InputError(f"'{domain}' has no themes. Give a FILE to find them in, or --names.")
    if not existed and opened.exists:
        notice(f"Made a new store in {opened.path}.")
    listing = [_entry(after, name, earlier) | counts.get(name, {}) for name in after.names]
    if as_json:
        emit_json({"domain": domain, "themes": listing, "dropped": list(after.dropped)})
        return
    _emit_listing(listing, marking=bool(earlier))
    if dropped := [name for name in after.dropped if not after.spelled(name)]:
        notice(f"Dropped: {listed(dropped)}.")


def emit_theme_scores(scores: ThemeScores, as_json: bool, held_out: bool = False) -> None:
    """The outcome of `learn --themes`, whose scores are `held_out`, or of `evaluate --themes`."""
    if scores.unread:
        notice(f"Rows skipped, as they give no answer or cannot be read: {scores.unread:,}.")
    if scores.skipped:
        cause = "were dropped" if held_out else "the domain lacks them"
        notice(f"Themes left out, as {'they ' * held_out}{cause}: {listed(scores.skipped)}.")
    if as_json:
        emit_json(scores.to_dict())
        return

    def row(each: ThemeScore) -> list[str]:
        shares = map(_percent, (each.precision, each.recall, each.f1))
        if not held_out:
            return [each.name, f"{each.reviews:,}", *shares]
        notes = ["borrows"] * each.lent + ["needs more examples"] * each.needs_examples
        return [each.name, f"{each.examples:,}", *shares, ", ".join(notes)]

    header = ["Theme", "Examples" if held_out else "Reviews", "Precision", "Recall", "F1"]
    emit_table(header + ["Notes"] * held_out, map(row, scores.themes))
    typer.echo(
        f"\nOn {scores.rows:,} {'held-out ' * held_out}rows: micro-F1 {_percent(scores.micro_f1)}, "
        f"macro-F1 {_percent(scores.macro_f1)}."
        if scores.rows
        else "\nNo row was drawn at random, so none could be scored."
    )


def _sides(given: str, flag: str, form: str) -> tuple[str, str]:
    left, _, right = given.rpartition("=")
    if not (left.strip() and right.strip()):
        raise InputError(f"Write {flag} as '{form}', not {listed([given])}.")
    return left.strip(), right.strip()


def _names(given: str, known: Collection[str]) -> list[str]:
    """A comma parts them, unless it is in a theme's name."""
    return [name.strip() for name in split_lists([given], known)[given]] or [given]


def _merges(given: Sequence[str], known: Collection[str]) -> dict[str, list[str]]:
    merges: dict[str, list[str]] = {}
    for parts, name in (_sides(each, "--merge", "A,B=C") for each in given):
        merges.setdefault(name, []).extend(_names(parts, known))
    return merges


def _counts(
    predictor: Predictor, texts: list[str], any_language: bool
) -> dict[str, dict[str, int]]:
    """For each theme, the reviews that speak of it, and those that complain if any class does."""
    if not (kept := predictor.themes_for(None)):
        return {}
    terms = [""] * len(texts) if predictor.cascade.terms == "required" else None
    predictions = predictor.predict(texts, any_language=any_language, terms=terms)
    notes = Counter(each.note for each in predictions if each.note)
    for line in unread_notices(notes, "skipped", predictor.cascade):
        notice(line)
    counts, unhappy = {}, predictor.cascade.label_set.unhappy
    for name in kept.names:
        labels = [each.aspects[name].label for each in predictions if name in each.aspects]
        counts[name] = {"reviews": len(labels)}
        if unhappy:
            counts[name]["complaints"] = sum(label in unhappy for label in labels)
    return counts


def _found(new: int, beside_kept: bool, domain: str) -> str:
    if not new and beside_kept:
        return "The kept themes miss nothing that would make a new one, so nothing was changed."
    if not new:
        return f"No subject is named in {KEPT_USES} distinct reviews. Name themes with --names."
    themes = f"{new} {'new ' * beside_kept}theme{'s' * (new > 1)}"
    return (
        f"Kept {themes} with '{domain}'{', from what the others miss' * beside_kept}. Correct them "
        "with --rename, --merge and --drop, or in `l2pg label`. `l2pg undo` takes this back."
    )


def _entry(kept: Themes, name: str, earlier: Collection[str]) -> dict[str, Any]:
    rules = kept.rules_of(name)
    return {
        "name": name,
        "hints": [hint for rule in rules for hint in rule.hints],
        "origin": rules[0].origin if len(rules) == 1 else "merged",
        "examples": sum(rule.examples for rule in rules),
        "lent": any(rule.lent for rule in rules),
        "new": not any(n in earlier for rule in rules for n in (name, rule.name, *rule.formerly)),
    }


def _emit_listing(listing: Sequence[dict[str, Any]], marking: bool) -> None:
    def row(entry: dict[str, Any]) -> list[str]:
        notes = ["new"] * (marking and entry["new"]) + ["borrows"] * entry["lent"]
        notes += [f"hints: {'|'.join(entry['hints'])}"] * bool(entry["hints"])
        return [entry["name"], entry["origin"], *(f"{entry[k]:,}" for k in keys), ", ".join(notes)]

    keys = [k for k in ("examples", "reviews", "complaints") if any(e.get(k) for e in listing)]
    if listing:
        emit_table(["Theme", "Origin", *map(str.capitalize, keys), "Notes"], map(row, listing))


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
