"""What lent themes are worth, and what an export then tells of a lender's rows.

    python -m benchmarks.themes.lending DATA [--split dev]

Each of FABSA's seven large industries borrows in turn from the next ones. A domain learns the first
rows of its industry, from `pool` and then `dev`. Figures are means over the seven.

The attacker holds the export of a borrower that has no rows, and some coded reviews of its first
lender's industry. It scores each by how much better its codes fit the export than a reference: the
names alone, or themes that it learned itself from 100 other reviews of that industry. The fit is
the log likelihood of all the codes, or the mean logit of the review's own themes. `auc` is the area
under the ROC curve of the best of these four attacks, where 0.5 is chance.
"""

from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.themes.sets import Row, coded, f1_of, names_of, new_store, rows_of, start
from l2pg import Store
from l2pg.arrays import Array
from l2pg.models.aspects import Aspect
from l2pg.models.themes import Themes
from l2pg.themes import read_clauses
from l2pg.themes.teaching import MATCH

INDUSTRIES = (
    "Fashion",
    "Price Comparison",
    "Groceries",
    "Trading",
    "Travel Booking",
    "Banking",
    "Ride Hailing",
)
#: How many lenders, and the rows of each.
STORES = [(0, 0), (1, 30), (1, 100), (1, 300), (3, 100), (6, 30), (6, 100)]
OWN_ROWS = 30


def industry(data: Path, name: str, *splits: str) -> list[Row]:
    return [
        row for each in splits for row in rows_of(data, "fabsa", each) if row["industry"] == name
    ]


def scored_rows(data: Path, name: str, split: str) -> list[Row]:
    rows = industry(data, name, split)
    return rows if split == "test" else rows[-min(250, len(rows) - 300) :]


@cache
def references(data: Path, name: str) -> tuple[Themes, Themes]:
    names = names_of(data, "fabsa")
    with new_store() as store:
        bare = store.edit_themes(name, names=list(map(Aspect, names)))
        store.learn_themes(coded(industry(data, name, "pool", "dev")[300:400], names), None, name)
        learned = store.themes(name)
    assert learned
    return bare, learned


def attacks(export: Store, data: Path, lender: str, members: list[Row], split: str) -> list[float]:
    rows = coded([*members, *scored_rows(data, lender, split)], names_of(data, "fabsa"))
    table = read_clauses(export.predictor(), rows.texts)
    read = np.unique(table.owners)
    marks = rows.marks()[read] == 1

    def fits(themes: Themes | None) -> Array:
        assert themes
        logits = table.highest(themes.strengths(table))[read] + MATCH
        likelihood = -np.logaddexp(0, np.where(marks, -logits, logits)).sum(axis=1)
        return np.array([likelihood, (logits * marks).sum(axis=1) / marks.sum(axis=1).clip(1)])

    gains = [fits(export.themes()) - fits(each) for each in references(data, lender)]
    return [roc_auc_score(read < len(members), each) for each in np.concatenate(gains)]


def lent(data: Path, split: str, lenders: int, size: int) -> dict[str, Any]:
    names, results, aucs = names_of(data, "fabsa"), [], []
    for place, name in enumerate(INDUSTRIES):
        others = (INDUSTRIES * 2)[place + 1 : place + 1 + lenders]
        lessons = {other: industry(data, other, "pool", "dev")[:size] for other in others}
        scored = coded(scored_rows(data, name, split), names)
        with new_store() as store:
            for other, rows in lessons.items():
                store.learn_themes(coded(rows, names), None, other)
            store.edit_themes(name, names=list(map(Aspect, names)))
            without = f1_of(store, name, scored)
            if others:
                store.export(name, folder := store.path.parent / "export")
                aucs.append(attacks(Store(folder), data, others[0], lessons[others[0]], split))
            store.learn_themes(
                coded(industry(data, name, "pool", "dev")[:OWN_ROWS], names), None, name
            )
            results.append({"no rows": without, f"{OWN_ROWS} rows": f1_of(store, name, scored)})
    means = {
        f"{rows}, {key}": np.mean([each[rows][key] for each in results])
        for rows, key in product(results[0], ("micro_f1", "macro_f1"))
    }
    return means | ({"auc": np.mean(aucs, axis=0).max()} if aucs else {})


if __name__ == "__main__":
    run = start(__doc__)
    for lenders, size in STORES:
        case = f"{run.given.split}, {lenders} lenders of {size}"
        run.measure(case, lent, run.data, run.given.split, lenders, size)
