"""The user's file of answers, and how the work in it stands to the themes that the store keeps."""

from dataclasses import replace
from pathlib import Path

from l2pg.labelling.records import RecordFile
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.work import LEARNED, Answer, Work, themes_digest
from l2pg.learning.history import DEPTH
from l2pg.models.matching import in_space
from l2pg.models.themes import Themes

_ELSEWHERE = (
    "The domain's themes were changed elsewhere while this work was not saved. Saving puts these "
    "in their place, and `l2pg undo` takes that back. To start from the store's, stop the "
    "workbench and move {} away."
)


class WorkFile:
    """Nothing is written until the user does something. The caller holds the lock."""

    def __init__(self, path: Path, source: Path) -> None:
        self._file = RecordFile(path, source, Answer, Answer.checked)
        self.path, self.notice = self._file.path, ""
        self.work = Work.of(self._file.records.values(), None)

    @property
    def version(self) -> int:
        return self._file.version

    @property
    def touched(self) -> bool:
        """Whether the user has done anything to the themes."""
        return bool(self._file.records)

    def unsaved(self, kept: Themes | None) -> bool:
        """Whether a save would change the themes that the store keeps."""
        work = self.work
        return bool(work and (work.changed or work.stored[-1:] != (themes_digest(kept),)))

    def opened(self, kept: Themes | None) -> Work | None:
        """The work to start with, unless themes have yet to be found."""
        return self.work or Work.of(self._file.records.values(), kept)

    def begin(self, work: Work) -> None:
        self.work = self.opened(work.themes)

    def follow(self, kept: Themes | None, reviews: Reviews) -> bool:
        """Take up changes to the file or the store, and say whether there were any.

        Saved work gives way to themes that were changed elsewhere. On a later file of reviews it
        gives way too, since teaching the rules again there would shift their counts.
        """
        if not (before := self.work):
            return False
        if self._file.refresh():
            self.work = Work.of(self._file.records.values(), before.themes)
        work, stored = self.work or before, themes_digest(kept)
        foreign = bool(kept) and stored not in work.stored
        later = bool(kept) and work.stored[-1:] == (stored,) and work.saved[1] != reviews.digest
        if kept and (foreign or later) and not (self.touched and work.changed):
            learned = [replace(each, note=LEARNED) for each in work.teaching()]
            work = replace(work, themes=kept).with_answers(learned)
            self._keep(_saved(work, work, kept, reviews.digest))
            foreign = False
        self.notice = _ELSEWHERE.format(self.path.name) if foreign else ""
        self.fit(reviews)
        return self.work is not before

    def fit(self, reviews: Reviews) -> None:
        """Themes that are only names move to the encoder that can read these reviews."""
        work, space = self.work, reviews.table.space
        if work and not work.themes.fixed_space and work.themes.space != space:
            self.work = replace(work, themes=in_space(work.themes, space))

    def write(self, work: Work) -> None:
        """Its themes and answers. What has been saved is no part of an undo."""
        assert self.work
        self._write(replace(self.work, themes=work.themes, answers=work.answers))

    def expect(self, themes: Themes) -> None:
        """Before a save, so that after a kill the store's new themes are known to be these."""
        assert self.work
        self._write(replace(self.work, stored=(themes_digest(themes), *self.work.stored)))

    def saved(self, work: Work, themes: Themes, reviews: str) -> None:
        """If the store kept other themes than these, the work then follows those."""
        assert self.work
        self._write(_saved(self.work, work, themes, reviews))

    def close(self) -> None:
        self._file.close()

    def _keep(self, work: Work) -> None:
        if self.touched:
            self._write(work)
        self.work = work

    def _write(self, work: Work) -> None:
        self._file.write(work.rows())
        self.work = work


def _saved(now: Work, saved: Work, kept: Themes, reviews: str) -> Work:
    stored = [each for each in now.stored if each != themes_digest(kept)][-DEPTH - 1 :]
    return replace(now, stored=(*stored, themes_digest(kept)), saved=(saved.stamp, reviews))
