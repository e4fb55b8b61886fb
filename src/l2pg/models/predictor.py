"""Texts in, predictions out."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.language import is_foreign
from l2pg.data.rows import as_terms, as_texts
from l2pg.encoders import MAX_TOKENS, RECIPE, Encoder, EncoderSpec, label_topics, load_encoder
from l2pg.encoders.batching import (
    Read,
    Runner,
    TokenIds,
    chunks_of,
    read_texts,
    run_windows,
    split_texts,
)
from l2pg.errors import InputError, option
from l2pg.models.cascade import UNREAD, Cascade, Effort, Stage, check_effort
from l2pg.models.classifier import Reading
from l2pg.models.explanation import deciding_phrases
from l2pg.models.focus import encode_focused, focused_spans, read_focused
from l2pg.models.linear import LinearHead
from l2pg.models.predictions import Layout, Prediction, Predictions
from l2pg.parallel import map_threads, single_threaded_blas

NOT_ENGLISH = "not English"
TOO_LONG = f"over {MAX_TOKENS:,} tokens"


class ScoredText(NamedTuple):
    """A text's probabilities over the label set, and its answering stage's reading of it.

    A text that no stage read has only a note.
    """

    probabilities: Array
    stage: Stage | None
    reading: list[Reading]
    note: str | None


@dataclass(frozen=True, eq=False)
class Predictor:
    """One domain's cascade and the names of its encoders: small, picklable, and storeless.

    >>> import pickle
    >>> predictor = pickle.loads(pickle.dumps(store.predictor("kettles")))
    >>> [each.label for each in predictor.predict(["Superb.", "It broke.", None])]
    ['positive', 'negative', None]
    """

    cascade: Cascade
    device: str = "cpu"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.cascade.classes

    @property
    def rated(self) -> bool:
        return bool(self.cascade.label_set.ratings)

    def undistilled(self) -> "Predictor":
        stages = tuple(stage for stage in self.cascade.stages if not stage.distilled)
        return replace(self, cascade=replace(self.cascade, stages=stages))

    def predict(
        self,
        texts: Iterable[object],
        *,
        explain: bool = False,
        effort: Effort = "normal",
        any_language: bool = False,
        aspects: str | Iterable[str] | None = None,
        terms: Iterable[object] | None = None,
        threads: int | None = None,
        runner: Runner | None = None,
    ) -> Predictions:
        """One prediction for each text, in order. `threads` defaults to all cores.

        `aspects` names subjects to look for in every text. `terms` gives one for each text, and
        asks for the sentiment towards it.
        """
        check_effort(effort)
        named = _aspects().parse_aspects(aspects) if aspects is not None else ()
        strings, columns = as_texts(texts), self._columns()
        rows = list(
            zip(
                strings,
                [""] * len(strings) if terms is None else as_terms(strings, terms),
                strict=True,
            )
        )
        distinct = [row for row in dict.fromkeys(rows) if row[0]]
        asked, about = [text for text, _ in distinct], [term for _, term in distinct]
        results = self.score(
            asked, effort, any_language, threads, runner, None if terms is None else about
        )
        found = [
            self._prediction(*row, scored, columns, explain)
            for row, scored in zip(distinct, results, strict=True)
        ]
        if named:
            mentions = _aspects().find_aspects(
                self,
                asked,
                named,
                effort=effort,
                any_language=any_language,
                threads=threads,
                runner=runner,
            )
            found = [
                replace(each, aspects=said) for each, said in zip(found, mentions, strict=True)
            ]
        by_row = dict(zip(distinct, found, strict=True))
        layout = Layout(self.classes, self.rated, explain, tuple(aspect.name for aspect in named))
        index = texts.index if hasattr(texts, "iloc") and hasattr(texts, "index") else None
        return Predictions((by_row.get(row) or Prediction() for row in rows), layout, index)

    def score(
        self,
        texts: Sequence[str],
        effort: Effort = "normal",
        any_language: bool = False,
        threads: int | None = None,
        runner: Runner | None = None,
        terms: Sequence[str] | None = None,
    ) -> Iterator[ScoredText]:
        """Send clean texts through the cascade, some thousands at a time."""
        if terms is not None:
            self.check_terms()
        runner = runner or partial(run_windows, threads=threads)
        encoders = [stage.encoder for stage in self.cascade.stages]
        reader = self if terms is None else self.undistilled()
        for span in chunks_of(texts):
            chunk = texts[span]
            foreign = mark_foreign(encoders, chunk, any_language)
            yield from reader._score(chunk, terms and terms[span], foreign, effort, threads, runner)

    def check_terms(self) -> None:
        """Refuse unless this predictor can give the sentiment towards a term."""
        if self.cascade.terms == "refused" or not self.cascade.stages[-1].encoder.frozen:
            raise InputError(
                "Sentiment towards a given aspect needs a domain of the sentiment classes, on a "
                f"pretrained encoder. For other domains, name aspects with {option('aspects')}."
            )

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

    def _score(
        self,
        texts: Sequence[str],
        terms: Sequence[str] | None,
        foreign: Array,
        effort: Effort,
        threads: int | None,
        runner: Runner,
    ) -> Iterator[ScoredText]:
        readings: list[list[Reading]] = [[] for _ in texts]

        def score(stage: Stage, rows: Array) -> Array:
            chosen, classifier = [texts[row] for row in rows], stage.classifier
            if terms:
                about = [terms[row] for row in rows]
                focused = encode_focused(stage.encoder, self.device, chosen, about, threads, runner)
                found = list(map_threads(partial(read_focused, classifier.model), focused, threads))
            else:
                parts = [
                    read_texts(encoder, split_texts(encoder, chosen, threads), read, runner)
                    for encoder, read in self._readers(stage)
                ]
                found = [
                    list(chain(*text)) if all(text) else [] for text in zip(*parts, strict=True)
                ]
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
                yield ScoredText(chances, None, [], NOT_ENGLISH if unreadable[row] else TOO_LONG)
            else:
                yield ScoredText(chances, self.cascade.stages[position], readings[row], None)

    def _encoder(self, stage: Stage) -> Encoder:
        encoder = load_encoder(stage.encoder, self.device)
        return TokenIds(encoder) if stage.distilled else encoder

    def _readers(self, stage: Stage) -> list[tuple[Encoder, Read[Reading]]]:
        model, encoder = stage.classifier.model, self._encoder(stage)
        readers: list[tuple[Encoder, Read[Reading]]] = [
            (encoder, lambda batch: model.read(list(map(encoder.view, batch))))
        ]
        if isinstance(model, LinearHead):
            other = load_encoder(label_topics(stage.encoder), self.device)
            readers.append(
                (other, lambda batch: model.read_topics([other.topics(w, 1) for w in batch]))
            )
        return readers

    def _columns(self) -> dict[str, int]:
        return {name: self.cascade.label_set.index(name) for name in self.classes}

    def _prediction(
        self, text: str, term: str, scored: ScoredText, columns: dict[str, int], explain: bool
    ) -> Prediction:
        if scored.stage is None:
            return Prediction(note=scored.note)
        chances = scored.probabilities.tolist()
        probabilities = {name: chances[column] for name, column in columns.items()}
        label = max(probabilities, key=probabilities.__getitem__)
        phrases = []
        if explain:
            evidence = scored.stage.classifier.evidence(scored.reading, label)
            if term:
                spans = focused_spans(scored.stage.encoder, self.device, text, term)
            else:
                spans = [
                    span for each, _ in self._readers(scored.stage) for span in each.spans(text)
                ]
            phrases = deciding_phrases(text, spans, evidence)
        ratings = self.cascade.label_set.ratings
        rating = float(scored.probabilities @ ratings) if ratings else None
        return Prediction(
            label,
            probabilities[label],
            probabilities,
            tuple(phrases),
            None,
            scored.stage.name,
            rating,
        )


def _aspects() -> Any:
    """That module imports this one, and most calls need none of it."""
    return import_module("l2pg.models.aspects")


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
