"""What texts say of some subjects: find their clauses, and judge them with a domain's cascade."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from l2pg.arrays import Array, Span
from l2pg.data.labels import NEUTRAL, LabelSet
from l2pg.encoders import MAX_TOKENS, EncoderSpec, load_encoder, topic_encoder
from l2pg.encoders.batching import Runner, chunks_of
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.clauses import clauses
from l2pg.models.predictor import Predictor, mark_foreign

_NEUTRAL_VOTE = 0.5  # A clause on its own seems more neutral than it is.
_SURELY_READ = MAX_TOKENS // 20  # Characters. Spelled out, an emoji takes many tokens.


#: From clauses, and the topic encoder for their language, to a row of strengths for each, with a
#: column for each subject. A clause speaks of the subjects whose strength is above zero.
Match: TypeAlias = Callable[[Sequence[str], EncoderSpec], Array]


class Opinion(NamedTuple):
    """What the text at `position` says of a subject, and the clause that says it most plainly."""

    position: int
    subject: int
    start: int
    end: int
    label: str
    confidence: float
    strength: float


@dataclass(frozen=True, eq=False)
class Judge:
    """The stages that read one kind of language. A clause is too short to tell its own."""

    predictor: Predictor
    effort: Effort

    @property
    def topics(self) -> EncoderSpec:
        """The encoder that tells what these texts are about."""
        encoders = [stage.encoder for stage in self.predictor.cascade.stages]
        return topic_encoder(max(encoders, key=lambda encoder: encoder.english_only))

    def probabilities(
        self, pieces: Sequence[str], threads: int | None = None, runner: Runner | None = None
    ) -> list[Array]:
        """Each clause's, over the label set."""
        results = self.predictor.score(
            pieces, effort=self.effort, any_language=True, threads=threads, runner=runner
        )
        return [scored.probabilities for scored in results]


class _Vote(NamedTuple):
    clause: str
    span: Span
    strength: float


def find_opinions(
    predictor: Predictor,
    texts: Sequence[str],
    match: Match,
    effort: Effort,
    any_language: bool,
    threads: int | None = None,
    runner: Runner | None = None,
) -> Iterator[Opinion]:
    """One opinion for each clean text and subject that it speaks of, some thousands at a time."""
    check_effort(effort)
    label_set = predictor.cascade.label_set
    for chunk in chunks_of(texts):
        judges = judges_of(predictor, texts[chunk], effort, any_language)
        for judge in filter(None, dict.fromkeys(judges)):
            read = {row: texts[row] for row, by in enumerate(judges, chunk.start) if by is judge}
            votes = _votes(read, match, judge.topics)
            pieces = list(dict.fromkeys(vote.clause for each in votes.values() for vote in each))
            chances = dict(zip(pieces, judge.probabilities(pieces, threads, runner), strict=True))
            for (position, subject), each in votes.items():
                yield _opinion(position, subject, each, chances, label_set)


def _votes(
    texts: Mapping[int, str], match: Match, topics: EncoderSpec
) -> dict[tuple[int, int], list[_Vote]]:
    """By position and subject, the clauses that speak of it."""
    places = [(position, span) for position, text in texts.items() for span in clauses(text)]
    pieces = [texts[position][start:end] for position, (start, end) in places]
    votes = defaultdict(list)
    for chunk in chunks_of(pieces):
        strengths = match(pieces[chunk], topics)
        for row, subject in np.argwhere(strengths > 0).tolist():
            (position, span), clause = places[chunk.start + row], pieces[chunk.start + row]
            votes[position, subject].append(_Vote(clause, span, float(strengths[row, subject])))
    return votes


def _opinion(
    position: int,
    subject: int,
    votes: Sequence[_Vote],
    chances: Mapping[str, Array],
    label_set: LabelSet,
) -> Opinion:
    """The plainest clause counts most. The one that did most for the winning class is given."""
    weights = np.array([vote.strength * chances[vote.clause] for vote in votes])
    if NEUTRAL in label_set:
        weights[:, label_set.index(NEUTRAL)] *= _NEUTRAL_VOTE
    totals = weights.sum(axis=0)
    winner = int(totals.argmax())
    _, (start, end), strength = votes[int(weights[:, winner].argmax())]
    confidence = float(totals[winner] / totals.sum())
    return Opinion(position, subject, start, end, label_set[winner], confidence, strength)


def judges_of(
    predictor: Predictor, texts: Sequence[str], effort: Effort, any_language: bool
) -> list[Judge | None]:
    """Who judges each text's clauses: nobody, if it is blank or `predict` would not read it."""
    cascade = predictor.cascade
    judges: dict[bool, Judge] = {}
    for kind in (False, True):
        if stages := tuple(cascade.stages[i] for i in cascade.route(kind, effort)):
            judges[kind] = Judge(
                replace(predictor, cascade=replace(cascade, stages=stages)), effort
            )
    foreign = mark_foreign([stage.encoder for stage in cascade.stages], texts, any_language)
    return [
        judge if text and (judge := judges.get(kind)) and _fits(text, judge.predictor) else None
        for text, kind in zip(texts, foreign.tolist(), strict=True)
    ]


def _fits(text: str, predictor: Predictor) -> bool:
    if len(text) <= _SURELY_READ:
        return True
    encoder = load_encoder(predictor.cascade.stages[0].encoder, predictor.device)
    return bool(encoder.windows([text])[0])
