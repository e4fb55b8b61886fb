"""Label sets. Arrays indexed by class follow the order of their label set's names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from l2pg.data.cells import fold

NEGATIVE, NEUTRAL, POSITIVE = "negative", "neutral", "positive"


@dataclass(frozen=True)
class LabelSet(Sequence[str]):
    """A domain's classes and what they mean. It is decided when the domain is learned, and stored.

    `ratings` has the number that each class stands for, if they are points of one scale. `unhappy`
    and `happy` name the classes of each tone, from the lowest up. Subjects have neither.
    """

    names: tuple[str, ...]
    ratings: tuple[float, ...] | None = None
    unhappy: tuple[str, ...] = ()
    happy: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, place: Any) -> Any:
        return self.names[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    @property
    def order(self) -> tuple[str, ...]:
        """The names as a reader expects them: from the unhappiest to the happiest."""
        if self.ratings:
            first = self.names[0]
            return self.names[::-1] if first in self.happy else self.names
        others = (name for name in self.names if name not in self.unhappy + self.happy)
        return (*self.unhappy, *others, *self.happy)

    @property
    def middle(self) -> float:
        """Of its ratings. It may have only a scale's top, and four stars are no complaint."""
        assert self.ratings
        top = max(self.ratings)
        return (min(*self.ratings, top / 5 if top >= 5 else top) + top) / 2

    def tone(self, name: str) -> str | None:
        """`negative` for an unhappy class, `positive` for a happy one, and otherwise None."""
        return NEGATIVE if name in self.unhappy else POSITIVE if name in self.happy else None

    def same_as(self, other: "LabelSet") -> bool:
        """A few dozen ratings often miss a point, so two scales agree if their tops do."""
        ours, theirs = (set(keys) for keys in self._keys(other))
        if self.ratings and other.ratings:
            return max(self.ratings) == max(other.ratings) and (ours <= theirs or theirs <= ours)
        return ours == theirs

    def places_of(self, other: "LabelSet") -> list[int | None]:
        """Where each of the other's classes stands here, however it is spelled."""
        ours, theirs = self._keys(other)
        return [ours.index(key) if key in ours else None for key in theirs]

    def with_rows(self, counts: Sequence[int]) -> tuple[str, ...]:
        """The classes that have rows. What has learned from no rows at all knows every class."""
        return tuple(name for name, n in zip(self.names, counts, strict=True) if n) or self.names

    def _keys(self, other: "LabelSet") -> tuple[Sequence[object], Sequence[object]]:
        if self.ratings and other.ratings:
            return self.ratings, other.ratings
        return list(map(fold, self)), list(map(fold, other))


SENTIMENT = LabelSet((NEGATIVE, NEUTRAL, POSITIVE), None, (NEGATIVE,), (POSITIVE,))
