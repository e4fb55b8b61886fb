"""One pass over the texts: the class of each, and what it says of each theme."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Span
from l2pg.data.labels import NEGATIVE, POSITIVE
from l2pg.encoders import BUNDLED
from l2pg.models.aspects import Aspect
from l2pg.models.cascade import Effort
from l2pg.models.clause_table import ClauseTable
from l2pg.models.clauses import Clauses
from l2pg.models.matching import named_themes
from l2pg.models.mentions import opinions_of
from l2pg.models.predictor import Predictor, ScoredText
from l2pg.models.themes import Themes
from l2pg.parallel import single_threaded_blas
from l2pg.progress import track
from l2pg.reports.questions import Asks, tells_of_the_past, tone_as_answer
from l2pg.reports.tones import Tones
from l2pg.themes import find, sample

_NAME_USES = 3  # A name that is not stored needs fewer reviews than one that is.
_BRIEF, _FRAGMENT = 2, 4  # Clauses of an answer, and words of a clause.
_CHUNK = 2000  # Texts whose clauses are matched together.


@dataclass(frozen=True)
class Verdicts:
    """What an analyst has decided about one file. Texts and clauses are as the report reads them.

    `judged` says, for a text and a theme's name, whether the text speaks of that theme, whatever
    its rule finds. A clause of the text stands for yes. `pinned` holds pairs of a theme's name and
    a clause to quote first. A `barred` clause is quoted nowhere.
    """

    judged: Mapping[tuple[str, str], bool | str] = field(default_factory=dict)
    pinned: Collection[tuple[str, str]] = ()
    barred: Collection[str] = ()


class Answer(NamedTuple):
    """A text's class and tone, and the stage that gave them, or a note on why it has none."""

    label: str | None = None
    confidence: float = 0.0
    tone: str | None = None
    stage: str | None = None
    note: str | None = None


class Said(NamedTuple):
    """What a text says of a theme, in one clause.

    `chance` is that of the clause's tone. `strength` is its logit for the theme.
    """

    text: str
    span: Span
    label: str
    confidence: float
    tone: str | None
    chance: float
    strength: float


class _Match(NamedTuple):
    """Which of a text's clauses speaks best of a theme, and the class that all such vote for."""

    row: int
    strength: float
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    """`answers` go by text, and `said` by the name of one of the `themes`."""

    answers: dict[str, Answer]
    themes: Themes
    said: dict[str, list[Said]]


