"""What to do next, in words, from a domain's held-out scores."""

from collections.abc import Mapping
from typing import Any

from l2pg.learning.settings import Settings


def next_step(scores: Mapping[str, Any], doubted: int, settings: Settings) -> str:
    """`scores` are the domain's stored ones, and `doubted` counts the labels that look wrong."""
    more = "label more rows with `l2pg label` or `l2pg suggest`"
    good = settings.good_accuracy
    found, before = scores.get("transfer"), scores.get("no_labels")
    if found is None:
        step = f"{more}. The domain works already, but has too few random rows for a score."
    elif found["rows"] < settings.telling_rows:
        step = f"use the domain or, for a firmer score than {found['rows']} rows give, {more}."
    elif (
        before
        and found["accuracy"] >= good
        and found["accuracy"] - before["accuracy"] < settings.no_gain
    ):
        step = "run `l2pg report`. The store did as well with no labels, so more will add little."
    elif found["accuracy"] >= good:
        step = "run `l2pg report` or `l2pg predict`."
    else:
        step = f"run `l2pg report` if this accuracy will do. To raise it, {more}."
    if doubted:
        mend = "look again at the doubted labels. If any is wrong, mend it and learn again"
        return f"Next, {mend}. Then {step}"
    return f"Next, {step}"
