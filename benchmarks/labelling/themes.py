"""What yes-or-no answers are worth, with a simulated user of the workbench's themes view.

The file is the first 3,000 of a set's `pool` and `dev` texts, and the themes start from their names
alone. The user says yes where the set's coders gave the review that theme, and never moves the lit
clause. As at the keyboard, each question is chosen before the rule has learned the last answer.
Rules are scored on the `test` texts. With `--development`, a third of the file stands in for those.

"Random" asks about reviews drawn from the whole file. "Guided" spends as many answers in all, five
at a time, on the theme that the view points to. Each seed leaves out another tenth of the file.
"""

import json
import pickle
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Run, arguments
from l2pg import Store
from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT
from l2pg.data.rows import as_texts
from l2pg.labelling.themes.questions import Question
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.standing import Standing
from l2pg.labelling.themes.work import NO, YES, Answer
from l2pg.models.aspects import Aspect
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import named_themes
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL
from l2pg.themes import read_clauses

SETS = ("fabsa", "nhs", "hotels", "courses", "food")
BUDGETS = (0, 10, 20, 40)


@dataclass(frozen=True)
class Coded:
    """Clauses, and whether each of their texts has each of the `names`."""

    names: list[str]
    table: ClauseTable
    truth: Array

    def take(self, positions: Array) -> "Coded":
        return Coded(self.names, self.table.of_texts(positions), self.truth[positions])


@cache
def coded(data: Path, work: Path, name: str, test: bool) -> Coded:
    names = json.loads((data / "themes5" / "names.json").read_text("utf-8"))[name]
    with (data / "themes5" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if (row["split"] == "test") == test][:3000]
    texts, predictor = as_texts([row["text"] for row in rows]), Store.starter().predictor()
    kept = work / f"clauses-{name}-{test}-{predictor.fingerprint()[:8]}.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(read_clauses(predictor, texts, any_language=True)))
    table = pickle.loads(kept.read_bytes())
    return Coded(names, table, np.array([[n in row["themes"] for n in names] for row in rows]))


def parts(data: Path, work: Path, name: str, development: bool) -> tuple[Coded, Coded]:
    """The file, and the texts to score on."""
    file = coded(data, work, name, False)
    if not development:
        return file, coded(data, work, name, True)
    every = np.arange(len(file.truth))
    return file.take(every[every % 3 < 2]), file.take(every[2::3])


class User:
    """Answers for one theme. `standing` has learned all but the latest answer."""

    def __init__(self, standing: Standing, truth: Array, rng: np.random.Generator | None) -> None:
        self.standing, self.truth, self.answers = standing, truth, list[Answer]()
        reviews = standing.reviews
        askable = np.flatnonzero(np.isfinite(standing.highest) & (reviews.stands_for > 0))
        self._random = iter(rng.permutation(askable)) if rng else None

    def answer(self, count: int) -> Standing:
        reviews = self.standing.reviews
        for _ in range(count):
            if self._random:
                asked = Question(reviews.best(next(self._random), self.standing.strengths), False)
            elif not (asked := self.standing.questions.next(self.answers)):  # type: ignore[assignment]
                break
            self._learn()
            word = YES if self.truth[reviews.table.owners[asked.row]] else NO
            how = RANDOM if asked.random else MODEL
            self.answers.append(reviews.answer(asked.row, self.standing.name, word, how))
        return self._learn()

    def _learn(self) -> Standing:
        if len(self.answers) > len(self.standing.answers):
            self.standing = Standing(
                self.standing.start, self.standing.reviews, tuple(self.answers)
            )
        return self.standing


def users(file: Coded, seed: int, at_random: bool) -> list[User]:
    rng, size = np.random.default_rng(seed), len(file.table.texts)
    stands_for = (rng.random(size) > 0.1).astype(float)
    reviews = Reviews(file.table, SENTIMENT, stands_for, np.zeros(size, int), {})
    themes = named_themes([Aspect(name) for name in file.names], file.table.space)
    return [
        User(Standing(themes.only([name]), reviews, ()), truth, rng if at_random else None)
        for name, truth in zip(themes.names, file.truth.T, strict=True)
    ]


def f1(standings: list[Standing], held: Coded) -> dict[str, float]:
    strengths = np.hstack([each.rule.strengths(held.table) for each in standings])
    found = held.table.highest(strengths) > 0
    hits, both = (found & held.truth).sum(axis=0), found.sum(axis=0) + held.truth.sum(axis=0)
    return {
        "micro_f1": 200 * hits.sum() / both.sum(),
        "macro_f1": 200 * np.mean(hits / np.maximum(both, 1)),
    }


def intervals(everyone: list[User]) -> dict[str, float]:
    """Against the share that the coders gave the theme, of the matches that have no answer."""
    totals = defaultdict[str, float](float, themes=len(everyone))
    for user in everyone:
        (standing := user.standing).check()
        matched = np.flatnonzero((standing.highest > 0) & (standing.reviews.stands_for > 0))
        answered = [standing.reviews.position_of(each) or 0 for each in user.answers]
        if (precision := standing.precision) and len(left := np.setdiff1d(matched, answered)):
            true, with_answered = user.truth[left].mean(), user.truth[matched].mean()
            totals["intervals"] += 1
            totals["hold"] += precision.low <= true <= precision.high
            totals["hold, of all matches"] += precision.low <= with_answered <= precision.high
            totals["error"] += precision.share - true
            totals["width"] += precision.high - precision.low
    return totals


def simulate(file: Coded, held: Coded, way: str, seed: int, most: int) -> dict[str, Any]:
    everyone, spent, result = users(file, seed, way == "random"), 0, {}
    for budget in (each for each in BUDGETS if each <= most):
        if way == "guided":
            for _ in range((budget - spent) * len(everyone) // 5):
                max(everyone, key=lambda user: user.standing.worth).answer(5)
        standings = [user.answer(0 if way == "guided" else budget - spent) for user in everyone]
        checked = intervals(everyone) if way == "picked" else {}
        result[str(budget)], spent = f1(standings, held) | checked, budget
    return result


def summary(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The mean F1 of the sets and seeds, and all their intervals together."""
    found: dict[str, Any] = {}
    for budget in results[0]:
        total = Counter[str]()
        for each in results:
            total.update(each[budget])
        found[budget] = {key: total[key] / len(results) for key in ("micro_f1", "macro_f1")}
        if shown := total["intervals"]:
            shares = ("hold", "hold, of all matches", "error", "width")
            found[budget] |= {key: 100 * total[key] / shown for key in shares}
            found[budget] |= {"intervals": shown, "themes with one": 100 * shown / total["themes"]}
    return found


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Score on the dev texts.")
    parser.add_argument("--seeds", type=int, default=3)
    run = Run(parser)
    split = "dev" if run.given.development else "test"

    def case(name: str, way: str, seed: int) -> dict[str, Any]:
        file, held = parts(run.data, run.work, name, run.given.development)
        return simulate(file, held, way, seed, 40 if way == "picked" else 20)

    for way in ("picked", "random", "guided"):
        results = [
            run.measure(f"{split}, {way}, {name}, seed {seed}", case, name, way, seed)
            for name in SETS
            for seed in range(run.given.seeds)
        ]
        if all(results):
            run.measure(f"{split}, {way}, mean", summary, results)


if __name__ == "__main__":
    main()
