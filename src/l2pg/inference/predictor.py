"""Texts in, predictions out."""

import contextlib
import hashlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from threadpoolctl import ThreadpoolController

from l2pg.encoders import Encoder, EncoderSpec, load_encoder
from l2pg.inference.classifier import Classifier
from l2pg.inference.explanation import Phrase, deciding_phrases
from l2pg.inference.language import LanguageCheck
from l2pg.parallel import map_threads
from l2pg.tables import as_texts


@dataclass(frozen=True)
class Prediction:
    """A blank text has no label, confidence or probabilities."""

    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    phrases: tuple[Phrase, ...] = ()


@dataclass(frozen=True, eq=False)
class Predictor:
    """One domain's classifier and the name of its encoder: small, picklable, and storeless."""

    encoder: EncoderSpec
    classifier: Classifier
    device: str = "cpu"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    def predict(
        self,
        texts: Iterable[object],
        *,
        explain: bool = False,
        any_language: bool = False,
        threads: int | None = None,
    ) -> list[Prediction]:
        """One prediction for each text, in order. `threads` defaults to all cores."""
        strings = as_texts(texts)
        if not any_language:
            LanguageCheck(self.encoder).check(strings)
        predict_one = partial(self._predict_one, load_encoder(self.encoder, self.device), explain)
        # Longest first, so that no thread is left alone with a long text at the end.
        distinct = sorted(set(strings), key=len, reverse=True)
        with _BLAS.single_threaded():
            results = dict(zip(distinct, map_threads(predict_one, distinct, threads), strict=True))
        return [results[text] for text in strings]

    def columns(self, explain: bool = False) -> dict[str, type]:
        """The names and types of the columns that `row` fills."""
        numbers = dict.fromkeys(["confidence", *(f"p_{name}" for name in self.classes)], float)
        return {"prediction": str, **numbers, **({"explanation": str} if explain else {})}

    def row(self, prediction: Prediction, explain: bool = False) -> list[str | float | None]:
        chances = [prediction.probabilities.get(name) for name in self.classes]
        phrases = " | ".join(phrase.text for phrase in prediction.phrases) or None
        return [prediction.label, prediction.confidence, *chances, *([phrases] if explain else [])]

    def fingerprint(self) -> str:
        """Equal fingerprints mean equal predictions."""
        classifier = self.classifier
        facts = (self.encoder, self.device, classifier.classes, classifier.temperature)
        digest = hashlib.sha256(repr(facts).encode())
        for name in sorted(classifier.arrays):
            digest.update(classifier.arrays[name].tobytes())
        return digest.hexdigest()

    def _predict_one(self, encoder: Encoder, explain: bool, text: str) -> Prediction:
        if not text:
            return Prediction()
        features = encoder.encode(text)
        chances = self.classifier.probabilities(features).tolist()
        probabilities = dict(zip(self.classes, chances, strict=True))
        label = max(self.classes, key=probabilities.__getitem__)
        phrases = []
        if explain:
            evidence = self.classifier.evidence(features, label)
            phrases = deciding_phrases(text, encoder.spans(text), evidence)
        return Prediction(label, probabilities[label], probabilities, tuple(phrases))


class _Blas:
    """A threaded BLAS could sum in another order, and would fight our threads for the cores.

    The limit is one for the whole process, so the last caller to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit = contextlib.ExitStack()

    @contextlib.contextmanager
    def single_threaded(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_controller().limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


_BLAS = _Blas()
_controller = cache(ThreadpoolController)
