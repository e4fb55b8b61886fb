"""The sentiment classes. Arrays indexed by class always follow this order."""

CLASSES = ("negative", "neutral", "positive")
