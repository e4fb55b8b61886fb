"""One pass of an encoder over some texts, from which come their classes, clauses and topics."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Span
from l2pg.data.language import is_foreign
from l2pg.encoders import Encoder, EncoderSpec, label_topics, load_encoder, theme_space
from l2pg.encoders.batching import Runner, TokenIds, by_text, in_groups, locate_texts, split_texts
from l2pg.encoders.encoder import Located
from l2pg.models.cascade import Stage
from l2pg.models.classifier import Model, Parts, Reading, topic_reading, total_of
from l2pg.models.clauses import Clauses, clauses
from l2pg.models.focus import FocusedReader, encode_focused, focused_places
from l2pg.models.linear import TOPIC, votes_of
from l2pg.models.topics import unit
from l2pg.parallel import map_threads


class _Passed(NamedTuple):
    """One text's readings, window by window: a model's own, and those of its topics.

    `places` is where their tokens stand in the text, if an explanation is wanted.
    """

    own: list[Reading]
    topical: list[Reading]
    places: Array | None = None


@dataclass(eq=False)
class Passes:
    """Some thousands of texts, and what the last stage to read each of them found in it.

    With `clauses`, the readings have a part for each clause. With `terms`, they are of the
    sentiment towards each text's term.
    """

    texts: Sequence[str]
    device: str
    threads: int | None
    runner: Runner
    explain: bool = False
    clauses: bool = False
    terms: Sequence[str] | None = None
    _read: dict[int, _Passed] = field(default_factory=dict)
    _topics: dict[tuple[Encoder, int], list[Reading]] = field(default_factory=dict)
    _spans: dict[int, list[Span]] = field(default_factory=dict)

    def read(self, stage: Stage, rows: Sequence[int]) -> list[list[Reading]]:
        """The stage's readings of these texts. One that is past the limit on tokens has none."""
        found = self._focused(stage, rows, self.terms) if self.terms else self._plain(stage, rows)
        self._read.update((row, each) for row, each in zip(rows, found, strict=True) if each.own)
        return [each.own + each.topical for each in found]

    def whole(self, row: int) -> tuple[list[Reading], Array | None]:
        """A text's readings without their parts, and its tokens' places."""
        own, topical, places = self._read[row]
        readings = [each._replace(parts={}) if each.parts else each for each in own + topical]
        return readings, places

    def clauses_of(
        self, stages: Mapping[int, Stage], space: EncoderSpec | None
    ) -> dict[int, Clauses]:
        """For each row, through the stage that answered it. Only topics may need another pass."""
        groups = defaultdict(list)
        for row, stage in stages.items():
            foreign = not (space or stage.encoder.english_only) and is_foreign(self.texts[row])
            groups[stage, space or theme_space(stage.encoder, foreign)].append(row)
        found = {}
        for (stage, chosen), rows in groups.items():
            readings = [each for row in rows for each in self._clause_readings(row)]
            chances, topics = stage.classifier.probabilities(readings), self._vectors(chosen, rows)
            bounds = pairwise(accumulate((len(self._spans[row]) for row in rows), initial=0))
            for row, (start, end) in zip(rows, bounds, strict=True):
                # Copies, so that a text that is kept does not keep its neighbours' memory.
                arrays = chances[start:end].copy(), topics[start:end].copy()
                found[row] = Clauses(self._spans[row], *arrays, chosen)
        return found

    def _clause_readings(self, row: int) -> list[list[Reading]]:
        own, topical = (_by_clause(each, len(self._spans[row])) for each in self._read[row][:2])
        return [first + second for first, second in zip(own, topical, strict=True)]

    def _vectors(self, space: EncoderSpec, rows: Sequence[int]) -> Array:
        """The topics of these texts' clauses. Past the limit on tokens, they are zero."""
        encoder = load_encoder(space, self.device)
        if missing := [row for row in rows if (encoder, row) not in self._topics]:
            self._run(encoder, missing, None, topics=True)
        nothing = np.zeros(encoder.dimensions, np.float32)
        totals = [
            total_of(clause) if clause else nothing
            for row in rows
            for clause in _by_clause(self._topics[encoder, row], len(self._spans[row]))
        ]
        return unit(np.array(totals, np.float32).reshape(-1, len(nothing)))

    def _plain(self, stage: Stage, rows: Sequence[int]) -> list[_Passed]:
        model, encoder = stage.classifier.model, load_encoder(stage.encoder, self.device)
        if stage.distilled:
            return self._run(TokenIds(encoder), rows, model)
        if not model.topical:
            # The clauses' topics cost little here, and a whole pass later.
            topics = self.clauses and (
                stage.encoder.bundled or stage.encoder == theme_space(stage.encoder, True)
            )
            return [each._replace(topical=[]) for each in self._run(encoder, rows, model, topics)]
        rated = bool(stage.classifier.label_set.ratings)
        other = load_encoder(label_topics(stage.encoder, rated), self.device)
        if other is encoder:
            passes = [self._run(encoder, rows, model, topics=True, head=model)] * 2
        else:
            passes = [self._run(encoder, rows, model), self._run(other, rows, None, True, model)]
        return [
            _Passed(first.own, second.topical, _joined(first.places, second.places))
            if first.own and second.topical
            else _Passed([], [])
            for first, second in zip(*passes, strict=True)
        ]

    def _focused(self, stage: Stage, rows: Sequence[int], terms: Sequence[str]) -> list[_Passed]:
        texts, terms = [self.texts[row] for row in rows], [terms[row] for row in rows]
        spec, read = stage.encoder, FocusedReader(stage.classifier.model, self.explain)
        focused = encode_focused(spec, self.device, texts, terms, self.threads, self.runner)
        return [
            _Passed(
                own, [], focused_places(spec, self.device, text, term) if self.explain else None
            )
            for own, text, term in zip(
                map_threads(read, focused, self.threads), texts, terms, strict=True
            )
        ]

    def _run(
        self,
        encoder: Encoder,
        rows: Sequence[int],
        model: Model | None,
        topics: bool = False,
        head: Model | None = None,
    ) -> list[_Passed]:
        """`head` is the linear head, if any, whose explanation needs the topics' votes."""
        split, places, parts = self._split(encoder, rows)
        voter = head if self.explain else None

        def read(batch: Sequence[Array], positions: Sequence[int]) -> list[tuple[Reading, ...]]:
            cuts, found = [parts[position] for position in positions], []
            if model:
                found.append(model.read(list(map(encoder.view, batch)), cuts, self.explain))
            if topics:
                found.append(list(map(partial(_read_topics, encoder, voter), batch, cuts)))
            return list(zip(*found, strict=True))

        found = by_text(split, self.runner(encoder, list(chain.from_iterable(split)), read))
        own = [[window[0] for window in text] if model else [] for text in found]
        topical = [[window[-1] for window in text] if topics else [] for text in found]
        if topics:
            self._topics.update(zip(((encoder, row) for row in rows), topical, strict=True))
        return list(map(_Passed, own, topical, places))

    def _split(
        self, encoder: Encoder, rows: Sequence[int]
    ) -> tuple[list[list[Array]], Sequence[Array | None], list[Parts]]:
        """Each text's windows and, if they are wanted, its places. Then each window's parts."""
        texts, nowhere = [self.texts[row] for row in rows], [None] * len(rows)
        if not (self.clauses or self.explain):
            split = split_texts(encoder, texts, self.threads)
            return split, nowhere, [{}] * sum(map(len, split))

        def locate(group: Sequence[int]) -> list[tuple[Located, list[Parts]]]:
            """Here one thread can cut clauses while another's tokenizer runs."""
            located = locate_texts(encoder, [self.texts[row] for row in group], 1)
            for row, each in zip(group, located, strict=True):
                if self.clauses and each.windows and row not in self._spans:
                    self._spans[row] = clauses(self.texts[row])
            spans = (self._spans.get(row, ()) for row in group)
            return [(each, _parts(*each, at)) for each, at in zip(located, spans, strict=True)]

        found = list(in_groups(locate, rows, self.threads))
        return (
            [each.windows for each, _ in found],
            [each.places for each, _ in found] if self.explain else nowhere,
            [window for _, parts in found for window in parts],
        )


