"""What the methods that keep word counts share, and their three plain baselines."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Tensors
from l2pg.encoders import BAG_OF_WORDS
from l2pg.errors import InputError
from l2pg.learning.task import Task
from l2pg.methods.base import Method
from l2pg.methods.counts import Counts, classifier_arrays
from l2pg.methods.knowledge_base import KnowledgeBase
from l2pg.methods.memory import Domain, Memory


@dataclass(frozen=True, kw_only=True)
class CountingMethod(Method):
    """Keeps each domain's `Counts`. `smoothing` is the papers' λ."""

    smoothing: float = 0.1

    fixed_encoder = BAG_OF_WORDS

    def __post_init__(self) -> None:
        if not self.pseudocount > 0:
            raise InputError(f"smoothing must be above 0, not {self.smoothing}.")

    @property
    def pseudocount(self) -> float:
        """The λ in force."""
        return self.smoothing

    def lend(self, memory: Memory, task: Task) -> Memory:
        rows = training_rows(task)
        counts = Counts.of(rows.features, rows.labels, len(task.label_set))
        if task.name in memory.domains:
            counts += Counts.load(memory.domains[task.name].kept)
        return memory.learned(task, classifier={}, kept=counts.tensors())

    def finish(self, memory: Memory) -> Memory:
        return self.with_general(memory)

    def plain(self, counts: Counts, past: KnowledgeBase) -> Tensors:
        """Ordinary naive Bayes, from a table with a column for each of the past's classes."""
        likelihood = counts.likelihood(self.pseudocount)
        return classifier_arrays(
            counts.vocabulary, likelihood, counts.log_prior(), past.classes, past.width
        )

    def with_general(self, memory: Memory) -> Memory:
        """Answer for no domain in particular from the sum of the lenders' counts."""
        lenders = memory.lenders().values()
        if not lenders:
            return replace(memory, general=None)
        labels = np.sum([lender.counts for lender in lenders], axis=0)
        past = KnowledgeBase(lenders, labels)
        classifier = self.plain(past.counts, past)
        return replace(memory, general=Domain(tuple(labels.tolist()), classifier))


def training_rows(task: Task) -> Task:
    """Leave out a data set's development rows, so that every method trains on the same rows."""
    if task.development is None:
        return task
    return task.take(np.setdiff1d(np.arange(len(task)), task.development))


def target_and_past(memory: Memory, name: str) -> tuple[Counts, KnowledgeBase]:
    """A domain's own counts and its lenders', both over that domain's classes."""
    domain = memory.domains[name]
    past = KnowledgeBase(memory.lenders(name).values(), domain.counts)
    return Counts.load(domain.kept).of_classes(past.classes), past


@dataclass(frozen=True, kw_only=True)
class _Baseline(CountingMethod):
    def learn(self, memory: Memory, task: Task) -> Memory:
        counted = self.lend(memory, task)
        target, past = target_and_past(counted, task.name)
        learned = memory.learned(
            task,
            borrowed_from=self._lenders(memory, task.name),
            classifier=self.plain(self._table(target, past.counts), past),
            kept=counted.domains[task.name].kept,
        )
        return self.with_general(learned)

    def _lenders(self, memory: Memory, name: str) -> tuple[str, ...]:
        return tuple(memory.lenders(name))

    @abstractmethod
    def _table(self, target: Counts, sources: Counts) -> Counts:
        """The counts to classify by."""


@dataclass(frozen=True, kw_only=True)
class NBT(_Baseline):
    """NB-T: the target domain alone."""

    def _lenders(self, memory: Memory, name: str) -> tuple[str, ...]:
        return ()

    def _table(self, target: Counts, sources: Counts) -> Counts:
        return target


@dataclass(frozen=True, kw_only=True)
class NBS(_Baseline):
    """NB-S: the other domains alone. With none, every class is equally likely."""

    def _table(self, target: Counts, sources: Counts) -> Counts:
        return sources


@dataclass(frozen=True, kw_only=True)
class NBST(_Baseline):
    """NB-ST: all domains as one."""

    def _table(self, target: Counts, sources: Counts) -> Counts:
        return sources + target
