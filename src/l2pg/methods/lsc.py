"""Lifelong sentiment classification (Chen, Ma and Liu 2015): naive Bayes with trained counts."""

from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Array
from l2pg.errors import InputError
from l2pg.learning.task import Task
from l2pg.methods.counts import Counts, classifier_arrays, lead
from l2pg.methods.knowledge_base import KnowledgeBase
from l2pg.methods.lsc_descent import Document, Penalty, descend
from l2pg.methods.memory import Memory
from l2pg.methods.naive_bayes import CountingMethod, target_and_past, training_rows

VARIANTS = ("coded", "published")


@dataclass(frozen=True, kw_only=True)
class LSC(CountingMethod):
    """Virtual counts start as the sum of all domains' counts, and descend on the target's rows.

    Two penalties of weight `penalty` (alpha) steer them. Words whose likelihoods in the target
    differ by `target_ratio` (sigma) follow the target; words on which `min_votes` (tau) past
    domains agree follow the past.

    The authors' code differs from their paper, and `variant` chooses between them. That sets
    the penalties' form, and `smoothing` (lambda) and `rate` (eta) where these are left at 0.
    """

    variant: str = "coded"
    smoothing: float = 0.0
    rate: float = 0.0
    epochs: int = 30
    penalty: float = 0.1
    target_ratio: float = 6.0
    min_votes: int = 6

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise InputError(
                f"LSC has no variant '{self.variant}'. Choose {' or '.join(VARIANTS)}."
            )
        super().__post_init__()

    @property
    def pseudocount(self) -> float:
        return self.smoothing or (0.1 if self.variant == "coded" else 1.0)

    def learn(self, memory: Memory, task: Task) -> Memory:
        counted = self.lend(memory, task)
        target, past = target_and_past(counted, task.name)
        pooled = past.counts + target
        vocabulary, classes = pooled.vocabulary, past.classes

        start = pooled.occurrences + _earlier_shift(memory, task, vocabulary)[:, classes]
        virtual = descend(
            np.maximum(start, 0),
            self._documents(training_rows(task), vocabulary, classes),
            target.log_prior(),
            self.penalties(target, past, pooled),
            self.pseudocount,
            self.rates(),
        )
        likelihood = replace(pooled, occurrences=virtual).likelihood(self.pseudocount)

        # Only the target's words can have moved.
        shift = np.zeros((len(target.vocabulary), past.width))
        shift[:, classes] = pooled.spread(virtual - pooled.occurrences, target.vocabulary)
        learned = memory.learned(
            task,
            borrowed_from=memory.lenders(task.name),
            classifier=classifier_arrays(
                vocabulary, likelihood, target.log_prior(), classes, past.width
            ),
            kept={**counted.domains[task.name].kept, "shift": shift},
        )
        return self.with_general(learned)

    def rates(self) -> Array:
        """The learning rate of each epoch."""
        if self.variant == "published":
            return np.full(self.epochs, self.rate or 0.1, dtype=np.float64)
        return (self.rate or 5.0) / (1 + self.penalty / 2 * np.arange(1, self.epochs + 1))

    def penalties(self, target: Counts, past: KnowledgeBase, pooled: Counts) -> Penalty:
        """Both penalties as one, over the words of `pooled`, the starting counts X⁰."""
        votes = past.votes(pooled.vocabulary, self.pseudocount)
        by_past = votes.most >= self.min_votes  # The paper's V_S.
        past_anchors = votes.shares * pooled.occurrences

        own = target.likelihood(self.pseudocount)
        by_target = target.spread(lead(own) >= self.target_ratio, pooled.vocabulary)  # V_T.
        if self.variant == "coded":
            by_target &= ~by_past
            # Share out the word's pooled count so that it has the target's likelihood ratios.
            weights = own * pooled.normalisers(self.pseudocount)
            shares = target.spread(weights / weights.sum(axis=1, keepdims=True), pooled.vocabulary)
            target_anchors = shares * pooled.occurrences.sum(axis=1, keepdims=True)
        else:
            target_anchors = target.spread(target.occurrences, pooled.vocabulary)

        # Two equal pulls act as one of twice the strength, towards their midpoint.
        pulls = by_past.astype(np.float64) + by_target
        anchors = by_past[:, None] * past_anchors + by_target[:, None] * target_anchors
        return Penalty(self.penalty * pulls, anchors / np.maximum(pulls, 1)[:, None])

    def _documents(self, task: Task, vocabulary: Array, classes: Array) -> list[Document]:
        """The rows, shuffled once for all epochs."""
        columns = np.searchsorted(classes, task.labels).tolist()
        documents = []
        for row in np.random.default_rng(self.seed_for(task.name)).permutation(len(task)):
            hashes, repeats = np.unique(task.features[row], return_counts=True)
            documents.append(Document(np.searchsorted(vocabulary, hashes), repeats, columns[row]))
        return documents


def _earlier_shift(memory: Memory, task: Task, vocabulary: Array) -> Array:
    """How far a domain's earlier rows, now gone, moved its virtual counts. Added rows resume."""
    kept = memory.domains[task.name].kept if task.name in memory.domains else {}
    if "shift" not in kept:
        return np.zeros((len(vocabulary), len(task.label_set)))
    return Counts.load(kept).spread(kept["shift"], vocabulary)
