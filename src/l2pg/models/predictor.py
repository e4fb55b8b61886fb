"""Texts in, predictions out."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.answers import NO_ANSWER, is_non_answer
from l2pg.data.language import is_foreign
from l2pg.data.rows import as_terms, as_texts
from l2pg.encoders import BUNDLED, MAX_TOKENS, RECIPE, EncoderSpec
from l2pg.encoders.batching import Runner, chunks_of, run_windows
from l2pg.errors import InputError, option
from l2pg.models.aspects import parse_aspects
from l2pg.models.cascade import UNREAD, Cascade, Effort, Stage, check_effort
from l2pg.models.classifier import Reading
from l2pg.models.clauses import Clauses
from l2pg.models.explanation import deciding_phrases
from l2pg.models.matching import named_themes
from l2pg.models.mentions import find_mentions
from l2pg.models.passes import Passes
from l2pg.models.predictions import Layout, Mention, Prediction, Predictions
from l2pg.models.themes import Themes
from l2pg.parallel import single_threaded_blas

NOT_ENGLISH = "not English"
TOO_LONG = f"over {MAX_TOKENS:,} tokens"


class ScoredText(NamedTuple):
    """A text's probabilities over the label set, and its answering stage's reading of it.

    A text that no stage read has only a note. `clauses`, and the `places` of the tokens that were
    read, are there if they were asked for.
    """

    probabilities: Array
    stage: Stage | None
    reading: list[Reading]
    note: str | None
    clauses: Clauses | None = None
    places: Array | None = None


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
    themes: Themes | None = None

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

        `aspects` names subjects to look for in every text, in the place of the domain's themes.
        `terms` gives one for each text, and asks for the sentiment towards it.
        """
        check_effort(effort)
        themes = self.themes_for(aspects)
        if terms is None and aspects is None:
            self.check_no_terms()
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
            asked,
            effort,
            any_language,
            threads,
            runner,
            None if terms is None else about,
            clauses=bool(themes),
            space=themes.space if themes and not themes.space.english_only else None,
            explain=explain,
        )
        found = list[Prediction]()
        for chunk in chunks_of(asked):
            scored = [next(results) for _ in asked[chunk]]
            said: Sequence[dict[str, Mention]] = [{} for _ in scored]
            if themes:
                clauses = [each.clauses for each in scored]
                said = find_mentions(themes, asked[chunk], clauses, self.cascade.label_set)
            for text, each, mentions in zip(asked[chunk], scored, said, strict=True):
                prediction = self._prediction(text, each, columns)
                found.append(replace(prediction, aspects=mentions) if mentions else prediction)
        by_row = dict(zip(distinct, found, strict=True))
        layout = Layout(self.classes, self.rated, explain, themes.names if themes else ())
        index = texts.index if hasattr(texts, "iloc") and hasattr(texts, "index") else None
        return Predictions((by_row.get(row) or Prediction() for row in rows), layout, index)

    def themes_for(self, aspects: str | Iterable[str] | None) -> Themes | None:
        """Those that `aspects` names, or else the domain's own if it has any."""
        if aspects is not None:
            return named_themes(parse_aspects(aspects), BUNDLED)
        return self.themes if self.themes and self.themes.names else None

    def score(
        self,
        texts: Sequence[str],
        effort: Effort = "normal",
        any_language: bool = False,
        threads: int | None = None,
        runner: Runner | None = None,
        terms: Sequence[str] | None = None,
        *,
        clauses: bool = False,
        space: EncoderSpec | None = None,
        explain: bool = False,
    ) -> Iterator[ScoredText]:
        """Send clean texts through the cascade, some thousands at a time.

        With `clauses`, the same pass gives each clause's class and topic. The topics are in
        `space`, or else in the one that suits each text's language.
        """
        if terms is not None:
            self.check_terms()
        elif not clauses:
            self.check_no_terms()
        runner = runner or partial(run_windows, threads=threads)
        passes = partial(Passes, device=self.device, threads=threads, runner=runner)

        def scored(chunk: slice) -> list[ScoredText]:
            if terms is None:
                whole = passes(texts[chunk], explain=explain, clauses=clauses)
                return self._score(whole, effort, any_language, space)
            focused = passes(texts[chunk], explain=explain, terms=terms[chunk])
            found = self.undistilled()._score(focused, effort, any_language)
            if not clauses:
                return found
            distinct = list(dict.fromkeys(texts[chunk]))
            plain = self._score(passes(distinct, clauses=True), effort, any_language, space)
            by_text = dict(zip(distinct, plain, strict=True))
            return [
                each._replace(clauses=by_text[text].clauses)
                for text, each in zip(texts[chunk], found, strict=True)
            ]

        # A text is encoded once for all of its terms.
        chunks = chunks_of(texts, repeats=1 if terms is None else 1 / 16)
        return chain.from_iterable(map(scored, chunks))

    def check_no_terms(self) -> None:
        """Left out by mistake, they would leave each row with the sentiment of its whole text."""
        if self.cascade.terms == "required":
            raise InputError(
                "This domain gives the sentiment towards an aspect in each row. Name the aspects "
                f"with {option('terms')}."
            )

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
        if themes := self.themes:
            digest.update(repr([(n, themes.fingerprint(n)) for n in themes.names]).encode())
        return digest.hexdigest()

    def _score(
        self, passes: Passes, effort: Effort, any_language: bool, space: EncoderSpec | None = None
    ) -> list[ScoredText]:
        cascade, texts = self.cascade, passes.texts
        declined = np.fromiter(map(is_non_answer, texts), bool, len(texts))
        rows, foreign = np.flatnonzero(~declined), np.zeros(len(texts), bool)
        encoders = [stage.encoder for stage in cascade.stages]
        foreign[rows] = mark_foreign(encoders, [texts[row] for row in rows.tolist()], any_language)

        def score(stage: Stage, chosen: Array) -> Array:
            return stage.classifier.probabilities(passes.read(stage, rows[chosen].tolist()))

        with single_threaded_blas():
            chances, positions = cascade.answer(foreign[rows], effort, score)
            answered = {
                row: (cascade.stages[position], probabilities)
                for row, position, probabilities in zip(
                    rows.tolist(), positions.tolist(), chances, strict=True
                )
                if position != UNREAD
            }
            stages = {row: stage for row, (stage, _) in answered.items()}
            clauses = passes.clauses_of(stages, space) if passes.clauses else {}
        nothing, found = np.zeros(len(cascade.label_set)), []
        for row in range(len(texts)):
            if row in answered:
                (stage, probabilities), (reading, places) = answered[row], passes.whole(row)
                found.append(
                    ScoredText(probabilities, stage, reading, None, clauses.get(row), places)
                )
            else:
                cause = NOT_ENGLISH if foreign[row] and cascade.english_only else TOO_LONG
                found.append(ScoredText(nothing, None, [], NO_ANSWER if declined[row] else cause))
        return found

    def _columns(self) -> dict[str, int]:
        return {name: self.cascade.label_set.index(name) for name in self.classes}

    def _prediction(self, text: str, scored: ScoredText, columns: dict[str, int]) -> Prediction:
        if scored.stage is None:
            return Prediction(note=scored.note)
        chances = scored.probabilities.tolist()
        probabilities = {name: chances[column] for name, column in columns.items()}
        label = max(probabilities, key=probabilities.__getitem__)
        phrases = []
        if scored.places is not None:
            evidence = scored.stage.classifier.evidence(scored.reading, label)
            phrases = deciding_phrases(text, scored.places, evidence)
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


def unread_notices(
    notes: Mapping[str, int], outcome: str, cascade: Cascade | None = None
) -> list[str]:
    """Totals of the rows that were not read, with any remedy. `outcome` is what they met."""
    if cascade and cascade.predates_multilingual:
        remedy = (
            "This domain is older than the store's multilingual stage. To read them, learn it "
            f"again with {option('replace', True)}."
        )
    else:
        remedy = "To read them, add a stage with `l2pg upgrade --encoder multilingual`."
    remedy += f" If they are English after all, give {option('any_language', True)}."
    remedies = {NOT_ENGLISH: remedy, TOO_LONG: "Shorten or split them."}
    return [
        f"Rows that give no answer: {n:,}."
        if note == NO_ANSWER
        else f"Rows {outcome}, as {note}: {n:,}. {remedies[note]}"
        for note, n in notes.items()
        if n
    ]
