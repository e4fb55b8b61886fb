"""The client's report, with the work so far, made while the page waits."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any, NamedTuple

from l2pg.errors import InputError
from l2pg.labelling.session import Session
from l2pg.labelling.themes.work import BAR, PIN
from l2pg.labelling.worker import Worker
from l2pg.reports import Report, Verdicts, make_report

_WAITING = """<!doctype html><html lang="en"><meta charset="utf-8"><title>The report</title>
<body style="font: 15px system-ui, sans-serif; color-scheme: light dark; text-align: center;
margin: 6rem auto; max-width: 40rem"><p role="status">{}</p>{}"""


@dataclass(frozen=True)
class Wishes:
    """What the user can set on the page."""

    title: str = ""
    note: str = ""
    quotes: bool = True
    keep_details: bool = False


class _Made(NamedTuple):
    asked: tuple[str, Wishes]
    report: Report | None


class Reporter:
    """It keeps the latest report, in memory. `options` go to `make_report`."""

    def __init__(self, session: Session, options: Mapping[str, Any]) -> None:
        self._session, self._options = session, {"asking": False, **options}
        self._worker, self._lock = Worker(), threading.Lock()
        self._made: _Made | None = None

    def report(self, wishes: Wishes, patience: float | None) -> Report | None:
        """The current one, or None if it is not ready within so many seconds."""
        while not self._worker.stopped:
            with self._lock:
                asked = self._session.version(), wishes
                if not self._worker.running:
                    made, self._made = self._made, None
                    if made and made.asked == asked:
                        if not made.report:
                            raise InputError(self._worker.fault)
                        self._made = made
                        return made.report
                    self._worker.start("Making the report", partial(self._make, asked))
            if not self._worker.wait(patience):
                break
        return None

    @property
    def notices(self) -> list[str]:
        """How the latest report read the file."""
        made = self._made
        return made.report.notices if made and made.report else []

    def waiting(self, fault: str = "") -> str:
        """The page that stands in for the report."""
        share = self._worker.share
        bar = "<progress></progress>" if share is None else f'<progress value="{share}"></progress>'
        if fault:
            return _WAITING.format(f"There is no report. {escape(fault)}", "")
        return _WAITING.format("Making the report, which reads every review…", bar)

    def close(self) -> None:
        self._worker.close()

    def _make(self, asked: tuple[str, Wishes]) -> None:
        self._made = _Made(asked, None)
        session, wishes = self._session, asked[1]
        domain, known = session.domain, session.themes.themes()
        if domain.own and not domain.classes and session.labels.plan().rows:
            raise InputError("Save the domain first, since the report needs its classes.")
        answers = known[0].answers.values() if known else ()
        verdicts = Verdicts(
            judged=known[0].judgements(session.source.rows) if known else {},
            pinned={(a.theme, a.clause) for a in answers if a.answer == PIN},
            barred={a.clause for a in answers if a.answer == BAR},
        )
        store, name = domain.answerer(), domain.name if domain.info else None
        report = make_report(
            session.source.path,
            store,
            name,
            title=wishes.title or domain.name[0].upper() + domain.name[1:],
            note=wishes.note or None,
            quotes=wishes.quotes,
            keep_details=wishes.keep_details,
            options=session.source.options,
            any_language=domain.any_language,
            themes=known and known[1],
            verdicts=verdicts,
            scored=session.themes.scored(store.predictor(name)),
            **self._options,
        )
        self._made = _Made(asked, report)
