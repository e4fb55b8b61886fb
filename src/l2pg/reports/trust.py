"""How far a report can be trusted: a domain's held-out scores, beside two baselines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from l2pg.chance import wilson
from l2pg.reports.shares import Confusion, Interval, rows_to_correct


@dataclass(frozen=True)
class Accuracy:
    """The share of held-out rows that `name` got right, with its 95% interval."""

    name: str
    accuracy: float
    interval: Interval


@dataclass(frozen=True)
class Trust:
    """`accuracies` start with the model's, and are empty if it has no held-out scores.

    `guess` is the last of them, that of always guessing the commonest class, if it is known.
    `random` says whether the `rows` held out were a random sample, if that is known.
    `confusion` is given if it can correct the shares, and `uncorrected` otherwise says why not.
    `untested` counts the file's reviews that a stage read which did not earn these scores.
    """

    labels: int = 0
    rows: int = 0
    accuracies: tuple[Accuracy, ...] = ()
    guess: Accuracy | None = None
    macro_f1: float | None = None
    random: bool | None = None
    confusion: Confusion | None = None
    uncorrected: str | None = None
    untested: int = 0


def trust_of(
    scores: Mapping[str, Any], learned: Mapping[str, int], classes: int, same_effort: bool
) -> Trust:
    """`scores` are as in `DomainInfo`, and `learned` counts the domain's labels by class."""
    labels, own = sum(learned.values()) or scores.get("labels", 0), scores.get("transfer")
    if not own:
        return Trust(labels, uncorrected="its errors have not been measured on labelled reviews")
    rows, confusion, random = own["rows"], own.get("confusion"), scores.get("random")
    cases = {"This model": own, "The model before any labels": scores.get("no_labels")}
    accuracies = [
        Accuracy(name, case["accuracy"], tuple(case["accuracy_interval"]))
        for name, case in cases.items()
        if case
    ]
    # Rows are held out class by class, so without a confusion matrix the labels give the same.
    counts = {name: sum(row.values()) for name, row in confusion.items()} if confusion else learned
    guess = None
    if counts:
        commonest = max(counts, key=counts.__getitem__)
        right = round(rows * counts[commonest] / sum(counts.values()))
        guess = Accuracy(f"Always guessing “{commonest}”", right / rows, wilson(right, rows))
        accuracies.append(guess)
    obstacles = {
        "its errors were not recorded class by class": not confusion,
        "its errors were not measured on a random sample": not random,
        "its errors were measured at another effort": not same_effort,
        f"its errors were measured on {rows:,} reviews, and a correction needs "
        f"{rows_to_correct(classes):,}": rows < rows_to_correct(classes),
    }
    why = next((reason for reason, holds in obstacles.items() if holds), None)
    usable = None if why else confusion
    return Trust(labels, rows, tuple(accuracies), guess, own["macro_f1"], random, usable, why)
