"""Names and hints, as users give them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from l2pg.data.cells import encodable, fold
from l2pg.errors import InputError, option

MAX_ASPECTS = 30  # In one call.
MAX_KEPT = 200  # The themes of one domain.
MAX_HINTS = 20  # For each aspect.
MAX_NAME = 80  # Characters in a name or a hint.


@dataclass(frozen=True)
class Aspect:
    """Something that a text may speak of. `hints` are other words for it."""

    name: str
    hints: tuple[str, ...] = ()


def parse_aspects(
    given: str | Iterable[str | Aspect], most: int = MAX_ASPECTS, parameter: str = "aspects"
) -> tuple[Aspect, ...]:
    """Read a list of aspects, which came as that `parameter`. In one string, commas part them.

    >>> parse_aspects("food, price:cost|value")
    (Aspect(name='food', hints=()), Aspect(name='price', hints=('cost', 'value')))
    """
    entries = given.split(",") if isinstance(given, str) else list(given)
    noun = "aspect" if parameter == "aspects" else "theme"
    aspects: dict[str, Aspect] = {}
    try:
        if not 0 < len(entries) <= most:
            raise InputError(f"Give 1 to {most} {noun}s, not {len(entries):,}.")
        for entry in entries:
            aspect = _checked(_parse(entry, noun), noun)
            if aspects.setdefault(fold(aspect.name), aspect) is not aspect:
                raise InputError(f"The {noun} '{aspect.name}' is given twice.")
    except InputError as error:
        example = option(parameter, "food,price:cost|value")
        raise InputError(f"{error} Write them as in {example}.") from None
    return tuple(aspects.values())


def theme_name(name: str) -> str:
    """A name that a user typed, made clean."""
    return _checked(Aspect(name), "theme").name


def _parse(entry: object, noun: str) -> Aspect:
    if isinstance(entry, Aspect):
        return entry
    if not isinstance(entry, str):
        raise InputError(f"Each {noun} is a string, not {type(entry).__name__}.")
    name, colon, hints = entry.partition(":")
    if "|" in name:
        raise InputError(f"The {noun} '{name.strip()}' needs a name and a colon before its hints.")
    return Aspect(name, tuple(hints.split("|")) if colon else ())


def _checked(aspect: Aspect, noun: str) -> Aspect:
    name, *hints = words = [
        " ".join(unicodedata.normalize("NFC", encodable(each)).split())
        for each in (aspect.name, *aspect.hints)
    ]
    if (longest := max(map(len, words))) > MAX_NAME:
        cause = f"A name or hint has {longest:,} characters, and the limit is {MAX_NAME}"
    elif any(unicodedata.category(char) == "Cc" for char in "".join(words)):
        cause = "A name or hint has a control character"
    elif not any(map(str.isalnum, name)):
        cause = f"One {noun} has no name"
    elif not all(any(map(str.isalnum, hint)) for hint in hints):
        cause = f"The {noun} '{name}' has a blank hint"
    elif len(hints) > MAX_HINTS:
        cause = f"The {noun} '{name}' has {len(hints):,} hints, and the limit is {MAX_HINTS}"
    else:
        return Aspect(name, tuple(hints))
    raise InputError(f"{cause}.")
