"""Tell which texts an English-only encoder cannot read.

Cheap tests come first, because the identifier is slow, and slow to load.
"""

import re
import threading
import unicodedata
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from l2pg.errors import InputError
from l2pg.files import cache_folder, replacing

_OPENING = 120  # Characters that settle most English texts,
_OPENING_WORDS = 2  # with more than this many different English words among them.
_SAMPLE = 400  # Characters judged otherwise.
_ENGLISH_SHARE = 0.25  # Of the words. It leaves room for names, dishes and typos.
_ODDS = 10  # How much likelier than English another language must be,
_ODDS_IF_DOUBTFUL = 40  # with fewer than three words or with an English one,
_ODDS_IF_NAME = 250  # and for what may name a product or a dish.

_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|@[\w.]+|\b[a-z]*\d[a-z\d]*\b")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_SMALL_INITIAL = re.compile(r"(?<![\w'])[a-z]")
_LATIN = re.compile("[a-z'\u00c0-\u02ff\u1e00-\u1eff]")

# Common in English opinions, and rare in other languages.
_ENGLISH = frozenset(
    """
    about above after again always and another any anyone anything are around away back because been
    before being both but can cannot could does doesnt doing dont down each else enough ever every
    everyone everything few first from have here him his how i'd i'll i'm i've if into it it's its
    much must never next none not nothing now of off only other our out own really same she should
    some something soon still such than that that's the their them then there these they this those
    though through too two three four five under until up very way well were what when where which
    while who why with without would yes yet you your

    arrived avoid bought break breaks broke broken buy came cried didnt died disappointed enjoy
    enjoyed expected failed fails feel feels fell fit fits get gets give go goes going gone gonna
    got hate hated help keep know leaks like liked likes look looks lost love loved loves made make
    makes need needs paid pay read received recommend recommended refund return returned said save
    say see seems sent smells sounds stay stopped sucks tastes thank thanks think took tried try use
    used wait wanted waste went work worked working works

    amazing annoying average awesome awful bad beautiful best better big bland boring brilliant
    cheap clean cold comfortable cute damaged dead decent defective delicious difficult dirty
    disappointing dry dull easy excellent expensive fantastic faulty favorite favourite flimsy fresh
    friendly fun funny garbage good great happy hard helpful high hot junk late little long loud
    lousy low nasty new nice noisy okay old outstanding overpriced perfect pleased poor pretty quick
    quiet right rubbish rude sad satisfied short slow small soggy stale strong sturdy sweet tasty
    trash ugly unhappy weak wonderful worse worst worth wrong yuck yum yummy

    battery book customer day days delivery device experience food gift hours issues life money
    movie people phone picture price purchase quality room screen shipping size sound staff stars
    story stuff thing things today value weeks year years

    bruh dunno gotta idk kinda luv meh nah ngl nope tbh wanna
    """.split()  # noqa: SIM905
)
# These are words in other languages too, so they count only beside one of the above.
_SHARED = frozenset(
    """a all also am an as at ate be by come did do fast fine for had has he her i in is just me
    more most my no on one or over place product service so to top us want was we week will
    """.split()  # noqa: SIM905
)
_ENGLISH_ENDING = re.compile(r"[a-z]{2}(?:n't|ously|fully|[et]ly|ful|ious|ness|ought|ight)$")

# Latin-script languages that are likely in reviews. Rarer ones are taken for a neighbour, and
# with them in the running the identifier takes odd English for Scots or Pidgin.
_LANGUAGES = (  # noqa: SIM905
    "en af az ca cs da de es et eu fi fr hr hu id is it lt lv ms nl no pl pt ro sk sl sq sv sw "
    "tl tr uz vi"
).split()
_MODEL = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")
_LOADING = threading.Lock()


def is_foreign(text: str) -> bool:
    """Whether a text is clearly in a language other than English. A doubtful one is not.

    >>> is_foreign("Pésimo servicio"), is_foreign("Tasty pollo asado"), is_foreign("5/5")
    (True, False, False)
    """
    opening = text[:_OPENING]
    first = opening.lower().split()
    known = len(_ENGLISH.intersection(first))
    if known > min(_OPENING_WORDS, _ENGLISH_SHARE * len(first)) and opening.isascii():
        return False
    sample = unicodedata.normalize("NFKC", text[:_SAMPLE]).replace("’", "'")
    words = _WORD.findall(_NOT_PROSE.sub(" ", sample.lower()))
    english = [word for word in words if word in _ENGLISH or _ENGLISH_ENDING.search(word)]
    if not sample.isascii():
        if _in_another_script(words, english):
            return True
        words = [word for word in words if _LATIN.match(word)]
    if english:
        english += [word for word in words if word in _SHARED]
    if len(english) > _ENGLISH_SHARE * len(words) or _says_too_little(words):
        return False
    if sample.isascii() and (english or not _SMALL_INITIAL.search(sample)):
        return _is_likelier_foreign(words, _ODDS_IF_NAME)
    return _is_likelier_foreign(words, _ODDS_IF_DOUBTFUL if english or len(words) < 3 else _ODDS)


def _says_too_little(words: list[str]) -> bool:
    letters = "".join(words)
    return len(letters) < 4 or (len(words) == 1 and letters.isascii())


def _is_likelier_foreign(words: list[str], odds: float) -> bool:
    with _LOADING:
        identifier = _identifier()
    ranking = identifier.rank(f" {' '.join(words)} ")
    return bool(ranking[0][1] > odds * dict(ranking)["en"])


def _in_another_script(words: list[str], english: list[str]) -> bool:
    """Latin brand names may outnumber its letters, and one repeated letter is an emoticon."""
    letters = "".join(words)
    others = _LATIN.sub("", letters)
    return len(set(others)) > 1 and len(others) > max(len("".join(english)), len(letters) / 5)


@cache
def _identifier() -> Any:
    """Unpacking its model takes half a second, so the cache keeps our languages' part unpacked."""
    from zipfile import BadZipFile

    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    name = f"languages-{__version__}-{zlib.crc32(repr(_LANGUAGES).encode()):08x}.npz"
    unusable = OSError, EOFError, ValueError, KeyError, BadZipFile  # The archive has checksums.
    with suppress(*unusable), (cache_folder() / name).open("rb") as file, np.load(file) as kept:
        return LanguageIdentifier(
            kept["nb_ptc"],
            kept["nb_pc"],
            kept["nb_classes"].tolist(),
            kept["tk_nextmove"].data,
            kept["tk_output"].tolist(),
            norm_probs=True,
            tk_row=kept["tk_row"].tolist(),
        )
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES)
    with suppress(OSError, InputError):  # Without a cache it is only slower.
        cache_folder().mkdir(parents=True, exist_ok=True)
        with replacing(cache_folder() / name) as stream:
            np.savez(stream, **{part: getattr(identifier, part) for part in _MODEL})
    return identifier
