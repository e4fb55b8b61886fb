"""The `Store`'s methods for themes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, cast

from l2pg.data.coded import Coded, as_coded
from l2pg.data.rows import as_texts
from l2pg.errors import InputError, option
from l2pg.learning import changes, theme_steps
from l2pg.learning.snapshot import Snapshot
from l2pg.learning.themes import edit_themes, keep_themes
from l2pg.models.themes import Themes
from l2pg.store import disk
from l2pg.store.folder import StoreFolder
from l2pg.themes import ThemeScores, read_clauses, read_frame
from l2pg.themes import evaluate as evaluate_themes


class ThemeStore(StoreFolder):
    def themes(self, domain: str | None = None) -> Themes | None:
        """The themes that a domain keeps, if any."""

        def kept(known: Snapshot) -> Themes | None:
            found = changes.find_domain(known, domain).themes
            return found and found.in_memory()

        return disk.read(self.path, kept)

    def theme_names(self, domain: str) -> tuple[str, ...]:
        """Those that a domain keeps. It need not exist."""
        known = disk.load(self.path).domains if self.exists else {}
        found = known.get(changes.clean_name(domain))
        return found.themes.names if found and found.themes else ()

    def find_themes(
        self,
        texts: Iterable[object],
        domain: str,
        *,
        count: int | None = None,
        private: bool = False,
        any_language: bool = False,
    ) -> Themes:
        """Find themes and keep them. Beside kept ones, they are new ones from what those miss.

        This and the next two make the domain if need be, and `undo` takes each back.
        """
        name, strings = changes.clean_name(domain), as_texts(texts)
        return self._change_themes(
            name,
            private,
            lambda known: theme_steps.find(known, name, strings, count, any_language, self.device),
        )

    def keep_themes(self, themes: Themes, domain: str, *, private: bool = False) -> Themes:
        """Make these the domain's themes, wherever they were edited."""
        name = changes.clean_name(domain)
        return self._change_themes(name, private, lambda known: keep_themes(known, name, themes))

    def edit_themes(
        self,
        domain: str,
        *,
        names: Any = None,
        rename: Mapping[str, str] | None = None,
        merge: Mapping[str, Sequence[str]] | None = None,
        drop: Collection[str] = (),
        private: bool = False,
    ) -> Themes:
        """Add a code frame of `names`, as for `aspects` or as a file's `Path`, and edit the themes.

        `merge` has the themes that go into each new name.

        >>> store.edit_themes("kettles", names="leaks, lid, handle, noise:loud|hum").names
        ('leaks', 'lid', 'handle', 'noise')
        >>> store.edit_themes("kettles", merge={"parts": ["lid", "handle"]}, drop=["noise"]).names
        ('leaks', 'parts')
        """
        name = self.domain(domain).name if names is None else changes.clean_name(domain)
        frame = None if names is None else read_frame(names)
        dropped = [drop] if isinstance(drop, str) else drop
        return self._change_themes(
            name, private, lambda known: edit_themes(known, name, frame, rename, merge, dropped)
        )

    def learn_themes(
        self,
        texts: Iterable[object] | Coded,
        codes: Any = None,
        domain: str | None = None,
        *,
        add: bool = False,
        replace: bool = False,
        private: bool = False,
        any_language: bool = False,
    ) -> ThemeScores:
        """Learn themes from texts that are each coded with any number of them, and score them.

        Rows that `l2pg.tables.read_coded` has read need no `codes`.

        >>> texts = ["The lid leaks.", "Loud, and it drips.", "It hums.", "Looks fine."]
        >>> _ = store.learn_themes(texts, ["leaks", "leaks;noise", "noise", ""], "kettles")
        >>> store.themes("kettles").names
        ('leaks', 'noise')
        """
        name = changes.clean_name(domain or "")
        coded = _coded(texts, codes, () if replace else self.theme_names(name))
        step = partial(
            theme_steps.learn, name=name, coded=coded, add=add, afresh=replace, private=private,
            any_language=any_language, device=self.device,
        )  # fmt: skip
        return self._change(step, creating=not (add or replace))

    def evaluate_themes(
        self,
        texts: Iterable[object] | Coded,
        codes: Any = None,
        domain: str | None = None,
        *,
        any_language: bool = False,
    ) -> ThemeScores:
        """Score a domain's themes on coded texts that it has not learned."""
        if not (kept := self.themes(domain)):
            raise InputError(
                f"There are no themes to score. Name a {option('domain')} that has some."
            )
        coded = _coded(texts, codes, kept.names)
        table = read_clauses(self.predictor(domain), coded.texts, kept.space, "low", any_language)
        return evaluate_themes(kept, table, coded)

    def _change_themes(
        self, name: str, private: bool, step: Callable[[Snapshot], Snapshot]
    ) -> Themes:
        self._change(lambda known: theme_steps.changed(known, name, private, step), creating=True)
        return cast(Themes, self.themes(name))


def _coded(texts: Iterable[object] | Coded, codes: Any, known: Collection[str]) -> Coded:
    if isinstance(texts, Coded):
        return texts
    if codes is None:
        raise InputError("Give the codes too: the themes of each text.")
    return as_coded(texts, codes, known=known)
