"""The `Workbench`: one session, and the server that shows it."""

import os
import re
import threading
import webbrowser
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from l2pg.errors import InputError
from l2pg.files import local_path
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.session import Session
from l2pg.labelling.source import Source
from l2pg.server.listening import Address, configure, listen
from l2pg.server.workbench.access import Pass
from l2pg.server.workbench.app import create_app
from l2pg.server.workbench.reporting import Reporter
from l2pg.store import Store
from l2pg.tables.options import AUTOMATIC, ReadOptions


class Workbench:
    """A page on this machine for the themes, labels and report of `file`, as `l2pg label` opens it.

    It serves from a thread of its own until `close`, or the end of a `with` block. `url` is the
    page's address. `labels` is the file that every label is written to: `output`, or else
    `DOMAIN-labels.csv` in the current folder. `answers` is the same for the themes, by default
    `DOMAIN-themes.csv` beside it. The store changes only when the user saves.

    `classes` are own labels to offer from the start, and `tones` is as for `learn`. `report` has
    options for `make_report`, such as `by` and `since`. `notices` say how the file is read.

    >>> with Workbench(store, "examples/bikes.csv", "bikes") as workbench:
    ...     workbench.url.startswith("http://127.0.0.1:")
    True
    """

    def __init__(
        self,
        store: Store,
        file: str | os.PathLike[str],
        domain: str,
        *,
        output: str | os.PathLike[str] | None = None,
        answers: str | os.PathLike[str] | None = None,
        own_labels: bool = False,
        classes: Iterable[str] = (),
        tones: str | None = None,
        private: bool = False,
        any_language: bool = False,
        options: ReadOptions = AUTOMATIC,
        report: Mapping[str, Any] | None = None,
        port: int = 0,
    ) -> None:
        source, given = local_path(file), list(classes)
        if str(file) == "-" or source.is_fifo():
            raise InputError("The workbench reads its file again for the report. Name a real file.")
        if isinstance(classes, str):
            raise InputError("The classes must be a list of names, such as ['bug', 'praise'].")
        own = own_labels or options.own_labels or bool(given)
        stored = StoredDomain(store, domain, own, private, any_language, tones)
        stem = re.sub(r"[^\w-]+", "-", stored.name).strip("-")
        labels = Path(output or f"{stem}-labels.csv")
        beside = labels.with_name(f"{labels.stem.removesuffix('-labels')}-themes.csv")
        with ExitStack() as stack:
            reviews = Source(source, replace(options, own_labels=False))
            stack.callback(reviews.close)
            session = Session(reviews, stored, labels, Path(answers or beside), given)
            stack.callback(session.close)
            reporter = Reporter(session, report or {})
            stack.callback(reporter.close)
            listener, address = listen(Address.of("127.0.0.1", port))
            stack.enter_context(listener)
            if session.opening == "themes":
                session.themes.start()

            access = Pass()
            server = configure(create_app(session, reporter, access))
            self._thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            self._thread.start()
            stack.callback(self._thread.join, 10)
            stack.callback(setattr, server, "should_exit", True)
            self._stack = stack.pop_all()
        self.url, self._invitation = f"{address}/{access.secret}/", f"{address}/{access.ticket}"
        self.labels, self.answers = session.labels.file.path, session.themes.file.path
        self.notices, self._session = list(reviews.notices), session

    @property
    def unsaved(self) -> int:
        """How many labels are in their file, but not yet in the store."""
        return self._session.labels.plan().unsaved

    @property
    def unsaved_themes(self) -> bool:
        """Whether work on the themes is in its file, but not yet in the store."""
        return self._session.unsaved_themes()

    def open(self) -> None:
        """Open the page in the default browser, the first time that this is called."""
        # Other users can read a browser's command line, so it gets an address that works once.
        webbrowser.open(self._invitation)

    def wait(self) -> None:
        """Block until `close` is called from another thread, or Ctrl+C is pressed."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, an endless wait would not hear Ctrl+C.

    def close(self) -> None:
        """Stop serving. All the work is in its files already."""
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
