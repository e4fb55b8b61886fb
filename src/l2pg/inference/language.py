"""Stop an English-only encoder from giving confident answers about other languages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError

FOREIGN_SHARE = 0.2  # Real English exports hold a few foreign reviews. Past this share we stop.

_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-zà-ɏ]")
# Common in English reviews, and words in few other languages.
_ENGLISH = frozenset(
    """the and this that with it its you your my they have has had are were not but very from would
    will just really when what which there about than too i'm great good bad love loved like works
    work well nice best easy never does doesn didn don isn wasn one out all to of is""".split()  # noqa: SIM905
)
_AMBIGUOUS = frozenset("to of is my are will all don bad had has".split())  # noqa: SIM905
_SAMPLE = 400  # Characters judged in each text.
_ENOUGH = 20  # Letters. Shorter texts are judged together.


@dataclass
class LanguageCheck:
    """Counts over all the batches of one job."""

    encoder: EncoderSpec
    texts: int = 0
    foreign: int = 0

    def check(self, texts: Iterable[str]) -> None:
        if not self.encoder.english_only:
            return
        short = []
        for text in filter(None, texts):
            self.texts += 1
            words = _WORD.findall(text[:_SAMPLE].lower())
            letters = "".join(words)
            if len(letters) > max(2 * len(_LATIN.findall(letters)), 1):
                self.foreign += 1
            elif _plainly_english(words):
                continue
            elif len(letters) >= _ENOUGH:
                self.foreign += _plainly_foreign(words)
            elif words:
                short.append(" ".join(words))
        if len(" ".join(set(short))) >= 2 * _ENOUGH and _plainly_foreign(sorted(set(short))):
            self.foreign += len(short)
        if self.foreign > FOREIGN_SHARE * self.texts:
            raise InputError(
                f"{self.foreign:,} of {self.texts:,} texts are plainly not English, and the "
                f"encoder '{self.encoder.name}' reads only English. Use a store made with "
                "`l2pg init --encoder multilingual`, or go on anyway with --any-language."
            )


def _plainly_english(words: list[str]) -> bool:
    """Settles most texts without loading the identifier, which would slow every start."""
    common = [word for word in words if word in _ENGLISH]
    return not _AMBIGUOUS.issuperset(common) and len(common) >= 0.1 * len(words)


def _plainly_foreign(words: list[str]) -> bool:
    scores = dict(_identifier().rank(" ".join(words)))
    return bool(scores["en"] < 1e-4)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
