"""What a survey's question asks for, which decides how its answers count."""

import re
from typing import Literal

from l2pg.data.answers import is_non_answer
from l2pg.data.labels import NEGATIVE, POSITIVE

Asks = Literal["faults", "praise"] | None

_FAULTS = re.compile(
    r"\b(?:improv\w*|better|differently|change[ds]?|suggest\w*|dislik\w*|least|worst|wrong|missing"
    r"|disappoint\w*|frustrat\w*|dissatisf\w*|cons)\b"
    r"|n[o'’]t (?:you )?(?:like|enjoy|go well)\b"
)
_PRAISE = re.compile(
    r"\b(?:(?:like|love|enjoy|value)d? (?:the )?(?:most|best)|best (?:part|thing)|favou?rite|pros"
    r"|(?:did|do) you (?:like|love|enjoy)(?!.* (?:least|to)\b)|(?:was|is|were) good"
    r"|(?<!n[o'’]t )(?:go|went|do|did|done|doing) well|satisfied(?= and| or))\b"
)
_HEADING = re.compile(r"(?:\w+ ){0,2}(?:improvements?|suggestions?|dislikes|cons|pros)")
_WISH = re.compile(
    r"\b(?:would (?:\w+ )?(?:be|been|like|love|help|prefer)|could (?:be|have|of|do|use)|should"
    r"|needs? (?:to be|more|better)|wish|please|maybe|perhaps)\b|^\W*(?:more|better|less|fewer)\b",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"(?i)\b(?:nothing|(?:n['’]?o?t|unable to) (?:think|fault)|no complaints?)\b")
_PAST = re.compile(
    r"(?i)\b(?:was|were|had|did|went|got|told|said|took|came|rang|(?:i|we|they) \w+ed)\b"
)
_PLAINLY = 0.7  # The chance of a tone at which an answer goes against its question.


def asked_for(question: str) -> Asks:
    """Most questions, and every plain column of reviews, ask for neither.

    >>> [asked_for(each) for each in ("What could we improve?", "What was good?", "Why?")]
    ['faults', 'praise', None]
    """
    words = " ".join(question.casefold().replace("_", " ").split())
    if len(words.split()) < 3 and not _HEADING.fullmatch(words) and "?" not in words:
        return None
    faults, praise = bool(_FAULTS.search(words)), bool(_PRAISE.search(words))
    return None if faults == praise else "faults" if faults else "praise"


def tells_of_the_past(said: str) -> bool:
    """A request is a wish, an order or a bare noun. What merely happened may be no fault at all."""
    return bool(_PAST.search(said))


def tone_as_answer(
    asks: Asks, said: str, unhappy: float, happy: float, in_story: bool = False
) -> tuple[str | None, float] | None:
    """The tone that the question gives to what was `said`, and its chance, or None for its own.

    "Parking" is a complaint where faults are asked for, and so is "More of it would be great".
    But a neutral clause `in_story` only sets the scene.
    """
    if asks and is_non_answer(said):
        return None, 0.0
    if asks == "faults" and not _NOTHING.search(said):
        if _WISH.search(said):
            return NEGATIVE, max(1 - happy, _PLAINLY)
        if happy < _PLAINLY and not in_story:
            return NEGATIVE, unhappy if tells_of_the_past(said) else 1 - happy
    if asks == "praise" and unhappy < _PLAINLY and not in_story:
        return POSITIVE, 1 - unhappy
    return None
