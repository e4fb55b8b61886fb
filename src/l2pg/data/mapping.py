"""From the values in a label column to the three classes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from l2pg.data.cells import NUMBER, listed
from l2pg.data.labels import SENTIMENT
from l2pg.data.own_labels import in_order
from l2pg.data.scales import NAMES, fitting_scales, label_key, point
from l2pg.errors import InputError, option

LabelMap = str | Mapping[Any, str]
_Span = tuple[float, float]

_EXAMPLE = "bad=negative,ok=neutral,good=positive"
# A value may hold either a comma or an equals sign, as "4,5" and ">=9" do.
_PAIR = re.compile(r"(.+?)=([^=,;]+)(?:[,;]\s*|$)|.+", re.DOTALL)
_RANGE = re.compile(r"(-?[0-9]+(?:[.,][0-9]+)?) ?- ?(-?[0-9]+(?:[.,][0-9]+)?)")
_MOST_VALUES = 30  # With more distinct words than this, a column is hardly one of labels.


@dataclass(frozen=True)
class LabelMapping:
    """Label values and their classes: a whole scale, or what the user gave.

    Only a client's `own` labels come from a file's content. Each is then its own class.
    """

    classes: dict[str, str] = field(default_factory=NAMES.copy)
    own: bool = False

    @classmethod
    def of_own(cls, names: Iterable[str]) -> "LabelMapping":
        """Take these values as the classes."""
        return cls({name: name for name in in_order(names)}, own=True)

    @property
    def names(self) -> tuple[str, ...]:
        """All the classes, in order."""
        return tuple(self.classes) if self.own else SENTIMENT.names

    @cached_property
    def _ranges(self) -> list[tuple[_Span, str]]:
        return [(span, name) for key, name in self.classes.items() if (span := _range(key))]

    def class_of(self, key: str) -> str | None:
        """Give the class of a value in `label_key` form. Class names always have one."""
        if name := self.classes.get(key) or NAMES.get(key):
            return name
        # "1 star" is the 1 of a scale that reaches 5, and not the 1 of 0/1.
        stars = key.endswith(" stars") and self.class_of("5")
        bare = key.removesuffix(" stars") if stars else point(key)
        if bare in self.classes or not NUMBER.fullmatch(bare):
            return self.classes.get(bare)
        return next((name for span, name in self._ranges if _meet(span, _span(bare))), None)

    def overridden(self, given: Mapping[str, str]) -> "LabelMapping":
        """Add the given values and ranges, in place of whatever their ranges overlap."""
        ranges = list(filter(None, map(_range, given)))
        kept = {
            key: name
            for key, name in self.classes.items()
            if not any(_meet(span, _span(key)) for span in ranges)
        }
        return LabelMapping({**kept, **given})

    def describe(self) -> str:
        """Give the mapping on one line, such as "0 = negative; 1 = positive"."""
        if self.own:
            return f"{len(self.classes)} classes, as they are written: {listed(self.classes)}"
        if self.classes == NAMES:
            return "negative, neutral and positive, by name"
        groups = {
            name: ", ".join(key for key, value in self.classes.items() if value == name)
            for name in SENTIMENT
        }
        return "; ".join(f"{keys} = {name}" for name, keys in groups.items() if keys)

    def to_json(self) -> dict[str, str]:
        """Give a JSON object of values and class names."""
        return dict(self.classes)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "LabelMapping":
        """Undo `to_json`."""
        return cls({key: _class_named(name) for key, name in data.items()})


def reading_as(remembered: LabelMapping | None, own_labels: bool) -> LabelMapping | None:
    """Give the mapping to start from. A domain that exists has settled how its labels are read."""
    if own_labels and remembered and not remembered.own:
        raise InputError(
            f"This domain has the sentiment classes, and cannot take {option('own_labels', True)}. "
            f"Learn a new domain, or learn it afresh with {option('replace', True)}."
        )
    return remembered or (LabelMapping.of_own([]) if own_labels else None)


def parse_label_map(label_map: LabelMap | None) -> dict[str, str]:
    """Read a mapping, or text such as "1-4=negative,7-10=positive"."""
    if not label_map:
        return {}
    if isinstance(label_map, str):
        pairs = _PAIR.findall(label_map)
        if ("", "") in pairs:
            raise InputError(
                f"{option('label_map')} takes value=class pairs, as in "
                f"{option('label_map', _EXAMPLE)}."
            )
    else:
        pairs = list(label_map.items())
    named = [(label_key(value), _class_named(target)) for value, target in pairs]
    classes: dict[str, str] = {}
    for value, name in named:
        for key in _keys(value):
            if classes.setdefault(key, name) != name:
                raise InputError(f"{option('label_map')} gives {key!r} two classes. Give it one.")
    spans = [(span, name) for key, name in named if (span := _span(key))]
    for (first, one), (second, other) in combinations(spans, 2):
        if one != other and _meet(first, second):
            shared = max(first[0], second[0])
            raise InputError(f"{option('label_map')} gives '{shared:g}' two classes. Give it one.")
    return classes


def _keys(key: str) -> list[str]:
    """Spell out a range's whole numbers. Surveys also record the range itself, as in "0-6"."""
    span = re.fullmatch(r"([0-9]{1,3})-([0-9]{1,3})", key)
    return [*map(str, range(int(span[1]), int(span[2]) + 1)), key] if span else [key]


