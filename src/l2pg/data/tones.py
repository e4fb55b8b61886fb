"""What the names of a client's own classes say about their tones."""

from collections.abc import Sequence

from l2pg.data.labels import NEGATIVE, POSITIVE, LabelSet
from l2pg.data.own_labels import ratings_of
from l2pg.data.scales import label_key

_BAD = {NEGATIVE, "very negative", "bad", "complaint", "unhappy", "dissatisfied", "detractor"}
_GOOD = {POSITIVE, "very positive", "good", "praise", "happy", "satisfied", "promoter"}


def label_set_of(names: Sequence[str]) -> LabelSet:
    """The label set that the names alone give."""
    names = tuple(names)
    if ratings := ratings_of(names):
        # A domain may have seen only the top of its scale, and four stars are no complaint.
        lowest = min(*ratings, max(ratings) / 5) if max(ratings) >= 5 else min(ratings)
        middle = (lowest + max(ratings)) / 2
        low = tuple(name for name, rating in zip(names, ratings, strict=True) if rating < middle)
        high = tuple(name for name, rating in zip(names, ratings, strict=True) if rating > middle)
        return LabelSet(names, ratings, low, high)
    bad, good = (tuple(n for n in names if label_key(n) in words) for words in (_BAD, _GOOD))
    return LabelSet(names, None, bad, good)
