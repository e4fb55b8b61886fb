"""The work behind the themes view: read the reviews, find themes, and keep their counts current."""

import threading
from collections.abc import Mapping
from itertools import count

from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.source import Source
from l2pg.labelling.themes.file import WorkFile
from l2pg.labelling.themes.leftovers import Leftovers
from l2pg.labelling.themes.reviews import Reviews, read_reviews
from l2pg.labelling.themes.standing import Standing
from l2pg.labelling.themes.work import Work
from l2pg.labelling.worker import Worker
from l2pg.themes import find

_PATIENCE = 5  # Seconds for which an edit waits for its counts. An answer never does.


class Counting:
    """Its `worker` follows the file's work. It holds the `lock` only to publish what it found."""

    def __init__(self, source: Source, domain: StoredDomain, file: WorkFile) -> None:
        self.lock, self.worker = threading.Condition(), Worker()
        self.reviews: Reviews | None = None
        self.standings: Mapping[str, Standing] = {}
        self.leftovers: Leftovers | None = None
        self._source, self._domain, self._file = source, domain, file
        self._read_with: tuple[object, ...] = ()

    def start(self) -> None:
        if not self.worker.started:
            self.worker.start("Reading the file", self._work)

    @property
    def behind(self) -> bool:
        unchecked = any(not each.checked for each in self.standings.values())
        return unchecked or not self._counted()

    def wait(self, seconds: float | None = _PATIENCE) -> None:
        """Until the counts are those of the work, or cannot be had. The caller holds the lock."""
        self.worker.wake()
        for _ in count() if seconds is None else range(int(10 * seconds)):
            if not self.worker.running or self.lock.wait_for(self._counted, 0.1):
                return

    def _counted(self) -> bool:
        work, reviews = self._file.work, self.reviews
        if not (work and reviews and self.leftovers and self._is_read()):
            return False
        same = self.standings.keys() == set(work.themes.names)
        return same and all(each.is_for(work, reviews) for each in self.standings.values())

    def _is_read(self) -> bool:
        work, reviews = self._file.work, self.reviews
        same_space = work and reviews and work.themes.fixed_space in (None, reviews.table.space)
        return bool(same_space) and self._read_with == self._domain.model

    def _work(self) -> None:
        self._source.read()
        self.worker.repeat(self._step)

    def _step(self) -> bool:
        unchecked = [each for each in self.standings.values() if not each.checked]
        if not self._is_read():
            self._read()
        elif not self._counted():
            self._count()
        elif unchecked:
            unchecked[0].check()
        else:
            return False
        return True

    def _read(self) -> None:
        """At the start, and again when the store would judge the clauses otherwise."""
        self.worker.activity = "Reading the reviews"
        self._domain.look()
        model, start = self._domain.model, self._file.opened(self._domain.themes)
        reviews = read_reviews(self._source, self._domain, start)
        if not start:
            self.worker.activity = "Finding themes"
            start = Work(find(reviews.table))
        with self.lock:
            if not self._file.work:
                self._file.begin(start)
            self._file.fit(reviews)
            self.reviews, self._read_with = reviews, model

    def _count(self) -> None:
        work, reviews = self._file.work, self.reviews
        assert work and reviews
        standings = {
            name: earlier
            if (earlier := self.standings.get(name)) and earlier.is_for(work, reviews)
            else Standing.of(work, name, reviews, earlier)
            for name in work.themes.names
        }
        leftovers = Leftovers(reviews, list(standings.values()))
        with self.lock:
            self.standings, self.leftovers = standings, leftovers
            self.lock.notify_all()
