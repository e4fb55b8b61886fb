"""What every encoder does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from l2pg.arrays import Array


class Located(NamedTuple):
    """A text's windows, and where each of their tokens starts and ends in it.

    `places` has a row for each token, with zeros for those that we added.
    """

    windows: list[Array]
    places: Array


class Encoder(ABC):
    """Safe to call from many threads. A text's features depend on that text alone."""

    dimensions = 0  # Of its token vectors and topics, if it has any.

    @abstractmethod
    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        """Each text's windows of token ids. A text of more than `MAX_TOKENS` has none."""

    @abstractmethod
    def run(self, ids: Array) -> Array:
        """The features of windows of one length, which are the rows of `ids`."""

    @abstractmethod
    def locate(self, texts: Sequence[str]) -> list[Located]:
        """The same windows, at a little more cost."""

    def view(self, window: Array) -> Array:
        """What a model reads of one window's features."""
        return window

    def topics(self, sums: Array, counts: Array | int) -> Array:
        """From sums of `counts` token vectors to the sums of those tokens' topic vectors."""
        return sums
