"""The reviews of the input that a sitting can show."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from l2pg.data.cells import listed
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.models.picking import Draw, draw, readable
from l2pg.models.predictor import NOT_ENGLISH, unread_notices
from l2pg.progress import track
from l2pg.tables import Batch, ReadOptions, open_texts
from l2pg.tables.limits import SAMPLE_ROWS
from l2pg.tables.unlabelled import given_labels, labelled_texts

_OPENING = 10  # Reviews to begin with while the rest of the file is read.


class Deck:
    """Opening reads only the first rows. `read` does the rest, and may run on another thread.

    Until then nothing counts as random, since the head of a file is no sample of it.
    """

    def __init__(
        self, path: Path, options: ReadOptions, encoders: Sequence[EncoderSpec], any_language: bool
    ) -> None:
        self.path, self.options, self.whole = path, options, False
        self._encoders, self._any_language = encoders, any_language
        with ExitStack() as stack:
            self._table = stack.enter_context(open_texts(path, options))
            self._column = given_labels(self._table)
            self._batches = self._table.batches(SAMPLE_ROWS)
            self._head = next(self._batches, Batch([], [], []))
            if not self._head.rows:
                raise InputError(f"There are no reviews in {path}.")
            self._stack = stack.pop_all()
        self.rows: dict[str, int] = {}
        self.sample = Draw([], [])
        self.notices = self._table.notices()

    def deal(self, shown: Iterable[str]) -> None:
        """Find a few reviews to begin with, among the first rows."""
        self.rows = _first_rows([self._head])
        found = draw(self.rows, [*shown, *self._labelled(self._head)]).pickable
        self.sample = Draw([], self._readable(found[:_OPENING]))

    def read(self, shown: Iterable[str]) -> None:
        """Draw the sample from the whole file."""
        labelled: list[str] = []

        def batches() -> Iterator[Batch]:
            for batch in track(chain([self._head], self._batches), "Reading", None):
                labelled.extend(self._labelled(batch))
                yield batch

        with self._stack:
            rows = _first_rows(batches())
        notices = self._table.notices()
        if self._column and labelled:
            column = listed([self._column.name])
            if rows.keys() <= set(labelled):
                labelled.clear()
                notices.append(f"Every row has a label in {column}. Those labels are not used.")
            else:
                notices.append(
                    f"Rows not shown, as they have a label in {column}: {len(labelled):,}."
                )
        drawn = draw(rows, [*shown, *labelled])
        sample = Draw(*map(self._readable, drawn))
        unread = sum(map(len, drawn)) - sum(map(len, sample))
        self.notices = notices + unread_notices({NOT_ENGLISH: unread}, "passed over")
        self.rows = self.rows | {text: rows[text] for side in sample for text in side}
        self.sample, self.whole = sample, True

    def close(self) -> None:
        self._stack.close()

    def _labelled(self, batch: Batch) -> list[str]:
        return labelled_texts(self._table, batch, self._column)

    def _readable(self, texts: list[str]) -> list[str]:
        return readable(texts, self._encoders, self._any_language)


def _first_rows(batches: Iterable[Batch]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for batch in batches:
        for text, number in zip(batch.texts, batch.row_numbers, strict=True):
            if text:
                rows.setdefault(text, number)
    return rows
