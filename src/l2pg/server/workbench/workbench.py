"""The `Workbench`: one sitting, and the server that shows it."""

import os
import re
import threading
import webbrowser
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from l2pg.errors import InputError
from l2pg.files import local_path
from l2pg.labelling.classes import Classes
from l2pg.labelling.deck import Deck
from l2pg.labelling.labels import LabelFile
from l2pg.labelling.sitting import Sitting
from l2pg.labelling.target import Target
from l2pg.server.listening import Address, configure, listen
from l2pg.server.workbench.access import Pass
from l2pg.server.workbench.app import create_app
from l2pg.store import Store
from l2pg.tables.options import AUTOMATIC, ReadOptions


class Workbench:
    """A page on this machine for labelling the reviews of `file`, as `l2pg label` opens it.

    It serves from a thread of its own until `close`, or the end of a `with` block. `url` is the
    page's address, and `labels` the file that every label is written to: `output`, or else
    `DOMAIN-labels.csv` in the current folder. The store changes only when the user saves.

    `classes` are own labels to offer from the start. `notices` say how the file is read.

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
        own_labels: bool = False,
        classes: Iterable[str] = (),
        private: bool = False,
        any_language: bool = False,
        options: ReadOptions = AUTOMATIC,
        port: int = 0,
    ) -> None:
        source, given = local_path(file), list(classes)
        if str(file) == "-" or source.is_fifo():
            raise InputError("The workbench reads its file again for the report. Name a real file.")
        if isinstance(classes, str):
            raise InputError("The classes must be a list of names, such as ['bug', 'praise'].")
        own = own_labels or options.own_labels or bool(given)
        target = Target(store, domain, own, private, any_language)
        named = Path(output or re.sub(r"[^\w-]+", "-", target.name).strip("-") + "-labels.csv")
        with ExitStack() as stack:
            deck = Deck(source, replace(options, own_labels=False), target.encoders, any_language)
            stack.callback(deck.close)
            offered = Classes(target, given)
            labels = LabelFile(named, source, offered.add)
            stack.callback(labels.close)
            sitting = Sitting(deck, labels, offered, target)
            listener, address = listen(Address.of("127.0.0.1", port))
            stack.enter_context(listener)
            sitting.start()
            stack.callback(sitting.close)

            access = Pass()
            server = configure(create_app(sitting, access))
            self._thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            self._thread.start()
            stack.callback(self._thread.join, 10)
            stack.callback(setattr, server, "should_exit", True)
            self._stack = stack.pop_all()
        self.url, self._invitation = f"{address}/{access.secret}/", f"{address}/{access.ticket}"
        self.labels, self.notices, self._sitting = labels.path, list(deck.notices), sitting

    @property
    def unsaved(self) -> int:
        """How many labels are in their file, but not yet in the store."""
        return self._sitting.unsaved()

    def open(self) -> None:
        """Open the page in the default browser, the first time that this is called."""
        # Other users can read a browser's command line, so it gets an address that works once.
        webbrowser.open(self._invitation)

    def wait(self) -> None:
        """Block until `close` is called from another thread, or Ctrl+C is pressed."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, an endless wait would not hear Ctrl+C.

    def close(self) -> None:
        """Stop serving. The labels are in their file already."""
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
