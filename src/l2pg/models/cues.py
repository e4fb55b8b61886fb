"""Words as evidence: which clauses hold the very words of a theme's name or hints."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from Stemmer import Stemmer

from l2pg.arrays import Array

#: Some words, and what it is worth that a clause holds them all, in any form and order.
Cue: TypeAlias = tuple[str, float]

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0d7f"  # Vowel signs, which \w leaves out.
WORD = re.compile(rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])+|[{UNSPACED}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Of a word in lower case. A stemmer has state, so threads cannot share one."""
    return str(Stemmer("english", 0).stemWord(word))


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word[0] <= "\u9fff"


def words_in(text: str) -> list[str]:
    """In lower case. Where a script has no spaces, each pair of characters counts as a word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [
        word
        for run in WORD.findall(text.lower())
        for word in (map("".join, pairwise(run)) if is_unspaced(run) and run[1:] else [run])
    ]


def cue_scores(cues: Sequence[Sequence[Cue]], clauses: Sequence[str]) -> Array:
    """A row for each clause, and a column with the sum of each rule's cues that it holds."""
    scores = np.zeros((len(clauses), len(cues)), np.float32)
    by_stem = defaultdict(list)
    for column, own in enumerate(cues):
        for words, worth in own:
            if stems := frozenset(map(stem, words_in(words))):
                by_stem[min(stems)].append((stems, column, worth))
    # Stemming is slow, and leaves the first two letters of a word as they are.
    starts = {each[:2] for found in by_stem.values() for stems, *_ in found for each in stems}
    for row, clause in enumerate(clauses if by_stem else ()):
        held = {stem(word) for word in words_in(clause) if word[:2] in starts}
        for first in sorted(held.intersection(by_stem)):
            for stems, column, worth in by_stem[first]:
                if stems <= held:
                    scores[row, column] += worth
    return scores
