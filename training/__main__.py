"""Run one step of the recipe: python -m training WORK STEP."""

import argparse
from pathlib import Path

from training import steps, units
from training.recipe import Recipe


def main(recipe: Recipe, arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("work", type=Path, help="the folder for each step's results")
    chosen = parser.add_subparsers(dest="step", required=True)
    chosen.add_parser("cut").add_argument("corpus", type=Path)
    plain = {"tokenize": units.tokenize, "teach": steps.teach, "label": steps.label}
    for name in plain:
        chosen.add_parser(name)
    chosen.add_parser("distil").add_argument("million_tokens", type=float)
    given = parser.parse_args(arguments)
    given.work.mkdir(parents=True, exist_ok=True)
    if given.step == "cut":
        units.cut(given.work, given.corpus)
    elif given.step == "distil":
        steps.distil(given.work, recipe, given.million_tokens)
    else:
        plain[given.step](given.work, recipe)


if __name__ == "__main__":
    main(Recipe())
