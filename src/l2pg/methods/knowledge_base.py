"""What the other domains' counts tell one target domain, in LSC and LNB."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.methods.counts import Counts, lead
from l2pg.methods.memory import Domain
from l2pg.models.vocabulary import find_words


class Votes(NamedTuple):
    """For each word, the most votes that one class won, and each class's share R of the votes."""

    most: Array
    shares: Array


class KnowledgeBase:
    """The lenders, seen through the `classes` that the target has labels of, out of `width`.

    Every array has a column for each of those classes.
    `counts` is the lenders' sum, the papers' N^KB.
    """

    def __init__(self, lenders: Iterable[Domain], counts: Sequence[int]) -> None:
        tables = [Counts.load(lender.kept) for lender in lenders]
        self.classes = classes = np.flatnonzero(counts)
        self.width = len(counts)
        self.counts = Counts.total([table.of_classes(classes) for table in tables], len(classes))
        # A vote compares classes, so it takes two that the lender and the target both have.
        self.voters = [table for table in tables if np.count_nonzero(table.documents[classes]) > 1]

    def votes(self, vocabulary: Array, smoothing: float, margin: float = 1) -> Votes:
        """M^KB: a domain votes for a word's likeliest class, if that leads by `margin`."""
        won = np.zeros((len(vocabulary), len(self.classes)))
        stood = np.zeros_like(won)
        for voter in self.voters:
            columns = np.flatnonzero(voter.documents[self.classes])
            table = voter.of_classes(self.classes[columns])
            likelihood = table.likelihood(smoothing)
            rows, known = find_words(vocabulary, table.vocabulary)
            cast = known & (lead(likelihood) >= margin)
            # Reversed, because the authors give a tie to the positive class.
            winners = columns[::-1][likelihood[cast, ::-1].argmax(axis=1)]
            won[rows[cast], winners] += 1
            stood[np.ix_(rows[cast], columns)] += 1
        # Binary domains cannot vote for neutral, which is no evidence against it. So a share
        # counts only the votes in which the class stood, and is even if there were none.
        shares = np.divide(won, stood, out=np.full_like(won, 0.5), where=stood > 0)
        return Votes(won.max(axis=1), shares)
