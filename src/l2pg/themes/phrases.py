"""The phrases that a file's reviews keep using, which are the only names a found theme may have.

There is no tagger: a noun is a word that often stands where nouns do, as in "the lid is".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from l2pg.arrays import Array
from l2pg.data.language import is_foreign
from l2pg.models.clause_table import ClauseTable
from l2pg.models.cues import WORD, is_unspaced, stem, words_in
from l2pg.models.topics import embed, unit
from l2pg.models.wording import QUALITIES
from l2pg.themes import words as english

LEAST_REVIEWS = 3  # That use a phrase.
_MAX_PHRASES = 600
_LANGUAGE_SHARE = 0.02  # Of all words, that a language's stop words must explain.
_SAME_MEANING = 0.78  # The cosine between a word and its translation, or a near synonym.
#: The cosine between a name and the common direction of its kind, by whether the encoder is English
#: only. A multilingual one takes any word that it hardly knows for something of a name.
_A_NAME = {True: 0.5, False: 0.62}
_THE_WHOLE = 0.42  # The cosine between what a file reviews and its mean.
_TOKEN = re.compile(rf"\S+@\S+|(?:https?:|www\.)\S+|[@#]\w+|(?:{WORD.pattern})(?:-\w+)*|\S")
_KINDS = (english.PEOPLE, english.PLACES, english.KINDS_OF_PEOPLE, english.KINDS_OF_PLACES)
_VAGUE = frozenset(map(stem, english.VAGUE))


class Phrase(NamedTuple):
    """`name` is how the clauses in `rows` most often write it, and `topic` is its vector.

    `noun` is the share of them where it stands as a noun does.
    """

    name: str
    rows: Array
    reviews: int
    noun: float
    topic: Array


class Lexicon(NamedTuple):
    """A file's phrases, commonest first, and what it reviews.

    That is the vectors of its `brands`, and its `goods`, such as the "kettle" of "this kettle".
    """

    phrases: list[Phrase]
    brands: Array
    goods: list[Phrase]


class _Use(NamedTuple):
    form: str
    as_noun: bool


def read_lexicon(table: ClauseTable, centre: Array) -> Lexicon:
    clauses = table.clauses()
    tokens = [_TOKEN.findall(clause) for clause in clauses]
    foreign = frozenset() if table.space.english_only else _stop_words(clauses)
    reviews = len(np.unique(table.owners))
    names, brands, goods = _names(table, tokens, english.FUNCTION_WORDS | foreign, reviews)
    goods += _wholes(table, tokens, centre)
    names |= {form for word in goods for form in (word, f"{word}s")}

    uses = defaultdict[str, dict[int, _Use]](dict)
    for row, words in enumerate(tokens):
        for key, use in _uses(words, names, foreign):
            uses[key].setdefault(row, use)
    least = max(LEAST_REVIEWS, reviews // 500)
    counts = {
        key: len(set(table.owners[list(rows)].tolist()))
        for key, rows in uses.items()
        if len(rows) >= least
    }
    keys = sorted((key for key in counts if counts[key] >= least), key=lambda k: (-counts[k], k))
    forms = {key: _usual(uses[key].values()) for key in keys[:_MAX_PHRASES]}

    vocabulary = {word for form in forms.values() for word in form.lower().split()}
    topics = _Topics(table, centre, [*map(str.lower, forms.values()), *vocabulary, *brands, *goods])
    barred = topics.no_subjects(sorted(vocabulary - english.FUNCTION_WORDS))
    phrases = [
        Phrase(
            form,
            np.array(list(uses[key])),
            counts[key],
            float(np.mean([use.as_noun for use in uses[key].values()])),
            topics.of([form.lower()])[0],
        )
        for key, form in forms.items()
        if barred.isdisjoint(form.lower().split()) and not topics.means_one_of(form.lower(), goods)
    ]
    held = [set(map(str.lower, words)) for words in tokens] if goods else []
    holders = {word: np.flatnonzero([word in each for each in held]) for word in goods}
    return Lexicon(
        phrases,
        topics.of(brands),
        [Phrase(word, rows, len(rows), 1, topics.of([word])[0]) for word, rows in holders.items()],
    )


class _Topics:
    """Words' vectors, as seen from the centre."""

    def __init__(self, table: ClauseTable, centre: Array, texts: Sequence[str]) -> None:
        self._listed = english.NO_SUBJECTS
        if not table.space.english_only:  # The English lists then serve for any language.
            self._listed |= english.FUNCTION_WORDS | english.VAGUE
        every = sorted({*texts, *self._listed, *chain(*_KINDS)})
        self._points = dict(zip(every, unit(embed(every, table.space) - centre), strict=True))
        self._width, self._a_name = len(centre), _A_NAME[table.space.english_only]

    def of(self, texts: Sequence[str]) -> Array:
        return np.array([self._points[text] for text in texts], np.float32).reshape(-1, self._width)

    def means_one_of(self, word: str, others: Sequence[str]) -> bool:
        """A longer form, as "application" is of "app", need not be so near."""
        least = [_SAME_MEANING - 0.1 * word.startswith(other) for other in others]
        return " " not in word and bool((self.of(others) @ self._points[word] > least).any())

    def no_subjects(self, words: Sequence[str]) -> set[str]:
        """People, places and dates, which need have no capital."""
        points = self.of(words)
        kinds = points @ unit(np.array([self.of(sorted(each)).sum(axis=0) for each in _KINDS])).T
        named = kinds[:, :2].max(axis=1) > np.maximum(kinds[:, 2:].max(axis=1), self._a_name)
        listed = (points @ self.of(sorted(self._listed)).T).max(axis=1) > _SAME_MEANING
        return {
            word
            for word, barred in zip(words, named | listed, strict=True)
            if barred and stem(word) not in _VAGUE
        }


