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
RATING = _words(
    "rating star score overall nps csat bewertung sterne etoile estrella calificacion ocena"
)
VERDICT = _words("recommend recommended recommendation liked voted class target gold y positive")
QUESTION = _words("question prompt frage pregunta")
SUBJECT = _words("category topic theme class tag intent code type reason")
PERSON = _words("customer user reviewer guest patient respondent client member buyer passenger")
CONTACT = _words("name address email mail phone telephone mobile postcode handle username")
# Words that leave a name's meaning as it is: "customer_review" is as good as "review".
FILLER = PERSON | _words("verified full raw original overall review your the of out given")
# Columns that are about a review, or made by a model, and so are neither its text nor its label.
ASIDE = _words(
    "id index unnamed url link name date time timestamp created updated author language "
    "lang version reply developer owner seller count number length vote helpful helpfulness "
    "useful thumb prediction predicted pred confidence probability p explanation average avg "
    "draft outer"
)
_KNOWN = TEXT | REMARK | RESPONSE | TITLE | SENTIMENT | RATING | VERDICT | FILLER | ASIDE
_ASKING = re.compile(
    r"(?i)\W*(?:q?[0-9]+\w?\W+)?(?:(?:please|tell us|describe|explain)\b.* (?:you|your|us|why)\b"
    r"|any\w* (?:other |further |else|comments|suggestions).*\?"
    r"|(?=.*\?)(?!.*\b(?:i|my|me)\b).*\b(?:you|your|we|our|improved?|better|wir|sie|vous|nous|usted"
    r"|podemos)\b)"
)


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


def is_question(name: str) -> bool:
    """Say whether this is worded as a survey asks, and not as a reviewer does."""
    return len(name) <= 300 and "!" not in name and bool(_ASKING.match(" ".join(name.split())))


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
