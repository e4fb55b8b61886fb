"""The classes that the workbench offers, and the key of each."""

from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from string import digits

from l2pg.data.cells import fold, listed
from l2pg.data.labels import SENTIMENT
from l2pg.data.mapping import LabelMapping
from l2pg.data.own_labels import check_names, own_name
from l2pg.data.scales import label_key
from l2pg.errors import InputError, option
from l2pg.labelling.labels.entry import Entry

_KEYS = tuple(digits)


class Classes:
    """Their `names`, and the digits that are their `keys`. No class ever changes its key."""

    def __init__(self, own: bool, given: Iterable[str], known: Collection[str]) -> None:
        """The `known` classes are those that the domain has."""
        self.names: list[str] = []
        self.keys: dict[str, str] = {}
        self._own = own
        spelled = {fold(name): name for name in known}
        names = [*(spelled.get(fold(name), name) for name in given), *known]
        for name in names if own else SENTIMENT:
            self._offer(self.find(name))

    def find(self, written: str) -> str:
        """The class that `learn` will read in this, which for own labels may be a new one."""
        if not self._own:
            if name := LabelMapping().class_of(label_key(written)):
                return name
            raise InputError(
                f"The label {listed([written])} is not negative, neutral or positive. For other "
                f"classes, label a new domain with {option('own_labels', True)}."
            )
        if not (name := own_name(written)):
            raise InputError(f"{listed([written])} stands for no label. Choose another name.")
        if same := [other for other in self.names if fold(other) == fold(name)]:
            return same[0]
        check_names([*self.names, name], "class")
        return name

    def read(self, entry: Entry) -> Entry:
        """An entry that was found in the file, with its class."""
        if not entry.text:
            raise InputError("Its text is blank.")
        return replace(entry, label=entry.label and self._offer(self.find(entry.label)))

    def give_keys(self, entries: Iterable[Entry]) -> None:
        """The classes of these entries take back their keys, and the others get what is left."""
        for entry in entries if self._own else ():
            if entry.label and self._offer(entry.label) not in self.keys:
                self._claim(entry.label, [entry.hotkey])
        for name in self.names:
            self._claim(name, _wanted(name))

    def labelled(self, entry: Entry, name: str) -> Entry:
        """The entry with that label, and with the key that its class has or is to get."""
        key = self.keys.get(name) or self._free(_wanted(name))
        return replace(entry, label=name, hotkey=name and key)

    def renamed(self, old: str, written: str) -> "Classes":
        """A copy in which a new name has the old one's place and key. An empty one removes it."""
        changed = deepcopy(self)
        changed.names.remove(old)
        key = changed.keys.pop(old, "")
        if written and (new := changed.find(written)) not in changed.names:
            changed.names.insert(self.names.index(old), new)
            changed._claim(new, _wanted(new) if new.isdecimal() else [key])
        return changed

    def _offer(self, name: str) -> str:
        if name not in self.names:
            self.names.append(name)
        return name

    def _claim(self, name: str, wanted: Sequence[str]) -> None:
        if name not in self.keys and (key := self._free(wanted)):
            self.keys[name] = key

    def _free(self, wanted: Sequence[str]) -> str:
        return next((key for key in wanted if key in _KEYS and key not in self.keys.values()), "")


def _wanted(name: str) -> Sequence[str]:
    """A rating answers to its own digit, or to none."""
    return [name] if name.isdecimal() else _KEYS[1:]
