"""What a client gains from earlier ones, shown on the bundled reviews, by a store's own steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from l2pg.data.coded import Coded
from l2pg.data.corpus import FIRST_SHOP, SECOND_SHOP, demo_domains
from l2pg.encoders import PRESETS
from l2pg.learning import theme_steps
from l2pg.learning.assessment.baselines import better_alone, domain_alone
from l2pg.learning.changes import with_new_domain
from l2pg.learning.fitting import fit, fit_and_assess
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import Snapshot
from l2pg.learning.themes import edit_themes
from l2pg.learning.upgrade import bundled_starter
from l2pg.models.predictor import Predictor
from l2pg.progress import track
from l2pg.tables import read_coded
from l2pg.themes import evaluate, read_clauses, read_frame

LABELS = 20
_REPORTED = "hotels"


@dataclass(frozen=True)
class ThemeGain:
    """The second shop's micro-F1 on its `scored_rows`, without and with the first's `lent_rows`."""

    lent_rows: int
    scored_rows: int
    names_alone: float
    after_first: float


@dataclass(frozen=True)
class Demo:
    """`accuracies` go by domain and case. The `predictor` and its `scores` are for a report."""

    themes: ThemeGain
    accuracies: dict[str, dict[str, float]]
    predictor: Predictor
    scores: Mapping[str, Any]


def run_demo() -> Demo:
    """Score each domain after a few labels. Then it lends all its rows to the later ones."""
    merge, accuracies, domains = Merge(), {}, demo_domains()
    snapshot = bundled_starter(PRESETS["default"], merge.settings)
    themes = _theme_gain(snapshot)
    for name, sample in track(domains.items(), "Domains", len(domains)):
        whole = encode_lesson(name, *sample, snapshot.encoders).lesson
        accuracies[name] = _accuracies(merge, snapshot, whole)
        if name == _REPORTED:
            snapshot, assessment = fit_and_assess(merge, snapshot, whole, merge.settings)
        else:
            snapshot = fit(merge, snapshot, whole)
    predictor = snapshot.predictor(snapshot.domains[_REPORTED])
    return Demo(themes, accuracies, predictor, assessment.scores)


def _theme_gain(new: Snapshot) -> ThemeGain:
    first, second = read_coded(FIRST_SHOP), read_coded(SECOND_SHOP)
    taught, _ = theme_steps.learn(
        new, "first", first, add=False, afresh=False, private=False, any_language=False,
        device="cpu",
    )  # fmt: skip
    scores = [_from_names(known, second) for known in (new, taught)]
    return ThemeGain(len(first.texts), len(second.texts), *scores)


def _from_names(known: Snapshot, coded: Coded) -> float:
    """The micro-F1 of a new domain that gets the names of these themes, and none of the rows."""
    known = edit_themes(with_new_domain(known, "second"), "second", read_frame(coded.names))
    domain = known.domains["second"]
    assert domain.themes
    table = read_clauses(known.predictor(domain), coded.texts, domain.themes.space, "low")
    return evaluate(domain.themes, table, coded).micro_f1 or 0


def _accuracies(merge: Merge, known: Snapshot, whole: Lesson) -> dict[str, float]:
    few, rest = map(whole.take, np.split(np.arange(len(whole)), [LABELS]))
    learned = fit(merge, known, few)
    cases = {
        "no_labels": with_new_domain(known, whole.name).domains[whole.name],
        "alone": domain_alone(merge, learned, few),
        "transfer": learned.domains[whole.name],
    }
    chances = {
        case: rest.answers(learned.cascade(domain)).probabilities
        for case, domain in cases.items()
        if domain
    }
    chances["alone"] = better_alone(chances["alone"], few, rest, merge.settings)
    return {
        case: float(np.mean(each.argmax(axis=1) == rest.labels)) for case, each in chances.items()
    }