@dataclass(frozen=True, eq=False)
class Scorer:
    """How texts are scored, and which themes are looked for.

    Those are the `aspects`, or else the `kept` ones, or else `count` that are found. With
    `propose`, more are found in what the kept ones miss. `known` texts are not scored again.
    """

    predictor: Predictor
    effort: Effort = "normal"
    any_language: bool = False
    aspects: Sequence[Aspect] = ()
    kept: Themes | None = None
    count: int | None = None
    propose: bool = False
    verdicts: Verdicts = field(default_factory=Verdicts)
    known: Mapping[str, ScoredText] = field(default_factory=dict)

    @cached_property
    def tones(self) -> Tones:
        return Tones.of(self.predictor.cascade.label_set, self.predictor.classes)

    def score(self, texts: Sequence[str], asks: Asks = None) -> Scored:
        """Each distinct text is encoded once. Only a sample's vectors are ever held together."""
        distinct = list(dict.fromkeys(filter(None, texts)))
        themes = named_themes(self.aspects, BUNDLED) if self.aspects else self.kept
        first = sample(distinct) if themes is None or (self.propose and not self.aspects) else []
        ordered = list(dict.fromkeys([*first, *distinct]))
        results = zip(ordered, track(self._results(ordered), "Reading", len(ordered)), strict=True)
        head = list(islice(results, len(first)))
        if first or themes is None:
            table = ClauseTable.of(first, [scored.clauses for _, scored in head])
            themes = find(table, self.count, themes, _NAME_USES)
        found, rest = Scored({}, themes, defaultdict(list)), chain(head, results)
        while chunk := dict(islice(rest, _CHUNK)):
            for text, scored in chunk.items():
                found.answers[text] = self._answer(text, scored, asks)
            clauses = {text: scored.clauses for text, scored in chunk.items() if scored.clauses}
            for (text, name), match in self._matches(themes, clauses).items():
                said = self._said(text, found.answers[text], clauses[text], match, asks)
                found.said[name].append(said)
        return found

    def is_complaint(self, name: str) -> bool:
        """Whether these words, such as a theme's name, say on their own that something is wrong."""
        [scored] = self.predictor.score([name], self.effort, self.any_language, clauses=True)
        if scored.stage is None:
            return False
        *_, tone, chance = self._judge(name, scored.probabilities, None)
        return tone == NEGATIVE and chance > 0.5

    def _results(self, texts: Sequence[str]) -> Iterator[ScoredText]:
        space = self.kept.space if self.kept and not self.kept.space.english_only else None
        new = [text for text in texts if text not in self.known]
        fresh = self.predictor.score(new, self.effort, self.any_language, clauses=True, space=space)
        for text in texts:
            yield (self.known.get(text) or next(fresh))._replace(reading=[])

    def _matches(
        self, themes: Themes, clauses: Mapping[str, Clauses]
    ) -> dict[tuple[str, str], _Match]:
        """By text and theme."""
        texts, names, label_set = list(clauses), themes.names, self.predictor.cascade.label_set
        with single_threaded_blas():
            opinions = opinions_of(themes, texts, list(clauses.values()), label_set)
        matches = {}
        for each in opinions:
            row = clauses[text := texts[each.position]].spans.index((each.start, each.end))
            matches[text, names[each.subject]] = _Match(row, each.strength, each.label)
        pins = {(text, name): pin for name, pin in self.verdicts.pinned for text in texts
                if (text, name) in matches and pin in text}  # fmt: skip
        for (text, name), verdict in {**pins, **self.verdicts.judged}.items():
            if not verdict:
                matches.pop((text, name), None)
            elif text in clauses and clauses[text].spans and name in names:
                row = _row_of(pins.get((text, name), verdict), text, clauses[text], themes, name)
                matches[text, name] = _Match(row, np.inf)
        return matches

    def _answer(self, text: str, scored: ScoredText, asks: Asks) -> Answer:
        if scored.stage is None:
            return Answer(note=scored.note)
        # A "would" or a "nothing" somewhere in a story does not decide its tone.
        words = "" if asks and _is_story(text, scored.clauses) else text
        label, confidence, tone, _ = self._judge(words, scored.probabilities, asks)
        return Answer(label, confidence, tone, scored.stage.name)

    def _said(self, text: str, whole: Answer, clauses: Clauses, match: _Match, asks: Asks) -> Said:
        """In a story, or beside what is plainly felt, a neutral sentence only sets the scene."""
        start, end = span = clauses.spans[match.row]
        felt = len(clauses.spans) > _BRIEF and whole.label in self.tones.bad + self.tones.good
        story = asks is not None and (
            whole.tone != (NEGATIVE if asks == "faults" else POSITIVE)
            or _is_story(text, clauses)
            or (felt and len(text[start:end].split()) > _FRAGMENT)
        )
        chances = clauses.probabilities[match.row]
        judged = self._judge(text[start:end], chances, asks, match.label, story)
        return Said(text, span, *judged, match.strength)

    def _judge(
        self,
        said: str,
        probabilities: Array,
        asks: Asks,
        label: str | None = None,
        in_story: bool = False,
    ) -> tuple[str, float, str | None, float]:
        """The class and its chance, and the tone and its chance."""
        label_set = self.predictor.cascade.label_set
        chances = dict(zip(label_set.names, probabilities.tolist(), strict=True))
        label = label or max(chances, key=chances.__getitem__)
        unhappy = sum(map(chances.__getitem__, label_set.unhappy))
        happy = sum(map(chances.__getitem__, label_set.happy))
        tone = label_set.tone(label) if self.tones else None
        own = tone, {NEGATIVE: unhappy, POSITIVE: happy, None: 1.0}[tone]
        return label, chances[label], *(tone_as_answer(asks, said, unhappy, happy, in_story) or own)


def _is_story(text: str, clauses: Clauses | None) -> bool:
    return clauses is not None and len(clauses.spans) > _BRIEF and tells_of_the_past(text)


def _row_of(clause: bool | str, text: str, clauses: Clauses, themes: Themes, name: str) -> int:
    """The clause that an analyst chose, or else the one that is nearest to the theme."""
    if isinstance(clause, str) and (place := text.find(clause)) >= 0:
        return max(sum(start <= place for start, _ in clauses.spans) - 1, 0)
    table = ClauseTable.of([text], [clauses], themes.space)
    return int(themes.strengths(table)[:, themes.names.index(name)].argmax())
