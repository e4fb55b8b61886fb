"""What a column's name says about its job."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from l2pg.data.cells import fold


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEXT = _words(
    "text body content review sentence tweet texte texto testo tekst avis rezension resena "
    "recensione recenzja отзыв текст 评论 レビュー 리뷰"
)
REMARK = _words(
    "comment feedback message opinion verbatim remark phrase kommentar "
    "commentaire comentario commento opinia комментарии コメント"
)
# The review in a survey, but the shop's reply elsewhere: only content can say which.
RESPONSE = _words("response answer")
TITLE = _words("title summary headline heading subject titel titre titulo")
SENTIMENT = _words("label sentiment polarity sentimiento sentimento stimmung")
RATING = _words("rating star score overall bewertung sterne etoile estrella calificacion ocena")
VERDICT = _words("recommend recommended recommendation liked voted class target gold y positive")
# Words that leave a name's meaning as it is: "customer_review" is as good as "review".
FILLER = _words("customer user verified full raw original overall review your the of")
# Columns that are about a review, or made by a model, and so are neither its text nor its label.
ASIDE = _words(
    "id index unnamed url link name date time timestamp created updated author reviewer language "
    "lang version reply developer owner seller count number length vote helpful helpfulness "
    "useful thumb prediction predicted pred confidence probability p explanation average avg "
    "draft outer"
)
_KNOWN = TEXT | REMARK | RESPONSE | TITLE | SENTIMENT | RATING | VERDICT | FILLER | ASIDE


def words(name: str) -> frozenset[str]:
    """Split a name such as "reviewText" or "Star Ratings" into plain, singular words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    found = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", bare))
    return frozenset(word if word in _KNOWN else word.removesuffix("s") for word in found)


def only(name: frozenset[str], meaning: frozenset[str]) -> bool:
    """Say whether a name has this meaning and no other."""
    return bool(name & meaning) and name <= meaning | FILLER | TEXT


def is_known(name: str) -> bool:
    """Say whether this is a usual name for a column, rather than a phrase with such a word."""
    if len(name) > 40 or name.rstrip().endswith((".", "!")):
        return False
    found = words(name)
    return found <= _KNOWN and bool(found - (FILLER - TEXT - RATING) - {"p", "y"})


def is_text_name(name: str) -> bool:
    """Say whether this is a usual name for a column of reviews."""
    return is_known(name) and only(words(name), TEXT | REMARK | RESPONSE)


def free_name(name: str, taken: Iterable[str]) -> str:
    """Give `name`, or if a column has it already, `name_2`, `name_3` and so on."""
    used = {fold(other) for other in taken}
    candidate, number = name, 1
    while fold(candidate) in used:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def unique_names(columns: Sequence[str]) -> list[str]:
    """Rename repeated columns, for formats that key on names. The first keeps its name."""
    unique: dict[str, None] = {}
    for name in columns:
        unique[free_name(name, [*columns, *unique]) if name in unique else name] = None
    return list(unique)
