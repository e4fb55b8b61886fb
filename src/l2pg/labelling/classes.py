"""The classes that a sitting offers."""

from collections.abc import Iterable

from l2pg.data.cells import fold, listed
from l2pg.data.labels import SENTIMENT
from l2pg.data.mapping import LabelMapping
from l2pg.data.own_labels import check_classes, own_name
from l2pg.data.scales import label_key
from l2pg.errors import InputError, option
from l2pg.labelling.target import Target


class Classes:
    """`names` only ever grow at their end, so that a class keeps its key."""

    def __init__(self, target: Target, given: Iterable[str]) -> None:
        self._own = target.own
        self.names = [] if self._own else list(SENTIMENT)
        spelled = {fold(name): name for name in target.known}
        for name in [*(spelled.get(fold(name), name) for name in given), *target.known]:
            self.add(name)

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
        check_classes([name, name], self.names, "")  # Twice, as one alone may look like an id.
        return name

    def add(self, written: str) -> str:
        if (name := self.find(written)) not in self.names:
            self.names.append(name)
        return name
