"""What transfer gains, shown on the bundled reviews."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from l2pg.data.corpus import demo_domains
from l2pg.encoders import PRESETS
from l2pg.learning.assessment.baselines import better_alone, cascade_before, domain_alone
from l2pg.learning.fitting import fit, fit_and_assess
from l2pg.learning.lesson import encode_lesson
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.models.predictor import Predictor
from l2pg.progress import track

LABELS = 20
_REPORTED = "hotels"


@dataclass(frozen=True)
class Demo:
    """`accuracies` go by domain and case. The `predictor` and its `scores` are for a report."""

    accuracies: dict[str, dict[str, float]]
    predictor: Predictor
    scores: Mapping[str, Any]


def run_demo(labels: int = LABELS) -> Demo:
    """Score each domain after a few labels. Then it lends all its rows to the later ones."""
    merge, snapshot, results = Merge(), Snapshot.empty(DEFAULT_METHOD, PRESETS["default"]), {}
    domains = demo_domains()
    for name, sample in track(domains.items(), "Domains", len(domains)):
        whole = encode_lesson(name, *sample, snapshot.encoders).lesson
        few, rest = map(whole.take, np.split(np.arange(len(whole)), [labels]))
        learned = fit(merge, snapshot, few)
        alone = domain_alone(merge, learned, few)
        cases = {
            "no_labels": cascade_before(snapshot, few),
            "alone": alone and learned.cascade(alone),
            "transfer": learned.cascade(learned.domains[name]),
        }
        chances = {
            case: rest.answers(found).probabilities for case, found in cases.items() if found
        }
        if "no_labels" in chances:
            chances["alone"] = better_alone(chances["alone"], few, rest, merge.settings)
        results[name] = {
            case: float(np.mean(found.argmax(axis=1) == rest.labels))
            for case, found in chances.items()
        }
        if name == _REPORTED:
            assessed, assessment = fit_and_assess(merge, snapshot, whole, merge.settings)
        snapshot = fit(merge, snapshot, whole)
        snapshot = snapshot.with_domain(name, replace(snapshot.domains[name], public=True))
    predictor = Predictor(assessed.cascade(assessed.domains[_REPORTED]))
    return Demo(results, predictor, assessment.scores)
