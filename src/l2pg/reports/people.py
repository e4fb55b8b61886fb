"""Find people's names in reviews, by their titles and by lists of first names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from faker.providers.person import en_GB, en_IE, en_IN, en_NZ, en_US, es_ES, fr_FR, it_IT, pl_PL

from l2pg.reports.details import NAME, Detail

_LOCALES = (en_US, en_GB, en_IE, en_IN, en_NZ, es_ES, fr_FR, it_IT, pl_PL)
_MONTHS = {"April", "May", "June", "August"}
_FIRST_NAMES = {name for each in _LOCALES for name in each.Provider.first_names} - _MONTHS
_SAMPLE = 500_000  # Characters, in which to see how a file uses each word.
_AS_THING = 0.1  # A word is no name if more of its uses than this are those of a thing or a place.

_WORD = r"[A-ZÀ-Þ](?:['’][A-Z])?[a-zß-ÿ]{1,20}(?:-?[A-Z][a-z]{1,20})?\b"
_TITLED = re.compile(
    r"\b(?:(?:Mrs?|Ms|Mx|Dr|Prof|(?i:mrs?|dr))\.? ?|(?:Miss|Doctor|Nurse|Sister|Professor) "
    r"|(?i:my name is|my name['’]s|(?:kind |best )?regards,?|sincerely,|signed,)\s)"
    rf"(?P<it>(?:[A-Z]\.? )?{_WORD}(?: {_WORD})?)"
)
_CAPITALISED = re.compile(rf"\b(?P<first>{_WORD})(?=(?P<last> {_WORD}| [A-Z]\.)?)")
_BEFORE_A_THING = re.compile(
    r"\b(?:the|an?|my|our|this|new|in|at|near|on|during|last|next|since|until|st|san|hotel)\.? $",
    re.IGNORECASE,
)
_AS_PLACE = re.compile(
    r"(?: [A-Z]\w+)? (?i:street|road|rd|avenue|square|market|palace|station|hotel|hospital"
    r"|infirmary|bridge|beach|airport)\b|['’]s Day\b"
)
#: A word that opens a sentence has a capital anyway, so it must go on as a person would.
_AS_SUBJECT = re.compile(r",? (?:w(?:as|ere|ho|ent)|is|ha[sd]|did|at|from|in|and|the|\w+ed)\b|\W*$")


class People:
    """The names in one file's reviews. Its own use of words shows "Alexa" or "Bill" to be none."""

    def __init__(self, texts: Sequence[str]) -> None:
        step = sum(map(len, texts)) // _SAMPLE + 1
        sample = "\n".join(text[:_SAMPLE] for text in texts[::step])
        uses = self._uses = Counter(re.findall(r"[^\W\d_]+", sample))
        things = Counter(
            match["first"]
            for match in _CAPITALISED.finditer(sample)
            if _BEFORE_A_THING.search(_before(match))
        )
        self._names = {
            name
            for name in _FIRST_NAMES
            if things[name] <= max(1, _AS_THING * uses[name]) and not self._is_word(name)
        }

    def find(self, text: str) -> Iterator[Detail]:
        for match in _TITLED.finditer(text):
            if not self._is_word(match["it"].split()[0]) or match["it"].split()[0] in self._names:
                yield Detail(*match.span("it"), NAME)
        for match in _CAPITALISED.finditer(text):
            before = _before(match)
            if match["first"] not in self._names or _BEFORE_A_THING.search(before):
                continue
            if _AS_PLACE.match(text, match.end()):
                continue
            last = match["last"] if match["last"] and not self._is_word(match["last"][1:]) else ""
            opens = before.rstrip()[-1:] in ("", ".", "!", "?")
            if last or not opens or _AS_SUBJECT.match(text, match.end()):
                yield Detail(match.start(), match.end() + len(last), NAME)

    def _is_word(self, word: str) -> bool:
        return self._uses[word.lower()] > self._uses[word]


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 10, 0) : match.start()]
