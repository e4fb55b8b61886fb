"""The reviews that the themes view works on: a whole file, or a sample of a large one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, LabelSet
from l2pg.errors import InputError
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.records import key_of
from l2pg.labelling.source import Source
from l2pg.labelling.themes.work import LEARNED, Answer, Work, digest
from l2pg.models.clause_table import ClauseTable
from l2pg.models.cues import cue_scores
from l2pg.models.predictor import Predictor, ScoredText, unread_notices
from l2pg.models.themes import CENTRE, Themes
from l2pg.progress import track
from l2pg.themes import sample

TONES = (NEGATIVE, NEUTRAL, POSITIVE)
_MOST_KEPT = 500  # Arrays. Each name that is typed brings one.
_STEP = 60_000  # Characters between two moves of the progress bar.


@dataclass(frozen=True, eq=False)
class Reviews:
    """For each of the table's texts: the rows of the file that it `stands_for`, and its class.

    A text that has an answer but is not in the sample stands for none. `rows` has each text's
    first row in the file. `scored` is what the predictor of the fingerprint `judge` made of them.
    """

    table: ClauseTable = field(repr=False)
    label_set: LabelSet
    stands_for: Array
    labels: Array
    rows: Mapping[str, int] = field(repr=False)
    estimated: bool = False
    judge: str = ""
    scored: Mapping[str, ScoredText] = field(default_factory=dict, repr=False)

    @cached_property
    def _kept(self) -> dict[object, Array]:
        return {}

    @cached_property
    def _rows(self) -> dict[tuple[int, int], int]:
        places = zip(self.table.owners.tolist(), self.table.spans[:, 0].tolist(), strict=True)
        return {place: row for row, place in enumerate(places)}

    @cached_property
    def _clauses(self) -> list[str]:
        return self.table.clauses()

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.table.texts))

    @cached_property
    def digest(self) -> str:
        return digest([key for key, rows in zip(self.keys, self.stands_for, strict=True) if rows])

    @cached_property
    def positions(self) -> dict[str, int]:
        """By key. Of texts that differ only in case or spacing, the first speaks for all."""
        return {key: n for n, key in reversed(list(enumerate(self.keys)))}

    @cached_property
    def firsts(self) -> Array:
        """The position of the text that speaks for each."""
        return np.array([self.positions[key] for key in self.keys], int)

    @cached_property
    def starts(self) -> Array:
        """Each text's first row in the table, and then the table's end."""
        return np.searchsorted(self.table.owners, np.arange(len(self.table.texts) + 1))

    @cached_property
    def unhappy(self) -> Array:
        return np.isin(self.labels, [self.label_set.index(n) for n in self.label_set.unhappy])

    @cached_property
    def complaining(self) -> Array:
        """For each clause, the chance that it is a complaint."""
        columns = [self.label_set.index(name) for name in self.label_set.unhappy]
        chances: Array = self.table.probabilities[:, columns].sum(axis=1)
        return chances

    def strengths(self, theme: Themes) -> Array:
        """Those of one theme, for each clause. What its next version can use again is kept."""
        centre, cues = theme.weights[CENTRE].tobytes(), tuple(rule.cues for rule in theme.rules)
        if centre not in self._kept:
            self._kept[centre] = theme.grid_points(self.table)
        if (said := self._kept.get(cues)) is None:
            said = cue_scores(cues, self._clauses)
            if len(self._kept) < _MOST_KEPT:
                self._kept[cues] = said
        strengths: Array = theme.weigh(self._kept[centre], said, self.table.silent).max(axis=1)
        return strengths

    def tone(self, label: str) -> str:
        return self.label_set.tone(label) or NEUTRAL

    def label_of(self, row: int) -> str:
        return self.label_set.names[int(self.table.probabilities[row].argmax())]

    def count(self, positions: Array | list[int] | slice) -> int:
        return round(float(self.stands_for[positions].sum()))

    def best(self, position: int, strengths: Array) -> int:
        """The text's clause with the most of these `strengths`."""
        start, end = self.starts[position : position + 2]
        return int(start + strengths[start:end].argmax())

    def rows_of(self, position: int | None) -> range:
        """The clauses of a text, or of none."""
        return range(0) if position is None else range(*self.starts[position : position + 2])

    def row_at(self, position: int, start: int) -> int:
        """The clause that starts at this character."""
        return self._rows[position, start]

    def position_of(self, answer: Answer) -> int | None:
        position = self.positions.get(key_of(answer.text))
        read = position is not None and self.starts[position] < self.starts[position + 1]
        return position if read else None

    def row_of(self, answer: Answer) -> int | None:
        """The answer's clause, if its text is still cut there."""
        rows, wanted = self.rows_of(self.position_of(answer)), key_of(answer.clause)
        return next((row for row in rows if key_of(self.table.clause(row)) == wanted), None)

    def answer(self, row: int, theme: str, word: str, picked: str = "") -> Answer:
        text = self.table.texts[self.table.owners[row]]
        number = str(self.rows.get(text, ""))
        return Answer(number, text, theme, word, self.table.clause(row), picked)


def read_reviews(source: Source, domain: StoredDomain, work: Work | None) -> Reviews:
    """One pass over a sample of the file, and over the texts that the work has yet to learn."""
    drawn, predictor = sample(list(source.rows)), domain.judge()
    keys = set(map(key_of, drawn))
    answers = work.answers.values() if work else ()
    texts = [*drawn, *{each.text: None for each in answers if _needed(each, keys)}]
    space = work.themes.fixed_space if work else None
    scored = _score(predictor, texts, domain.any_language)
    table = ClauseTable.of(texts, [each.clauses for each in scored.values()], space)
    if not len(table):
        notes = Counter(each.note for each in scored.values() if each.note)
        remedies = unread_notices(notes, "left out", predictor.cascade)
        raise InputError(" ".join(["No row has a text that can be read.", *remedies]))
    copies = np.array([source.copies[text] * (n < len(drawn)) for n, text in enumerate(texts)])
    scale = source.copies.total() / int(copies.sum())
    labels = np.array([e.probabilities.argmax() if e.stage else -1 for e in scored.values()])
    stands_for, label_set = scale * copies * (labels >= 0), predictor.cascade.label_set
    return Reviews(
        table, label_set, stands_for, labels, source.rows, scale > 1, judge_of(predictor), scored
    )


def _score(predictor: Predictor, texts: list[str], any_language: bool) -> dict[str, ScoredText]:
    """In even steps for the progress bar. Texts of like length go together, to fill the batches."""
    ordered, scored = sorted(texts, key=len), dict[str, ScoredText]()
    steps = groupby(
        zip(accumulate(map(len, ordered)), ordered, strict=True), lambda each: each[0] // _STEP
    )
    parts = [[text for _, text in step] for _, step in steps]
    for part in track(parts, "Reading", len(parts)):
        found = predictor.score(part, any_language=any_language, clauses=True)
        scored |= {text: each._replace(reading=[]) for text, each in zip(part, found, strict=True)}
    return {text: scored[text] for text in texts}


def judge_of(predictor: Predictor) -> str:
    return replace(predictor, themes=None).fingerprint()


def _needed(answer: Answer, keys: set[str]) -> bool:
    return answer.judges and answer.note != LEARNED and key_of(answer.text) not in keys
