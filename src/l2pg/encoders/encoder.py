"""What every encoder does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from l2pg.arrays import Array, Span


class Encoder(ABC):
    """Safe to call from many threads. A text's features depend on that text alone."""

    @abstractmethod
    def windows(self, texts: Sequence[str]) -> list[list[Array]]:
        """Each text's windows of token ids. A text of more than `MAX_TOKENS` has none."""

    @abstractmethod
    def run(self, ids: Array) -> Array:
        """The features of windows of one length, which are the rows of `ids`."""

    @abstractmethod
    def spans(self, text: str) -> list[Span | None]:
        """Where each id of the text's windows stands in it; None for tokens that we added."""

    def view(self, window: Array) -> Array:
        """What a model reads of one window's features."""
        return window

    def topics(self, sums: Array, counts: Array | int) -> Array:
        """From sums of `counts` token vectors to the sums of those tokens' topic vectors."""
        return sums
