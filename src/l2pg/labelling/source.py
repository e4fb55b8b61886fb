"""The file of reviews that the workbench was opened on."""

import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from l2pg.data.cells import listed
from l2pg.errors import InputError
from l2pg.progress import track
from l2pg.tables import Batch, ReadOptions, open_texts
from l2pg.tables.limits import SAMPLE_ROWS
from l2pg.tables.unlabelled import given_labels, labelled_texts


class Source:
    """Opening reads only the first rows. `read` does the rest, and may run on any thread.

    `rows` has the first row of each distinct text, and `copies` its number of rows. The texts that
    are `labelled` in the file need no other label, and `label_notices` say so. The answers to all
    of a survey's open questions count alike.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options, self.whole = path, options, False
        self._lock, self._fault = threading.Lock(), ""
        with ExitStack() as stack:
            self._table = stack.enter_context(open_texts(path, options, questions=True))
            self._column = given_labels(self._table)
            self._batches = self._table.batches(SAMPLE_ROWS)
            self._head = next(self._batches, Batch([], [], []))
            if not self._head.rows:
                raise InputError(f"There are no reviews in {path}.")
            self.rows, self.copies, self.labelled = self._collect([self._head])
            self._stack = stack.pop_all()
        self.notices, self.label_notices = self._table.notices(), list[str]()

    def read(self) -> None:
        with self._lock, self._stack:
            if self._fault:
                raise InputError(self._fault)
            if self.whole:
                return
            try:
                batches = track(chain([self._head], self._batches), "Reading", None)
                rows, copies, labelled = self._collect(batches)
            except (InputError, OSError) as error:
                self._fault = str(error)
                raise
            if self._column and labelled:
                column = listed([self._column.name])
                notice = f"Rows not offered, as they have a label in {column}: {len(labelled):,}."
                if rows.keys() <= set(labelled):
                    labelled = []
                    notice = f"Every row has a label in {column}. Those labels are not used."
                self.label_notices = [notice]
            self.rows, self.copies, self.labelled = rows, copies, labelled
            self.notices, self.whole = self._table.notices(), True

    def close(self) -> None:
        self._stack.close()

    def _collect(self, batches: Iterable[Batch]) -> tuple[dict[str, int], Counter[str], list[str]]:
        rows, copies, labelled = dict[str, int](), Counter[str](), list[str]()
        for batch in batches:
            labelled += labelled_texts(self._table, batch, self._column)
            answers = [self._table.texts_in(column, batch) for column in self._table.questions]
            for texts in answers or [batch.texts]:
                for text, number in zip(texts, batch.row_numbers, strict=True):
                    if text:
                        rows.setdefault(text, number)
                        copies[text] += 1
        return rows, copies, labelled
