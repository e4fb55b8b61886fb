"""A domain's labelled rows, as each of a store's encoders reads them. They stay in memory."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.encoders import EncoderSpec
from l2pg.encoders.batching import chunks_of
from l2pg.learning.kinds import Kind, Sentiment
from l2pg.learning.task import Task, fixed_order
from l2pg.models.cascade import Answers, Cascade, Effort, Stage
from l2pg.models.metrics import Scores
from l2pg.models.predictor import NOT_ENGLISH, TOO_LONG
from l2pg.progress import track

MAX_VECTOR_BYTES = 2 * 1024**3  # About 8 million tokens of the default encoder.


@dataclass(frozen=True, eq=False)
class Lesson:
    """`features` has each encoder's features of each row, or None where it cannot read the row.

    The other fields are those of a `Task`, and `foreign` marks the rows that are not English.
    `topics` go by the encoder too. Where a picker chose the rows, `random` marks those that it
    drew at random.
    """

    name: str
    texts: list[str] = field(repr=False)
    labels: Array
    foreign: Array
    features: Mapping[str, Sequence[Array | None]] = field(repr=False)
    private: bool = False
    development: Array | None = None
    anchors: "Lesson | None" = None
    label_set: LabelSet = SENTIMENT
    public: bool = False
    kind: Kind = field(default_factory=Sentiment)
    topics: Mapping[str, Sequence[Array | None]] = field(default_factory=dict, repr=False)
    random: Array | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.label_set[label] for label in np.unique(self.labels))

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """For each encoder, the rows that it can read."""
        return {
            encoder: Task(
                self.name,
                [text for text in features if text is not None],
                self.labels[read],
                self.private,
                self.development,
                self.anchors.tasks[encoder] if self.anchors else None,
                self.label_set,
                self.public,
                np.array(list(compress(self.topics[encoder], read))) if self.topics else None,
            )
            for encoder, features in self.features.items()
            for read in [np.array([text is not None for text in features], bool)]
        }

    def take(self, rows: Array) -> "Lesson":
        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            labels=self.labels[rows],
            foreign=self.foreign[rows],
            features={name: [each[row] for row in rows] for name, each in self.features.items()},
            development=None,
            topics={name: [each[row] for row in rows] for name, each in self.topics.items()},
            random=None if self.random is None else self.random[rows],
        )

    def join(self, other: "Lesson") -> "Lesson":
        """These rows, and then the other's. Both have the same encoders and classes."""
        return replace(
            self,
            texts=self.texts + other.texts,
            labels=np.append(self.labels, other.labels),
            foreign=np.append(self.foreign, other.foreign),
            features={name: [*each, *other.features[name]] for name, each in self.features.items()},
            topics={name: [*each, *other.topics[name]] for name, each in self.topics.items()},
            development=None,
            random=None,
        )

    def score(self, stage: Stage, rows: Array) -> Array:
        """One stage's probabilities, with zeros for the rows that its encoder cannot read."""
        name, classifier = stage.encoder.name, stage.classifier
        topics = [self.topics[name][row] for row in rows] if self.topics else None
        return classifier.probabilities(
            classifier.read([self.features[name][row] for row in rows], topics)
        )

    def answers(self, cascade: Cascade, effort: Effort = "normal") -> Answers:
        return cascade.answer(self.foreign, effort, self.score)

    def scores(self, cascade: Cascade, effort: Effort = "normal") -> Scores:
        return Scores.of(self.label_set, self.answers(cascade, effort).probabilities, self.labels)


@dataclass(frozen=True)
class Encoded:
    """`rows` gives the place of each of the lesson's rows in the input. `unread` counts notes."""

    lesson: Lesson
    rows: Array
    unread: Counter[str]


def encode_lesson(
    name: str,
    texts: Sequence[str],
    classes: Sequence[str],
    encoders: Sequence[EncoderSpec],
    *,
    foreign: Array | None = None,
    label_set: LabelSet = SENTIMENT,
    kind: Kind = Sentiment(),
    terms: Sequence[str] | None = None,
    device: str = "cpu",
    max_bytes: int = MAX_VECTOR_BYTES,
) -> Encoded:
    """Encode all the rows that can be read, or as many as fit, in their fixed order.

    Vectors stay in memory, since on disk they would be a copy of the reviews.
    """
    labels = np.array([label_set.index(label) for label in classes])
    foreign = np.zeros(len(texts), bool) if foreign is None else foreign
    readable = np.flatnonzero(~(foreign & all(encoder.english_only for encoder in encoders)))
    if terms:  # A text's rows stay together, to be encoded once, and their terms settle ties.
        readable = np.array(sorted(readable.tolist(), key=terms.__getitem__), int)
    order = readable[fixed_order([texts[row] for row in readable.tolist()], labels[readable])]
    unread = Counter({NOT_ENGLISH: len(texts) - len(readable)})
    features: dict[str, dict[int, Array]] = {encoder.name: {} for encoder in encoders}
    subjects: dict[str, dict[int, Array]] = {encoder.name: {} for encoder in encoders}
    chunks = [order[span].tolist() for span in chunks_of([texts[row] for row in order])]
    used: list[int] = []
    size = 0
    for chunk in track(chunks, "Encoding", len(chunks)):
        for spec in encoders:
            rows = [row for row in chunk if not (foreign[row] and spec.english_only)]
            about = terms and [terms[row] for row in rows]
            encoded, topics = kind.encode(
                [texts[row] for row in rows], about, spec, device, label_set
            )
            if topics is not None:
                subjects[spec.name] |= zip(rows, topics, strict=True)
            found = {row: each for row, each in zip(rows, encoded, strict=True) if each is not None}
            features[spec.name] |= found
            size += sum(vectors.nbytes for vectors in found.values())
        read = [row for row in chunk if any(row in each for each in features.values())]
        unread[TOO_LONG] += len(chunk) - len(read)
        used += read
        if size > max_bytes:
            break
    lesson = Lesson(
        name,
        [texts[row] for row in used],
        labels[used],
        foreign[used],
        {encoder: list(map(found.get, used)) for encoder, found in features.items()},
        label_set=label_set,
        kind=kind,
        topics={
            name: list(map(each.get, used)) for name, each in subjects.items() if kind.own_classes
        },
    )
    return Encoded(lesson, np.array(used, int), +unread)
