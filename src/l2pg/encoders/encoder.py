"""What every encoder does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from l2pg.arrays import Array

BATCH_TOKENS = 512
PADDED_BATCH_TOKENS = 4096

Windows: TypeAlias = Sequence[Array] | Array


class Located(NamedTuple):
    """A text's windows, and where each of their tokens starts and ends in it.

    `places` has a row for each token, with zeros for those that we added.
    """

    windows: list[Array]
    places: Array


class Encoder(ABC):
    """Safe to call from many threads. A text's features depend on that text alone."""

    dimensions = 0  # Of its token vectors and topics, if it has any.
    padded = False  # Whether a batch may mix lengths. Its last bits then depend on the batch.

    @abstractmethod
    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        """Each text's windows of token ids. A text of more than `MAX_TOKENS` has none."""

    @abstractmethod
    def run(self, ids: Windows) -> Array:
        """A row of features for each window. They have one length, unless it is `padded`."""

    @abstractmethod
    def locate(self, texts: Sequence[str]) -> list[Located]:
        """The same windows, at a little more cost."""

    def view(self, window: Array) -> Array:
        """What a model reads of one window's features."""
        return window

    def topics(self, sums: Array, counts: Array | int) -> Array:
        """From sums of `counts` token vectors to the sums of those tokens' topic vectors."""
        return sums
