"""A row of the user's file of labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from l2pg.labelling.records import key_of
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL

_BETWEEN = "  "  # No class has two spaces running in its name.


@dataclass(frozen=True)
class Entry:
    """A review that was shown, and its `row` in the input. One that was skipped has no `label`.

    `saved_in` names the saves that took it, and `saved_as` has its label in each.
    `hotkey` is the key of its class.
    """

    row: str
    text: str
    label: str = ""
    picked: str = MODEL
    saved_as: str = ""
    saved_in: str = ""
    hotkey: str = ""

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def random(self) -> bool:
        return self.picked == RANDOM

    @property
    def saves(self) -> dict[str, str]:
        """Its label in each save, from the oldest on."""
        pairs = zip(self.saved_in.split(_BETWEEN), self.saved_as.split(_BETWEEN), strict=False)
        return {mark: label for mark, label in pairs if label}

    def with_saves(self, saves: Mapping[str, str]) -> Self:
        return replace(self, saved_in=_BETWEEN.join(saves), saved_as=_BETWEEN.join(saves.values()))
