"""Split a text into clauses, each of which holds one opinion as far as wording can tell.

sentencex finds the sentences. They are cut again at strong marks and contrast words, at a comma
or "and" between two statements, and wherever they run on for too long.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sentencex

from l2pg.arrays import Array, Span
from l2pg.encoders import EncoderSpec
from l2pg.models.wording import AUXILIARIES, DEGREES, QUALITIES, SUBJECTS, VERDICTS, words_of

MAX_CHARACTERS = 240  # In a clause.
_STRETCH = 20  # The fewest characters between two pauses.
_BLOCK = 4000  # sentencex takes quadratic time over quotation marks, so it gets this much at once.

_CONTRASTS = """
    but however although whereas nevertheless aber jedoch obwohl allerdings sondern pero aunque mais
    cependant pourtant però tuttavia porém embora maar echter ale ancak fakat tetapi tapi namun но
    однако хотя لكن ولكن लेकिन मगर 하지만 그러나 그런데""".split()  # noqa: SIM905
_NOT_IN_AN_ENTITY = r"(?<!&\#\d\d)(?<!&amp)(?<!&quot)"  # Such as "&#34;", in scraped reviews.
_BREAK = re.compile(
    rf"""
    (?=\W) (?:
        (?<=[!?…。！？।؟])\s+ | (?<=\.\.)\s+ | (?<=\s\.)\s+ | (?<=\.\.)\.(?=\w)
        | {_NOT_IN_AN_ENTITY}; | [\n\r；|•—] | \s[-–]+\s | --+ | <br\s?/?>
        | (?<=,)\s(?:yet|while|except(?:\sfor|\sthat)?|unfortunately|mas|ma|ama)\b
        | (?<=けど)、 | (?<=지만)\s
    ) (?:\s?and\b)?
    | \b(?:even\s)?(?:{"|".join(_CONTRASTS)}|though(?=\s\w))\b(?!\salso\b)
      (?<!thing\sbut)(?<!\ball\sbut)(?<!\bhelp\sbut)(?<!\blast\sbut)
    | 但是 | 可是 | 不过 | 然而 | 但(?<=，但) | しかし | が、(?<=[すただいん]が、)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = re.compile(r"""(?<!\S)["'“‘(\[](?=\S)""")
_CLOSING = re.compile(r"""["'”’)\]]""")
_JOINT = re.compile(r"(?:,\s*)?(?:\band\b|\s&\s)|,(?!\d)|[，、،]", re.IGNORECASE)
_WORD = re.compile(r"n't\b|'\w+|\w+?(?=n't\b)|\w+")
_LETTER = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f300-\U0001faff]")  # Emoji hold opinions too.
_EDGE = " ,:-–*，、،"
_PAUSE = re.compile(
    r"[,:،]\s|[，、]|\s(?=\()|(?<=\))\s|\s(?=(?:because|which|when|until|unless|since|after)\s)",
    re.IGNORECASE,
)
# Where to cut what runs on, best first.
_CUTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _PAUSE.pattern,
        r"\s(?=(?:and|so|then|also|plus)\s)",
        r"\s(?=(?:i|we|they|he|she|the|my)\s)",
        r"\s",
    )
]
_CONDITIONS = words_of("if when whenever after before since because as once unless until")
_RELATIVES = words_of("which who that where how")
_JUDGING = VERDICTS | QUALITIES


class Clauses(NamedTuple):
    """A text's clauses: their characters, and a row for each in the arrays.

    `probabilities` are over the label set. `topics` are unit vectors from the encoder `space`.
    """

    spans: list[Span]
    probabilities: Array
    topics: Array
    space: EncoderSpec


def clauses(text: str) -> list[Span]:
    """Where each clause starts and ends, in order, without the words that join them.

    >>> text = "The food was great but the service was terrible."
    >>> [text[start:end] for start, end in clauses(text)]
    ['The food was great', 'the service was terrible.']
    """
    pieces = (
        _trimmed(text, *piece)
        for sentence in _sentences(text)
        for part in _between_breaks(text, *sentence)
        for statement in _statements(text, *part)
        for piece in _at_most(MAX_CHARACTERS, text, *statement)
    )
    return [piece for piece in pieces if _LETTER.search(text, *piece)]


def stretches(text: str) -> Iterator[Span]:
    """The clauses, with long ones cut again where a reader would pause."""
    for start, end in clauses(text):
        if end - start > 3 * _STRETCH:
            for pause in _PAUSE.finditer(text, start, end):
                if start + _STRETCH <= pause.end() <= end - _STRETCH:
                    yield _trimmed(text, start, pause.end())
                    start = pause.end()
        yield _trimmed(text, start, end)


def _sentences(text: str) -> Iterator[Span]:
    for start, end in _at_most(_BLOCK, text, 0, len(text)):
        block = text[start:end].encode(errors="replace").decode()  # Lone surrogates are not text.
        # It never cuts between quotation marks or brackets, and whole reviews come in them.
        block = _CLOSING.sub(" ", _OPENING.sub("A", block))
        ends = {found["end_index"] for found in sentencex.get_sentence_boundaries("en", block)}
        yield from pairwise(start + cut for cut in sorted({0, *ends, len(block)}))


def _between_breaks(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _BREAK.finditer(text, start, end):
        yield start, found.start()
        start = found.end()
    yield start, end


def _statements(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut at each comma or "and" that has a whole statement on both sides."""
    joints = [found.span() for found in _JOINT.finditer(text, start, end)]
    if joints:
        before = _words(text[start : joints[0][0]])
        waiting = bool(before) and before[0] in _CONDITIONS  # For the clause that it qualifies.
        for (cut, resumed), (stop, _) in pairwise([*joints, (end, end)]):
            after = _words(text[resumed:stop])
            opens = _opens_statement(after)
            if opens and not waiting and _is_statement(before[-40:]):
                yield start, cut
                start, before = resumed, []
                waiting = after[0] in _CONDITIONS
            elif opens and text[cut] == ",":
                waiting = False
            before += after
    yield start, end


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def _is_statement(words: list[str]) -> bool:
    if _in_another_script(words):
        return True
    if len(words) < 2 or words[-1] in ("is", "was") or words[-2] == "my":  # "My wife and I".
        return False
    return not (AUXILIARIES.isdisjoint(words) and _JUDGING.isdisjoint(words))


def _opens_statement(words: list[str]) -> bool:
    """Such as "it broke", "the staff were rude" or "very slow service", but not "very slow"."""
    if _in_another_script(words):
        return True
    if len(words) < 2 or words[0] in AUXILIARIES or words[0] in _RELATIVES:
        return False
    if words[0] in SUBJECTS or not AUXILIARIES.isdisjoint(words[1:5]):
        return True
    rest = [word for word in words if word not in DEGREES and word not in ("a", "an")]
    return 1 < len(rest) < 4 and rest[0] in _JUDGING and rest[-1] not in _JUDGING


def _in_another_script(words: list[str]) -> bool:
    """With no word lists for it, length has to serve."""
    letters = "".join(words)
    return len(letters) >= (4 if letters >= "\u3000" else 15) and letters >= "\u0370"


def _at_most(size: int, text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > size:
        first, last = start + size // 3, min(start + size, end - size // 8)
        pauses = ([found.end() for found in each.finditer(text, first, last)] for each in _CUTS)
        cut = next(filter(None, pauses), [last])[-1]
        yield start, cut
        start = cut
    yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    while start < end and (text[start].isspace() or text[start] in _EDGE + ".)"):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in _EDGE):
        end -= 1
    return start, end
