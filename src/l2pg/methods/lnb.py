"""Lifelong naive Bayes (Wang et al. 2019): each word takes its likelihood from one table."""

import math
from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Tensors
from l2pg.learning.task import Task
from l2pg.methods.counts import classifier_arrays, lead
from l2pg.methods.memory import Memory
from l2pg.methods.naive_bayes import CountingMethod, target_and_past


@dataclass(frozen=True, kw_only=True)
class LNB(CountingMethod):
    """A classifier depends on counts alone, so old domains gain from new ones without their rows.

    Another domain votes on a word whose likelihoods differ by `vote_ratio` (gamma). The votes
    settle the word once a class has `vote_share` of the voters, and at least `min_votes`
    (together, tau). Failing that, the target settles it if its own likelihoods differ by
    `target_ratio` (sigma).
    """

    vote_ratio: float = 2.0
    vote_share: float = 0.55
    min_votes: int = 3  # One or two domains should not overrule the target's own rows.
    target_ratio: float = 3.0

    separable = True

    def learn(self, memory: Memory, task: Task) -> Memory:
        memory = self.lend(memory, task)
        if memory.domains[task.name].private:
            return self._recompute(memory, task.name)
        # Backward transfer. Domains that were only lent have no classifier to keep up.
        for name, domain in memory.domains.items():
            if name == task.name or domain.classifier:
                memory = self._recompute(memory, name)
        return self.with_general(memory)

    def forget(self, memory: Memory, name: str) -> Memory:
        memory = memory.without(name)
        for other, domain in memory.domains.items():
            if name in domain.borrowed_from:
                memory = self._recompute(memory, other)
        return self.with_general(memory)

    def _recompute(self, memory: Memory, name: str) -> Memory:
        domain = replace(
            memory.domains[name],
            classifier=self._classifier(memory, name),
            borrowed_from=tuple(memory.lenders(name)),
        )
        return memory.with_domain(name, domain)

    def _classifier(self, memory: Memory, name: str) -> Tensors:
        """Apply the three rules, last first, so that the earliest that fits a word wins."""
        target, past = target_and_past(memory, name)
        pooled = past.counts + target
        vocabulary = pooled.vocabulary
        likelihood = pooled.likelihood(self.smoothing)

        own = target.likelihood(self.smoothing)
        clear = lead(own) >= self.target_ratio
        likelihood[np.searchsorted(vocabulary, target.vocabulary[clear])] = own[clear]

        others = past.counts
        votes = past.votes(others.vocabulary, self.smoothing, self.vote_ratio)
        # Rounded first, because 0.55 * 20 is a little over 11 in floating point.
        needed = max(math.ceil(round(self.vote_share * len(past.voters), 9)), self.min_votes)
        agreed = votes.most >= needed
        scaled = self.smoothing + votes.shares[agreed] * others.occurrences[agreed]
        rows = np.searchsorted(vocabulary, others.vocabulary[agreed])
        likelihood[rows] = scaled / others.normalisers(self.smoothing)

        # As in the authors' code, the mixed likelihoods are not normalised again.
        return classifier_arrays(
            vocabulary, likelihood, target.log_prior(), past.classes, past.width
        )
