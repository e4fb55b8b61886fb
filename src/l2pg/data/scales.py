"""The spellings and scales of labels that are recognised without a label map."""

import re
from collections.abc import Collection

from l2pg.data.cells import ERROR_CELLS, NUMBER, cell_text, fold, unprotect
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, SENTIMENT

NAMES = {name: name for name in SENTIMENT}
STARS = {"1": NEGATIVE, "2": NEGATIVE, "3": NEUTRAL, "4": POSITIVE, "5": POSITIVE}
BINARY = {"0": NEGATIVE, "1": POSITIVE}
RECOMMENDED = {"not recommended": NEGATIVE, "recommended": POSITIVE}
PROMOTERS = {"detractor": NEGATIVE, "passive": NEUTRAL, "promoter": POSITIVE}
_SCALES = (
    BINARY,
    {"-1": NEGATIVE, "0": NEUTRAL, "1": POSITIVE},
    {"0": NEGATIVE, "1": NEUTRAL, "2": POSITIVE},
    STARS,
    {"false": NEGATIVE, "true": POSITIVE},
    {"no": NEGATIVE, "yes": POSITIVE},
    RECOMMENDED,
    PROMOTERS,
)
_EVEN = {"0": NEGATIVE, "2": NEUTRAL, "4": POSITIVE}
_NET_PROMOTER = {str(n): NEGATIVE if n < 7 else NEUTRAL if n < 9 else POSITIVE for n in range(11)}
_TENS = {f"{key}0": name for key, name in STARS.items()}
# What people and programs put in a label cell that has no label.
BLANK_LABELS = frozenset({"", "-", "?", "n/a", "na", "<na>", "nan", "none", "null"})
NO_LABEL = BLANK_LABELS | set(map(fold, ERROR_CELLS))

_SPELLINGS = {
    "neg": NEGATIVE,
    "-ve": NEGATIVE,
    "neu": NEUTRAL,
    "neut": NEUTRAL,
    "neutr": NEUTRAL,
    "ntr": NEUTRAL,
    "pos": POSITIVE,
    "+ve": POSITIVE,
    **{f"{group}s": group for group in PROMOTERS},
    "recommend": "recommended",
    "not recommend": "not recommended",
    "do not recommend": "not recommended",
}
_STAR_PHRASE = re.compile(
    r"(?:rated )?([0-9](?:[.,][0-9]+)?) ?(?:(?:stars? )?(?:out of|of|/) ?5(?:[.,]0)?(?: stars?)?"
    r"|-?stars?|[★⭐])"
)
_STAR_ROW = re.compile(r"([★⭐]{1,5})☆{0,4}")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PROMOTER_NAME = re.compile(r"\b(?:nps|net promoter|(?:likely|likelihood)\b.* recommend)\b")
_ANCHORED = re.compile(r"([0-9]{1,2}) ?[-\u2013\u2014:=.()] ?([^\W\d].{0,40})")
_ANCHOR_WORDS = {
    NEGATIVE: r"disagree|dissatisfied|unsatisfied|unlikely|poor|bad|terrible|worst|negative",
    NEUTRAL: r"neutral|average|fair|ok|okay|neither \w+ nor \w+",
    POSITIVE: r"agree|satisfied|likely|good|great|excellent|best|positive",
}


def label_key(cell: object) -> str:
    """Reduce the spellings of one label to one: "4,0" is "4", and "4 out of 5" is "4 stars"."""
    key = fold(unprotect(cell_text(cell))).removeprefix("__label__")
    key = key.replace("\u2212", "-").replace("\ufe0f", "").replace("_", " ")
    key = " ".join(key.split()).rstrip(". ")
    if NUMBER.fullmatch(key):
        return _number(key)
    if match := _STAR_PHRASE.fullmatch(key):
        return f"{_number(match[1])} stars"
    if (match := _STAR_ROW.fullmatch(key)) and len(key) <= 5:
        return f"{len(match[1])} stars"
    return _SPELLINGS.get(key, key)


def _number(text: str) -> str:
    return f"{float(text.replace(',', '.')) + 0.0:.15g}"  # Adding zero turns -0 into 0.


def point(key: str) -> str:
    """Give the number of a scale's point that carries words, as "7 - agree" does, or the key."""
    match = _ANCHORED.fullmatch(key)
    return _number(match[1]) if match else key


def _as_star(key: str) -> str:
    """Drop a point's words only if they agree with five stars. Some scales run the other way."""
    match = _ANCHORED.fullmatch(key)
    if not match or match[1] not in STARS:
        return key.removesuffix(" stars")
    words = rf"(?:(?:very|strongly|extremely|somewhat) )?(?:{_ANCHOR_WORDS[STARS[match[1]]]})\)?"
    return match[1] if re.fullmatch(words, match[2]) else key


def is_label(key: str) -> bool:
    """Say whether a value belongs to any recognised scale."""
    return key in NAMES or any(key.removesuffix(" stars") in scale for scale in _SCALES)


def says_sentiment(key: str) -> bool:
    """Say whether a value could be nothing but a verdict, unlike "1" or "yes"."""
    return key in NAMES or key in RECOMMENDED or key in PROMOTERS or key.endswith(" stars")


def is_value(text: str) -> bool:
    """Say whether a cell is a label, a number or a date, and so neither prose nor a name."""
    if len(text) > 40:
        return False
    return bool(re.fullmatch(r"\s*[+-]?\d[\d\s.,:/+TZ-]*", text)) or is_label(label_key(text))


def name_words(column: str) -> str:
    """A name such as "reviewDate" or "NPS_Score" as words in lower case."""
    return " ".join(_NAME_WORD.findall(column)).lower()


def is_net_promoter(keys: Collection[str], column: str) -> bool:
    """Say whether a column is named for the Net Promoter question, and runs from 0 to 10."""
    points = set(map(point, keys))
    on_scale = points <= set(_NET_PROMOTER) and any(int(key) > 5 for key in points)
    # The question is also asked on a scale of seven.
    reaches = "likel" not in column.lower() or not points.isdisjoint({"8", "9", "10"})
    return on_scale and reaches and bool(_PROMOTER_NAME.search(name_words(column)))


def fitting_scales(keys: Collection[str], column: str = "") -> list[dict[str, str]]:
    """List the readings of these values, which the name of their column may settle."""
    values = set(keys) - set(NAMES)
    if not values:
        return [NAMES]
    if is_net_promoter(values, column):
        return [_NET_PROMOTER]
    if "nps" in name_words(column).split() and all(map(NUMBER.fullmatch, values)):
        return []  # Low scores alone, or numbers for the three groups. They are not stars.
    stars = not {"star", "stars"}.isdisjoint(name_words(column).split())
    bare = set(map(_as_star, values))
    if bare != values or (stars and bare <= set(STARS)):
        return [STARS] if bare <= set(STARS) else []
    if values == set(BINARY):
        return [BINARY]
    # Without their higher values, these two would be stars, 0/1/2, or the top of a scale of ten.
    if {"0", "4"} <= values <= set(_EVEN) and not stars:
        return [_EVEN]
    if len(values) > 1 and values <= set(_TENS) and values & {"40", "50"}:
        return [_TENS]
    # Classes are often numbered from 1, so low numbers alone need not be stars.
    numbered = {"1": NEGATIVE, "2": NEUTRAL, "3": POSITIVE}
    return [scale for scale in (*_SCALES, numbered) if values <= set(scale)]