def _range(key: str) -> _Span | None:
    if not (match := _RANGE.fullmatch(key)):
        return None
    low, high = (float(end.replace(",", ".")) for end in match.groups())
    return (low, high) if low <= high else None


def _span(key: str) -> _Span | None:
    """Give the lowest and highest number that a key stands for."""
    return (float(key), float(key)) if NUMBER.fullmatch(key) else _range(key)


def _meet(first: _Span, second: _Span | None) -> bool:
    return second is not None and first[0] <= second[1] and second[0] <= first[1]


def _class_named(value: object) -> str:
    name = label_key(value)
    if name not in SENTIMENT:
        raise InputError(
            f"{listed([name])} is not a class. Map each value to negative, neutral or positive, "
            f"as in {option('label_map', _EXAMPLE)}."
        )
    return name


def choose_mapping(
    values: Sequence[str],
    row_numbers: Sequence[int],
    given: Mapping[str, str],
    remembered: LabelMapping | None,
    column: str = "",
) -> tuple[LabelMapping, bool]:
    """Find the one mapping that covers the rows' values, and say whether a scale was assumed."""
    mapping = (remembered or LabelMapping({})).overridden(given)
    counts = Counter(values)
    unknown = [key for key in counts if mapping.class_of(key) is None]
    if not unknown:
        return mapping if mapping.classes else LabelMapping(), False

    if remembered:
        cause = f"are outside this domain's mapping ({remembered.describe()})"
    elif any(map(_span, given)):
        # Half of a scale of ten must not be completed with the meaning of five stars.
        cause = f"are not all in {option('label_map')}"
    else:
        scales = fitting_scales(unknown, column)
        if len(scales) == 1:
            return LabelMapping({**scales[0], **given}), True
        cause = "fit several scales that disagree" if scales else "are not on a recognised scale"
    shown = sorted((key for key in unknown if _can_show(key, counts)), key=_order)
    found = [listed(shown)] if shown else []
    if len(shown) < len(unknown):
        found.append(f"{len(unknown) - len(shown):,} too long to show")
    raise InputError(
        f"The labels {cause}. Values found: {' and '.join(found)} (the last to appear is in row "
        f"{row_numbers[values.index(unknown[-1])]}). {_hint(counts, mapping, given)}, or name "
        f"another column with {option('label')}."
        + f" To keep the values as classes, learn with {option('own_labels', True)}."
        * (not remembered)
    )


def _can_show(key: str, counts: Counter[str]) -> bool:
    """A long value may be a review in the wrong column, and reviews stay out of messages."""
    if len(key) <= 24 and key.count(" ") < 3:
        return True
    repeats = counts[key] > 1 and len(counts) <= min(_MOST_VALUES, counts.total() / 2)
    return len(key) <= 60 and (repeats or bool(re.fullmatch(r"neither \S+ nor \S+", key)))


def _hint(counts: Counter[str], mapping: LabelMapping, given: Mapping[str, str]) -> str:
    """Offer a map of every value found. Only the user knows what the unknown ones mean."""
    keys = [key for key in counts if key not in NAMES or key in given]
    classes = {key: mapping.class_of(key) for key in keys}
    points = sorted({point(key) for key in keys}, key=_order)
    fill_in = "Put negative, neutral or positive for each ? in"
    if len(points) > 11 and all(map(NUMBER.fullmatch, points)):
        whole = option("label_map", f"{points[0]}-{points[-1]}=?")
        return f"{fill_in} {whole}, split into ranges that leave no value out (1-4.9, say)"
    pairs = {
        key if name else point(key): name or "?"
        for key, name in sorted(classes.items(), key=lambda pair: _order(pair[0]))
    }
    if len(pairs) > _MOST_VALUES or not all(
        key in given or _can_show(key, counts) for key in pairs
    ):
        return f"Correct those cells, give each value a class with {option('label_map')}"
    return f"{fill_in} {option('label_map', ','.join(map('='.join, pairs.items())))}"


def _order(key: str) -> tuple[_Span, str]:
    return _span(point(key)) or (float("inf"), 0), key