def _names(
    table: ClauseTable, tokens: Sequence[Sequence[str]], small: frozenset[str], reviews: int
) -> tuple[set[str], list[str], list[str]]:
    """Words that are no subjects, and the commonest brands and goods, as in "this kettle"."""
    inside, capitals, pointed, counts = (Counter[str]() for _ in range(4))
    for row, words in enumerate(tokens):
        titled = sum(word.istitle() for word in words)
        # A heading has capitals throughout, and German gives one to every noun.
        telling = titled <= 0.6 * len(words) and (
            table.space.english_only or not is_foreign(table.texts[table.owners[row]])
        )
        for before, word in pairwise(["", *words]):
            if (key := word.lower()) not in small and word[0].isalpha():
                counts[key] += 1
                pointed[key] += before.lower() in english.POINTERS
                if telling and before.isalnum() and not word.isupper():
                    inside[key] += 1
                    capitals[key] += word.istitle()
    proper = {word for word in counts if capitals[word] >= max(2, 0.4 * inside[word])}
    goods = {
        word
        for word, count in counts.items()
        if pointed[word] >= max(3, 0.008 * reviews, min(0.2 * count, 0.12 * reviews))
    }

    def common(words: set[str]) -> list[str]:
        often = (word for word in words if counts[word] >= max(3, 0.03 * reviews))
        return sorted(often, key=lambda word: (-counts[word], word))[:8]

    barred = {form for word in proper | goods for form in (word, f"{word}s")}
    return barred, common(proper), common(goods - proper)


def _wholes(table: ClauseTable, tokens: Sequence[Sequence[str]], centre: Array) -> list[str]:
    """Those that the file uses often, and that lie nearest to the middle of all that it says."""
    counts = Counter(word.lower() for words in tokens for word in words)
    least = max(3, 0.02 * len(np.unique(table.owners)))
    often = sorted(word for word, count in counts.items() if count >= least)
    wholes = [word for word in often if word in english.VISITS]
    if words := [word for word in often if word.removesuffix("s") in english.WHOLES]:
        middle = unit(table.topics.mean(axis=0) - centre)
        likeness = unit(embed(words, table.space) - centre) @ middle
        wholes += compress(words, likeness > max(_THE_WHOLE, 0.8 * likeness.max()))
    return wholes


