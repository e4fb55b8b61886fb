"""Texts in, predictions out."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.language import is_foreign
from l2pg.data.rows import as_texts
from l2pg.encoders import MAX_TOKENS, RECIPE, Encoder, EncoderSpec, load_encoder
from l2pg.encoders.batching import Runner, TokenIds, chunks_of, read_texts, run_windows, split_texts
from l2pg.errors import option
from l2pg.models.cascade import UNREAD, Cascade, Effort, Stage, check_effort
from l2pg.models.classifier import Reading
from l2pg.models.explanation import Phrase, deciding_phrases
from l2pg.parallel import single_threaded_blas

NOT_ENGLISH = "not English"
TOO_LONG = f"over {MAX_TOKENS:,} tokens"


@dataclass(frozen=True)
class Prediction:
    """One text's class, and the `stage` that gave it.

    A blank text has no label, confidence or probabilities. Nor has a text that cannot be read,
    and its `note` says why.
    """

    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    phrases: tuple[Phrase, ...] = ()
    note: str | None = None
    stage: str | None = None


class Look(NamedTuple):
    """A text's probabilities over the label set, and its answering stage's reading of it.

    A text that no stage read has only a note.
    """

    probabilities: Array
    stage: Stage | None
    reading: list[Reading]
    note: str | None


@dataclass(frozen=True, eq=False)
class Predictor:
    """One domain's cascade and the names of its encoders: small, picklable, and storeless."""

    cascade: Cascade
    device: str = "cpu"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.cascade.classes

    def undistilled(self) -> "Predictor":
        stages = tuple(stage for stage in self.cascade.stages if not stage.distilled)
        return Predictor(Cascade(stages), self.device)

    def predict(
        self,
        texts: Iterable[object],
        *,
        explain: bool = False,
        effort: Effort = "normal",
        any_language: bool = False,
        threads: int | None = None,
        runner: Runner | None = None,
    ) -> list[Prediction]:
        """One prediction for each text, in order. `threads` defaults to all cores."""
        check_effort(effort)
        strings, columns = as_texts(texts), self._columns()
        distinct = list(dict.fromkeys(filter(None, strings)))
        looks = self.look(distinct, effort, any_language, threads, runner)
        results = {
            text: self._prediction(text, look, columns, explain)
            for text, look in zip(distinct, looks, strict=True)
        }
        return [results[text] if text else Prediction() for text in strings]

    def look(
        self,
        texts: Sequence[str],
        effort: Effort = "normal",
        any_language: bool = False,
        threads: int | None = None,
        runner: Runner | None = None,
    ) -> Iterator[Look]:
        """Send clean texts through the cascade, some thousands at a time."""
        runner = runner or partial(run_windows, threads=threads)
        encoders = [stage.encoder for stage in self.cascade.stages]
        for span in chunks_of(texts):
            chunk = texts[span]
            foreign = mark_foreign(encoders, chunk, any_language)
            yield from self._look(chunk, foreign, effort, threads, runner)

    def columns(self, explain: bool = False) -> dict[str, type]:
        """The names and types of the columns that `row` fills."""
        numbers = dict.fromkeys(["confidence", *(f"p_{name}" for name in self.classes)], float)
        explanation: dict[str, type] = {"explanation": str} if explain else {}
        return {"prediction": str, **numbers, **explanation, "note": str}

    def rows(
        self, predictions: Iterable[Prediction], explain: bool = False
    ) -> list[list[str | float | None]]:
        classes = self.classes
        return [
            [
                each.label,
                each.confidence,
                *map(each.probabilities.get, classes),
                *([" | ".join(phrase.text for phrase in each.phrases) or None] if explain else []),
                each.note,
            ]
            for each in predictions
        ]

    def fingerprint(self) -> str:
        """Equal fingerprints mean equal predictions."""
        digest = hashlib.sha256(repr((self.device, RECIPE)).encode())
        for stage in self.cascade.stages:
            classifier = stage.classifier
            facts = (stage.encoder, stage.sure, classifier.classes, classifier.temperature)
            digest.update(repr(facts).encode())
            for _, array in sorted(classifier.model.weights.items()):
                digest.update(array.tobytes())
        return digest.hexdigest()

    def _look(
        self,
        texts: Sequence[str],
        foreign: Array,
        effort: Effort,
        threads: int | None,
        runner: Runner,
    ) -> Iterator[Look]:
        readings: list[list[Reading]] = [[] for _ in texts]

        def score(stage: Stage, rows: Array) -> Array:
            encoder, classifier = self._encoder(stage), stage.classifier
            windows = split_texts(encoder, [texts[row] for row in rows], threads)
            found = read_texts(encoder, windows, classifier.model.read, runner)
            for row, reading in zip(rows, found, strict=True):
                readings[row] = reading or readings[row]
            chances = np.zeros((len(rows), len(classifier.label_set)))
            chances[list(map(bool, found))] = classifier.probabilities(list(filter(None, found)))
            return chances

        with single_threaded_blas():
            answers = self.cascade.answer(foreign, effort, score)
        unreadable = foreign & self.cascade.english_only
        for row, (chances, position) in enumerate(zip(*answers, strict=True)):
            if position == UNREAD:
                yield Look(chances, None, [], NOT_ENGLISH if unreadable[row] else TOO_LONG)
            else:
                yield Look(chances, self.cascade.stages[position], readings[row], None)

    def _encoder(self, stage: Stage) -> Encoder:
        encoder = load_encoder(stage.encoder, self.device)
        return TokenIds(encoder) if stage.distilled else encoder

    def _columns(self) -> dict[str, int]:
        return {name: self.cascade.label_set.index(name) for name in self.classes}

    def _prediction(
        self, text: str, look: Look, columns: dict[str, int], explain: bool
    ) -> Prediction:
        if look.stage is None:
            return Prediction(note=look.note)
        chances = look.probabilities.tolist()
        probabilities = {name: chances[column] for name, column in columns.items()}
        label = max(probabilities, key=probabilities.__getitem__)
        phrases = []
        if explain:
            evidence = look.stage.classifier.evidence(look.reading, label)
            phrases = deciding_phrases(text, self._encoder(look.stage).spans(text), evidence)
        return Prediction(
            label, probabilities[label], probabilities, tuple(phrases), stage=look.stage.name
        )


def mark_foreign(
    encoders: Sequence[EncoderSpec], texts: Sequence[str], any_language: bool
) -> Array:
    """Which texts to keep from English-only encoders. This is the one place that judges.

    `any_language` gives them every text, unless another encoder can read it.
    """
    english_only = [encoder.english_only for encoder in encoders]
    if not any(english_only) or (any_language and all(english_only)):
        return np.zeros(len(texts), bool)
    return np.fromiter(map(is_foreign, texts), bool, len(texts))


def unread_notices(notes: Mapping[str, int], outcome: str) -> list[str]:
    """Totals of the rows that could not be read, with the remedy. `outcome` is what they met."""
    remedies = {
        NOT_ENGLISH: "To read them, add a stage with `l2pg upgrade --encoder multilingual`. "
        f"If they are English after all, give {option('any_language', True)}.",
        TOO_LONG: "Shorten or split them.",
    }
    return [f"Rows {outcome}, as {note}: {n:,}. {remedies[note]}" for note, n in notes.items() if n]