def _read_topics(encoder: Encoder, voter: Model | None, window: Array, parts: Parts) -> Reading:
    """With a `voter`, it also keeps each token's votes for that head's classes."""
    whole = topic_reading(encoder.topics(window.sum(axis=0), len(window)), len(window))
    if voter:
        whole = whole._replace(votes=votes_of(encoder.topics(window, 1), voter.weights[TOPIC]))
    if not parts:
        return whole
    members = np.zeros((len(parts), len(window)), np.float32)
    for row, part in enumerate(parts.values()):
        members[row, part] = 1
    lengths = [part.stop - part.start for part in parts.values()]
    totals = encoder.topics(members @ window, np.array(lengths))
    return whole._replace(parts=dict(zip(parts, map(topic_reading, totals, lengths), strict=True)))


def _by_clause(text: list[Reading], count: int) -> list[list[Reading]]:
    """Each clause's readings. A lone clause, or one of which nothing was read, has the text's."""
    found = defaultdict(list)
    for window in text:
        for clause, reading in window.parts.items():
            found[clause].append(reading)
    return [found.get(clause, text) for clause in range(count)]


def _parts(windows: Sequence[Array], places: Array, spans: Sequence[Span]) -> list[Parts]:
    """For each window, the tokens that end inside each clause."""
    if len(spans) < 2:
        return [{}] * len(windows)
    bounds, found, start = np.array(spans), list[Parts](), 0
    starts, stops = bounds.T.copy()
    for window in windows:
        ends, start = places[start : start + len(window), 1], start + len(window)
        last = len(ends) - int((ends[::-1] > 0).argmax()) if len(ends) else 0  # Before end marks.
        own = ends[:last]
        # Only the clauses near this window, since a long text has many of both.
        first = int(stops.searchsorted(own[(own > 0).argmax()])) if last else 0
        near = bounds[first : starts.searchsorted(own[-1]) if last else 0]
        ranges = own.searchsorted(near, side="right").tolist()
        found.append({i: slice(a, b) for i, (a, b) in enumerate(ranges, first) if a < b})
    return found


def _joined(first: Array | None, second: Array | None) -> Array | None:
    return None if first is None or second is None else np.concatenate([first, second])
