"""What every kind of domain can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.data.rows import Labelled
from l2pg.encoders import EncoderSpec
from l2pg.learning.cnn.average import Lender
from l2pg.learning.fits import Fit
from l2pg.learning.settings import Settings
from l2pg.learning.task import Task
from l2pg.models.cascade import Terms
from l2pg.models.classifier import Model

MAX_WINDOWS = 40  # Of one text. A whole book in one row would fill the memory on its own.


class Encoding(NamedTuple):
    """Each text's token vectors, or None past the limit on tokens, and any `topics` of theirs."""

    features: Sequence[Array | None]
    topics: Array | None = None


class Context(NamedTuple):
    """All that a domain may use besides its own rows, on one encoder. Lenders go by name."""

    encoder: EncoderSpec
    base: Tensors
    lenders: Sequence[Lender]
    settings: Settings


@dataclass(frozen=True)
class Kind(ABC):
    """A kind has no state. What it has learned is in a domain's fits."""

    #: As a store records it.
    name: ClassVar[str]
    #: What its labels give, in words.
    gives: ClassVar[str]
    #: What marks it in a list of domains.
    notes: ClassVar[tuple[str, ...]] = ()
    terms: ClassVar[Terms]
    #: Whether its classes are the client's own, of which no other domain has a view.
    own_classes: ClassVar[bool] = False
    #: Whether it lends to other kinds too, and to what answers when no domain is named.
    general: ClassVar[bool] = False

    @abstractmethod
    def label_set(
        self, rows: Labelled, earlier: LabelSet | None, tones: str | None, settings: Settings
    ) -> tuple[LabelSet, list[str]]:
        """What the classes of these rows, and any `earlier` ones, mean, and notices that say so."""

    @abstractmethod
    def encode(
        self,
        texts: Sequence[str],
        terms: Sequence[str] | None,
        spec: EncoderSpec,
        device: str,
        label_set: LabelSet = SENTIMENT,
    ) -> Encoding:
        """What it learns from."""

    @abstractmethod
    def model(self, weights: Tensors, encoder: EncoderSpec) -> Model:
        """What predicts with a classifier's weights."""

    def borrows_from(self, other: "Kind", encoder: EncoderSpec) -> bool:
        """This goes by kinds, and never by rows: a choice by rows would outlive `forget`."""
        return other == self or other.general

    def refreshes_from(self, other: "Kind") -> bool:
        """Whether, without rows, it can take up a new lender of that kind."""
        return other == self or other.general

    @abstractmethod
    def fit(self, task: Task, context: Context) -> Fit:
        """Learn a contribution, which depends on no lender, and a classifier."""

    @abstractmethod
    def add(self, earlier: Fit, task: Task, settings: Settings) -> Fit:
        """The classifier and the contribution each go on from their previous selves."""

    def widen(self, fit: Fit, earlier: LabelSet, label_set: LabelSet) -> Fit:
        """The same fit with room for more classes, which it does not yet predict."""
        return fit

    @abstractmethod
    def rebuild(self, fit: Fit, label_set: LabelSet, context: Context) -> Tensors:
        """A classifier without rows, from the fit's contribution and the lenders alone."""

    @abstractmethod
    def refresh(self, fit: Fit, label_set: LabelSet, then: Context, now: Context) -> Tensors:
        """Backward transfer: the classifier, moved by the lenders that have come since `then`."""

    def export(self, classifier: Tensors) -> Tensors:
        """A classifier without what only later learning needs."""
        return classifier
