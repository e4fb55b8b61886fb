"""A small benchmark on the sample corpus."""

import numpy as np

from l2pg.encoders import PRESETS
from l2pg.evaluation.metrics import Scores, class_probabilities
from l2pg.methods import Memory
from l2pg.methods.memory import shuffle_classes_first
from l2pg.methods.merge import Merge
from l2pg.progress import track
from l2pg.sample import sample_domains
from l2pg.store.encoding import encode_task

LABELS = 20


def run_demo() -> dict[str, dict[str, float]]:
    """Score each domain after a few labels. Then it lends all its rows to the later ones."""
    method, memory, results = Merge(), Memory(), {}
    domains = sample_domains()
    for name, rows in track(domains.items(), "Domains", len(domains)):
        whole, _ = encode_task(name, rows, PRESETS["default"], "cpu")
        few, rest = map(whole.take, np.split(shuffle_classes_first(whole.labels, 0), [LABELS]))
        learned = method.learn(memory, few)
        cases = {
            "no_labels": memory.before(few),
            "alone": method.alone(memory, few),
            "transfer": learned.classifier(learned.domains[name]),
        }
        results[name] = {
            case: Scores.of(class_probabilities(classifier, rest.features), rest.labels).accuracy
            for case, classifier in cases.items()
            if classifier
        }
        memory = method.finish(method.lend(memory, whole))
    return results
