"""One run of the workbench: a file, a domain, the two views, and saving."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from l2pg.errors import InputError
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.labels.view import LabelView
from l2pg.labelling.source import Source
from l2pg.labelling.themes.view import ThemeView
from l2pg.labelling.worker import Worker

_STUCK = (
    "Corrections that cannot be saved: {:,}. The domain has learned other rows since it learned "
    "those labels. Take the later rows back with `l2pg undo`, and save again."
)


class Session:
    """`labels` and `answers` are the user's two files. It opens on the view last worked in."""

    def __init__(
        self,
        source: Source,
        domain: StoredDomain,
        labels: Path,
        answers: Path,
        classes: Iterable[str],
    ) -> None:
        self.source, self.domain = source, domain
        with ExitStack() as stack:
            self.labels = LabelView(source, domain, labels, classes)
            stack.callback(self.labels.close)
            self.themes = ThemeView(source, domain, answers)
            stack.callback(self.themes.close)
            self._saver = Worker()
            stack.callback(self._saver.close)
            self._stack = stack.pop_all()
        files = {"labels": self.labels.file.path, "themes": self.themes.file.path}
        written = {view: path.stat().st_mtime for view, path in files.items() if path.exists()}
        first = "labels" if domain.own and not domain.classes else "themes"
        self.opening = max(written, key=written.__getitem__, default=first)
        self._outcome = "", ""

    def close(self) -> None:
        self._stack.close()

    def version(self) -> str:
        """It changes with the store, and with each answer about the themes."""
        self.themes.work()
        return f"{self.domain.revision} {self.themes.file.version}"

    def unsaved_themes(self) -> bool:
        """Whether the user has done work on the themes that the store lacks."""
        self.themes.work()
        return self.themes.file.touched and self.themes.file.unsaved(self.domain.themes)

    def status(self) -> dict[str, Any]:
        """What every view shows. The `outcome` of a save lasts only while it is true."""
        saving, plan, (outcome, then) = self._saver.running, self.labels.plan(), self._outcome
        if fault := self._saver.fault:
            outcome += f" The labels were not. {fault}" if outcome else f"Not saved. {fault}"
        return {
            "domain": self.domain.name,
            "source": self.source.path.name,
            "opening": self.opening,
            "version": self.version(),
            "unsaved": {
                "labels": plan.unsaved,
                "themes": self.unsaved_themes(),
                "found": self.themes.file.unsaved(self.domain.themes),
            },
            "stuck": plan.stuck,
            "saving": saving,
            "outcome": outcome if then == self._moment() and not saving else "",
            "failed": bool(fault),
            "files": [str(self.themes.file.path), str(self.labels.file.path)],
            "notices": self.source.notices + self.labels.notices,
        }

    def save(self, found: bool = False) -> None:
        """Themes that the user has not touched are kept only if the `found` ones are wanted."""
        self._saver.start("Saving", lambda: self._save(found))

    def _moment(self) -> str:
        return f"{self.version()} {self.labels.file.version}"

    def _save(self, found: bool) -> None:
        told: list[str] = []
        try:
            told.extend(self._saving(found))
        finally:
            self._outcome = " ".join(told), self._moment()

    def _saving(self, found: bool) -> Iterator[str]:
        """Labels and themes are one change. If the labels are refused, the themes go alone."""
        domain, store = self.domain, self.domain.pinned()
        wanted = self.unsaved_themes() or (found and self.themes.file.unsaved(domain.themes))
        prepared = self.themes.before_save() if wanted else None
        plan, told, refusal = self.labels.before_save(), [], None
        if plan.unsaved:
            try:
                told = domain.save_labels(store, plan, prepared[1] if prepared else None)
            except InputError as error:
                refusal = error
        if prepared and not told:
            domain.save_themes(store, prepared[1])
        if prepared or told:
            yield from ["Saved.", *(self.themes.after_save(*prepared) if prepared else ()), *told]
        if refusal:
            raise refusal
        if plan.stuck:
            yield _STUCK.format(plan.stuck)
        elif not (prepared or told):
            yield "The store has all of this already."