def _uses(
    words: Sequence[str], names: set[str], foreign: frozenset[str]
) -> Iterator[tuple[str, _Use]]:
    """Each run of a few words that could name a subject, under its stems."""
    lower = [*map(str.lower, words), "", "", ""]

    def content(word: str) -> bool:
        if len(word) < 2 or word in english.FUNCTION_WORDS or word in foreign:
            return False
        return word[0].isalpha() and _is_plain(word) and word not in names

    fit = [*map(content, lower)]
    for first, word in enumerate(words):
        if is_unspaced(word):  # Most Chinese words have two characters.
            pairs = [word] if "\u30a0" <= word < "\u3100" else words_in(word)
            yield from ((pair, _Use(pair, True)) for pair in pairs if _is_noun(pair, foreign))
            continue
        if not fit[first]:
            continue
        second, third = lower[first + 1 : first + 3]
        sizes = [1] + [2] * (fit[first + 1] or second in english.PARTICLES)
        if second in english.LINKS and (fit[first + 2] or third == "use"):
            sizes.append(3 + (lower[first + 3] in english.PARTICLES))  # "Easy to set up".
        for size in sizes:
            stems = [stem(each.replace("-", "")) for each in lower[first : first + size]]
            if all(each in _VAGUE or not ok for each, ok in zip(stems, fit[first:], strict=False)):
                continue
            opened = lower[first - 1] in english.BEFORE_NOUNS or lower[first - 1] in foreign
            as_noun = lower[first + size] in english.BE or (opened and not fit[first + size])
            as_noun = as_noun or len(words) == size or word >= "\u0370"
            as_noun = as_noun and lower[first + size - 1] not in QUALITIES
            yield " ".join(stems), _Use(" ".join(words[first : first + size]), as_noun)


def _is_plain(word: str) -> bool:
    """Not a code or an address."""
    return word.isalpha() or not re.search(r"[\d@:./_]", word)


def _is_noun(pair: str, foreign: frozenset[str]) -> bool:
    return len(pair) > 1 and pair not in foreign and min(pair) >= "\u30a0"


def _usual(uses: Collection[_Use]) -> str:
    """The commonest form, with more weight for nouns and plurals: a heading says "Delays"."""
    counts = Counter[str]()
    for form, as_noun in uses:
        counts[form.lower()] += (1 + 4 * as_noun) * (1 + form.endswith("s"))
    best = max(sorted(counts), key=counts.__getitem__)
    written = Counter(form for form, _ in uses if form.lower() == best)
    first, *rest = max(sorted(written, reverse=True), key=written.__getitem__).split()
    return " ".join([first.lower() if first.istitle() else first, *rest])


def _stop_words(clauses: Sequence[str]) -> frozenset[str]:
    """Those of the other languages that the clauses seem to be in.

    The lists hold some nouns too, which give themselves away by following a short word of theirs.
    """
    split = list(map(words_in, clauses))
    counts = Counter(chain.from_iterable(split))
    least = _LANGUAGE_SHARE * counts.total()
    lists = [frozenset(get_stop_words(name)) for name in AVAILABLE_LANGUAGES if name != "english"]
    found = english.FUNCTION_WORDS
    while max(explained := [sum(counts[word] for word in each - found) for each in lists]) > least:
        found |= lists[explained.index(max(explained))]
    following = Counter(
        word
        for words in split
        for before, word in pairwise(words)
        if before in found and len(before) < 4
    )
    nouns = {word for word in found if len(word) > 4 and following[word] > 0.75 * counts[word]}
    return found - english.FUNCTION_WORDS - nouns
