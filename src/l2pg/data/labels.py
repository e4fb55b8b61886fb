"""Label sets. Arrays indexed by class follow the order of their domain's label set."""

from typing import TypeAlias

LabelSet: TypeAlias = tuple[str, ...]

NEGATIVE, NEUTRAL, POSITIVE = "negative", "neutral", "positive"
SENTIMENT: LabelSet = (NEGATIVE, NEUTRAL, POSITIVE)
