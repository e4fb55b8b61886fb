"""From the values in a label column to the three classes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from l2pg.data.cells import NUMBER, listed
from l2pg.data.labels import SENTIMENT
from l2pg.data.scales import NAMES, fitting_scales, label_key
from l2pg.errors import InputError

LabelMap = str | Mapping[Any, str]

_EXAMPLE = "--label-map 'bad=negative,ok=neutral,good=positive'"


@dataclass(frozen=True)
class LabelMapping:
    """Label values and their classes: a whole scale, or what the user gave. Never file content."""

    classes: dict[str, str] = field(default_factory=NAMES.copy)

    def class_of(self, key: str) -> str | None:
        """Give the class of a value in `label_key` form. Class names always have one."""
        # "1 star" is the 1 of a scale that reaches 5, and not the 1 of 0/1.
        bare = key.removesuffix(" stars") if "5" in self.classes else key
        return self.classes.get(key) or self.classes.get(bare) or NAMES.get(key)

    def describe(self) -> str:
        """Give the mapping on one line, such as "0 = negative; 1 = positive"."""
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


def parse_label_map(label_map: LabelMap | None) -> dict[str, str]:
    """Read a mapping, or text such as "1-4=negative,7-10=positive"."""
    if not label_map:
        return {}
    if isinstance(label_map, str):
        # A value may hold a comma, as "4,5" does. A class name cannot.
        pair = r"([^=]+)=([^=,;]+)(?:[,;]\s*|$)"
        if re.sub(pair, "", label_map):
            raise InputError(f"--label-map takes value=class pairs, as in {_EXAMPLE}.")
        pairs = re.findall(pair, label_map)
    else:
        pairs = list(label_map.items())
    classes: dict[str, str] = {}
    for value, target in pairs:
        name = _class_named(target)
        for key in _keys(label_key(value)):
            if classes.setdefault(key, name) != name:
                raise InputError(f"--label-map gives {key!r} two classes. Give it one.")
    return classes


def _keys(key: str) -> list[str]:
    """Spell out a range. It also stands for itself, as surveys record answers such as "0-6"."""
    span = re.fullmatch(r"([0-9]{1,3})-([0-9]{1,3})", key)
    return [*map(str, range(int(span[1]), int(span[2]) + 1)), key] if span else [key]


def _class_named(value: object) -> str:
    name = label_key(value)
    if name not in SENTIMENT:
        raise InputError(
            f"{listed([name])} is not a class. --label-map maps values to negative, neutral or "
            f"positive, as in {_EXAMPLE}."
        )
    return name


def choose_mapping(
    first_rows: Mapping[str, int],
    given: Mapping[str, str],
    remembered: LabelMapping | None,
    *,
    stars: bool = False,
) -> tuple[LabelMapping, bool]:
    """Find the one mapping that covers the values, and say whether a scale was assumed."""
    mapping = LabelMapping({**(remembered.classes if remembered else {}), **given})
    unknown = [key for key in first_rows if mapping.class_of(key) is None]
    if not unknown:
        return mapping if mapping.classes else LabelMapping(), False

    if remembered:
        cause = f"are outside this domain's mapping ({remembered.describe()})"
    elif any(NUMBER.fullmatch(key) for key in given):
        # Half of a scale of ten must not be completed with the meaning of five stars.
        cause = "are not all in --label-map"
    else:
        scales = fitting_scales(unknown, stars=stars)
        if len(scales) == 1:
            return LabelMapping({**scales[0], **given}), True
        cause = "fit several scales that disagree" if scales else "are not on a recognised scale"
    raise InputError(_refusal(cause, unknown, first_rows))


def _refusal(cause: str, unknown: Collection[str], first_rows: Mapping[str, int]) -> str:
    # A long value is probably a review in the wrong column, and reviews stay out of messages.
    short = sorted((key for key in unknown if len(key) <= 24 and key.count(" ") < 3), key=_order)
    found = [listed(short)] if short else []
    if len(short) < len(unknown):
        found.append(f"{len(unknown) - len(short):,} too long to show")
    rare = max(unknown, key=first_rows.__getitem__)
    example = _EXAMPLE
    if short:
        # With one value, `dict` keeps a single pair.
        pairs = {short[0]: "negative", short[-1]: "positive"}
        example = "--label-map " + repr(",".join(f"{key}={name}" for key, name in pairs.items()))
    return (
        f"The labels {cause}. Values found: {' and '.join(found)} (the last to appear is in row "
        f"{first_rows[rare]}). Say what each one means, as in {example}, or name another column "
        "with --label."
    )


def _order(key: str) -> tuple[float, str]:
    return (float(key) if NUMBER.fullmatch(key) else float("inf"), key)
