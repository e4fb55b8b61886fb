"""Prediction and explanation, without PyTorch."""

from l2pg.inference.classifier import Classifier, find_words, softmax

__all__ = ["Classifier", "find_words", "softmax"]
