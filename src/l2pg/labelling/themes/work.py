"""All that the user has done to the themes, as one value, and as the rows of their file."""

import base64
import binascii
import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Self

from l2pg.data.cells import listed
from l2pg.errors import InputError
from l2pg.labelling.records import key_of
from l2pg.models.themes import Themes

YES, NO, SKIP, PIN, BAR = "yes", "no", "skip", "pin", "bar"
LEARNED = "learned"  # The note on an answer that the file's rules hold already.
MOVED = "moved"  # The note on an answer for another clause than the one that was lit.
USER = "user"  # In the column `picked`: the user chose the clause.
_RULES, _STORED, _SAVED = "rules", "stored", "saved"  # The workbench's own rows.
_CELL = 30_000  # Characters. A spreadsheet cuts longer cells.


@dataclass(frozen=True)
class Answer:
    """Whether a review speaks of a theme, and in which `clause`, or a mark on that quotation."""

    row: str = ""
    text: str = ""
    theme: str = ""
    answer: str = ""
    clause: str = ""
    picked: str = ""
    note: str = ""

    @property
    def key(self) -> str:
        """A review has one answer for a theme. A clause is pinned for one, but barred for all."""
        if not self.text:
            return f"{self.answer} {self.row}"
        if self.answer in (PIN, BAR):
            return f"quote {key_of(self.clause)} {self.theme * (self.answer == PIN)}"
        return f"{key_of(self.text)} {self.theme}"

    @property
    def judges(self) -> bool:
        return self.answer in (YES, NO)

    def checked(self) -> Self:
        """As it was found in a file, which may have been through a spreadsheet."""
        word = self.answer.lower()
        allowed = (YES, NO, SKIP, PIN, BAR) if self.text else (_RULES, _STORED, _SAVED)
        if word not in allowed:
            raise InputError(f"Its answer must be one of {listed(allowed)}.")
        return replace(self, answer=word)


@dataclass(frozen=True, eq=False)
class Work:
    """`themes` are as the user has edited them, before the `answers` teach them.

    `stored` has a digest of each state of the store's themes that this work began from or saved.
    `saved` is the `stamp` that it had at the last of those, and a digest of the reviews then.
    """

    themes: Themes
    answers: Mapping[str, Answer] = field(default_factory=dict)
    stored: tuple[str, ...] = ()
    saved: tuple[str, str] = ("", "")

    @classmethod
    def of(cls, rows: Collection[Answer], start: Themes | None) -> Self | None:
        """What a file holds. One that has lost its rules goes on from the `start`."""
        notes = {
            word: [each.note for each in rows if each.answer == word]
            for word in (_RULES, _STORED, _SAVED)
        }
        try:
            packed = base64.b64decode("".join(notes[_RULES]))
            themes = Themes.from_bytes(packed) if packed else start
        except (binascii.Error, InputError):
            raise InputError(
                "The rows of rules in the file of answers are damaged. Delete those rows: the "
                "answers then go to the themes of the same names."
            ) from None
        stamp, _, reviews = "".join(notes[_SAVED]).partition(" ")
        answers = {each.key: each for each in rows if each.text}
        return cls(themes, answers, tuple(notes[_STORED]), (stamp, reviews)) if themes else None

    def rows(self) -> Iterator[Answer]:
        yield from self.answers.values()
        packed = _packed(self.themes)
        notes = {
            _STORED: self.stored,
            _SAVED: [" ".join(self.saved)],
            _RULES: [packed[start : start + _CELL] for start in range(0, len(packed), _CELL)],
        }
        for word, each in notes.items():
            yield from (Answer(str(n), answer=word, note=note) for n, note in enumerate(each, 1))

    @cached_property
    def stamp(self) -> str:
        """It changes with whatever a save would change."""
        taught = [(each.key, each.answer, each.clause) for each in self.teaching()]
        return digest([themes_digest(self.themes), taught])

    @property
    def changed(self) -> bool:
        return self.stamp != self.saved[0]

    def about(self, theme: str) -> tuple[Answer, ...]:
        return tuple(each for each in self.answers.values() if each.theme == theme)

    def teaching(self) -> list[Answer]:
        """The answers that the rules have yet to learn."""
        return [each for each in self.answers.values() if each.judges and each.note != LEARNED]

    def judgements(self, texts: Iterable[str]) -> dict[tuple[str, str], bool | str]:
        """By text and theme: no, yes, or the clause of a yes. Case and spacing do not matter."""
        by_key: dict[str, list[Answer]] = {}
        for each in self.answers.values():
            if each.judges:
                by_key.setdefault(key_of(each.text), []).append(each)
        return {
            (text, each.theme): each.answer == YES and (each.clause * (each.clause in text) or True)
            for text in (texts if by_key else ())
            for each in by_key.get(key_of(text), ())
        }

    def with_answers(self, answers: Iterable[Answer], without: Iterable[Answer] = ()) -> Self:
        gone = {each.key for each in without}
        kept = {key: each for key, each in self.answers.items() if key not in gone}
        return replace(self, answers=kept | {each.key: each for each in answers})


def digest(facts: object) -> str:
    """Behind a sign that keeps a spreadsheet from taking it for a number."""
    return "#" + hashlib.blake2b(ascii(facts).encode(), digest_size=8).hexdigest()


@lru_cache(maxsize=8)
def themes_digest(themes: Themes | None) -> str:
    return digest(themes and [(name, themes.fingerprint(name)) for name in themes.names])


@lru_cache(maxsize=2)
def _packed(themes: Themes) -> str:
    return base64.b64encode(themes.to_bytes()).decode()
