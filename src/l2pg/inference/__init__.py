"""Prediction and explanation, without PyTorch."""

from l2pg.inference.classifier import Classifier, find_words, softmax
from l2pg.inference.explanation import Phrase
from l2pg.inference.language import LanguageCheck
from l2pg.inference.predictor import Prediction, Predictor

__all__ = [
    "Classifier",
    "LanguageCheck",
    "Phrase",
    "Prediction",
    "Predictor",
    "find_words",
    "softmax",
]
