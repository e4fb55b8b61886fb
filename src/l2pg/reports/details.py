"""Find the personal details in a review, so that a report can be forwarded without them.

Each pattern is linear in the text's length: it starts only where a word does, and its repeats
are bounded.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import phonenumbers

EMAIL, PHONE, CARD, CODE = "e-mail address", "phone number", "card number", "code"
ADDRESS, HANDLE, LINK, NUMBER, NAME = "address", "handle", "link", "number", "name"


class Detail(NamedTuple):
    start: int
    end: int
    kind: str


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_AT = r"(?:\s?(?:[@＠]|[(\[{<*_-] ?(?:at?|@) ?[)\]}>*_-])\s?|(?-i:\sAT\s(?=[a-z])))"
_SPELLED_DOT = r"(?:\s?[(\[{<*_-] ?(?:dot|\.) ?[)\]}>*_-]\s?|\sdot\s)"
_LOCAL = rf"(?<![\w.+&-])\w[\w.+'%&=-]{{0,63}}(?:{_SPELLED_DOT}\w{{1,30}}){{0,2}}"
_DOT = rf"(?:\.|{_SPELLED_DOT})"
_PROVIDER = _any("gmail googlemail hotmail outlook yahoo icloud aol proton(?:mail)? gmx")
_DOMAIN = rf"[^\W\d][\w-]{{0,62}}(?:{_DOT}[\w-]{{1,63}}){{0,4}}"
_ENDING = _any("com? org net edu gov")
_EMAILS = [
    rf"(?:mailto:)?{_LOCAL}[@＠](?:[^\W\d]|\d{{2,9}}\.?[^\W\d]{{2}})[\w-]{{1,62}}(?:[.,][\w-]{{1,63}}){{0,5}}",
    rf"(?i)(?![\d.]+\s){_LOCAL}{_AT}{_DOMAIN}(?:{_DOT}[a-z]{{2,}}|\s?[.,]?\s{_ENDING})\b",
    rf"(?i){_LOCAL}(?:{_AT}|\sat\s)(?:{_PROVIDER}\b|{_DOMAIN}{_SPELLED_DOT}[a-z]{{2,3}}\b)"
    rf"(?:{_DOT}[a-z]{{2,6}}\b){{0,2}}",
    # "bought at amazon.com" is none, so the first word must be odd, or announced.
    rf"(?i)(?:(?<![\w.])(?=[a-z]{{1,30}}[._\d]\w)"
    r"|\b(?:e-?mail|address|(?:reach|contact|mail|write\sto)\s(?:me|us))"
    r"(?:\s(?:is|me|via|on|at|to)|[:,]){0,2}\s(?!me\b|us\b|them\b))"
    rf"(?P<it>{_LOCAL}\sat\s{_DOMAIN}\.[a-z]{{2,6}}\b)",
]

_NETWORK = _any(
    "instagram insta ig twitter tiktok snap(?:chat)? telegram skype discord reddit facebook fb "
    "whatsapp wechat venmo paypal psn steam twitch youtube linkedin threads ebay etsy xbox"
)
_ACCOUNT = _any(r"user\s?name user\s?id screen\s?name gamer\s?tag nickname")
_NICKNAME = r"[a-z][\w.:-]{2,30}\w"
_ODD_WORD = rf"(?=[\w.:-]{{0,30}}(?:[\d_]|(?-i:[a-z][A-Z][a-z]|[a-z]\.[a-z]{{3}}))){_NICKNAME}"
_HANDLES = [
    r"(?<![\w@])[@＠](?:[^\W\d]|\d{1,9}[^\W\d]{3})(?:[\w.-]{0,40}\w)?|(?<!\S)\$[A-Z][a-z]\w{2,20}",
    r"\b(?:[A-Z][a-z]{2,15}){2,4}\d{2,4}\b",
    r"(?<![\w/])/?u/[\w-]{3,30}|\b[^\W\d][\w.]{1,30}#\d{4}\b",
    r"\b[^\W\d_][^\W_]{0,30}(?:_{1,2}[^\W_]{1,30}){1,5}_?\b",
    rf"(?i)\b(?:{_NETWORK}|{_ACCOUNT}|handle|login|user)(?:\s(?:id|name|account|page|channel|tag|profile))?"
    rf"(?:\s(?:is|was|as|at|under|i'm|i\sam|me)){{0,2}}[\s:=,(\"“'-]{{1,4}}(?P<it>{_ODD_WORD})",
    rf"(?i)\b(?:(?:{_NETWORK}|{_ACCOUNT}|handle):\s?[\"“']?|{_ACCOUNT}\s[\"“']"
    rf"|(?:my\s(?:{_NETWORK}|handle)|{_ACCOUNT}|{_NETWORK}\s(?:id|name|handle)|my\s\w{{1,20}}\sid)"
    r"\s(?:is|was)\s[\"“']?)"
    rf"(?P<it>{_NICKNAME})(?![\w]|\s(?!(?:and|if|on|so|but|for)\b)\w)",
    rf"(?i)\b(?:{_ACCOUNT}|handle)(?:\s[a-z]{{1,12}}){{1,5}}?[\s:,\"“']{{1,3}}(?P<it>{_ODD_WORD})",
    rf"\b(?i:{_ACCOUNT}(?::|\sis))\s(?P<it>[A-Z]\w{{1,20}}(?: [A-Z\d]\w{{0,20}}){{1,2}})",
    rf"(?i)\b(?P<it>{_ODD_WORD})[\"”']?\son\s{_NETWORK}\b",
]
_LINKS = [
    r"(?i)(?<![\w.-])(?:https?://)?(?:[\w-]{1,63}\.){1,4}(?:com|me|net|org|ly|tv|gg|uk)/\S*\w"
]

_CARDS = [
    r"(?<![\d+])(?:\d{4}[\s.,\u2013-]{0,3}){3}\d{4}(?:\d{3})?(?!\d)",
    r"(?i)(?<![\w*•])\d{4}(?:[ -]?[\dx*•]{4}){3}(?![\w*•])",
    r"(?<![\d+])3\d{3}[ -]?\d{6}[ -]?\d{4,5}(?!\d)",
    r"(?i)(?<![\w*•])(?:\d{4,6}[ -]?)?(?:[x*•#]{2,12}[ -]?){1,4}\d{4}\b",
    r"(?i)\b(?:card|visa|mastercard|amex)[\s(:]{1,3}(?:[x*•.…#-]{1,4} ?)?(?P<it>(?!19|20)\d{4})\b",
    r"(?i)\b(?:exp|expiry|expires|expiration|valid\s(?:thru|to|until))(?:\sdate)?[\s:.]{1,3}"
    r"(?P<it>[01]?\d ?/ ?(?:20)?\d\d|[01]\d[23]\d)\b(?!/)",
    r"(?i)\b(?:ending|ends|last\s(?:four|4)(?:\sdigits)?|cv[vc]2?|security\scode|pin)"
    r"(?:\s(?:in|with|are|is|was))?[\s:.…-]{1,4}(?P<it>\d{3,5})\b",
    r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b",  # An IBAN.
]

_RECORD = _any(
    "booking reservation res confirmation conf order ticket case claim complaint tracking invoice "
    "account acct member(?:ship)? policy voucher itinerary transaction receipt customer patient "
    "passport parcel rma serial ref reference pnr locator code id"
)
_REFERENCE = _any(r"ref reference pnr locator code id number num no nr")
_NAMED = rf"(?:{_RECORD}\.?\s?(?:{_REFERENCE}|#)|ref|reference|pnr|locator|(?:sort\s)?code)"
_GAP = r"[\s:#=.,(\"“'\u2013-]{1,4}"
_LINKING = rf"(?:{_GAP}(?:is|was))?{_GAP}"
_AMOUNT = (
    r"\d{1,4}-?[a-z]{1,8}\b(?!-)|(?:19|20)\d\d\b(?![/-])|\d\d?[/-]\d\d?(?:[/-]\d{2,4})?(?![\w/-])"
)
_WITH_DIGIT = rf"(?=[a-z/-]{{0,12}}\d)(?!{_AMOUNT})[a-z\d][a-z\d/-]{{3,30}}[a-z\d]"
_CODES = [
    rf"(?i)\b{_NAMED}{_LINKING}(?P<it>{_WITH_DIGIT})\b",
    rf"(?i)\b{_RECORD}(?:{_GAP}[a-z']{{1,12}}){{0,6}}?{_GAP}"
    rf"(?P<it>(?=[a-z/-]{{0,12}}(?:\d{{4}}|\d{{1,3}}[a-z-]{{1,5}}[a-z\d]{{2}})){_WITH_DIGIT})\b",
    rf"(?i)\b{_NAMED}{_LINKING}(?P<it>"
    r"(?:(?-i:[A-Z]{1,4}) ?)?(?:\d{2,9}(?:[ .-]\d{2,9}){1,3}|\d{3,9})\b(?-i: [B-HJ-Z]\b)?"
    r"|(?=[a-z]{0,4}[^\Waeiouy]{4})(?![a-z]*(?:gh|ch|th|ng))[a-z]{5,8}\b)",
    # Capitals alone are a code only where the words around them are not shouted.
    rf"\b(?=.[a-z]|PNR|ID)(?i:{_RECORD}(?:\s{_REFERENCE})?{_LINKING})"
    r"(?P<it>[A-Z]{6,8})\b(?! [A-Z]{2})",
    # With nothing to announce it, a code mixes letters and digits more than a model's name does.
    r"\b(?=[A-Z\d]{5,24}\b)(?:[A-Z]+\d+[A-Z]+\d|\d+[A-Z]+\d+[A-Z])[A-Z\d]*",
    r"\b(?=[A-Z\d]{6}\b)(?:[A-Z]{1,4}\d{1,2}[A-Z]+|\d[A-Z]{3,}\d*|[A-Z]{4,5}\d+)\b",
    r"\b(?=[a-z\d]{6}\b)(?:[a-z]+\d+[a-z]+\d|\d+[a-z]+\d+[a-z])[a-z\d]*",
    rf"(?i)\b{_RECORD}{_LINKING}(?P<it>[a-z]{{1,4}}\d{{1,3}}[a-z]{{1,4}})\b",
    r"(?:\b[A-Z]{1,5}[-/]?(?:[A-Z\d]{2,4}[-/])?\d|#\d|\b[A-Z]{2,4}-)\d{4,20}(?:-?[A-Z\d]{1,6}){0,3}\b",
]

_STREET = _any("street road avenue boulevard lane crescent terrace ave blvd rd ln hwy pkwy")
_ALSO_A_WORD = _any(
    "St Drive Dr Court Ct Place Pl Way Close Square Sq Gardens? Grove Hill Park Row Walk Mews "
    "Parade Circle Cir Trail Highway Parkway Green View Rise Loop Plaza Quay Wharf Broadway "
    "Approach Alley Bank Causeway Chase Circus Common Cres Croft Cross Embankment End Esplanade "
    "Expressway Fields Gate Gdns Heights Landing Meadows? Mount Pass Path Pike Point Promenade "
    "Ridge Run Side Tce Ter Trace Turnpike Vale Villas Yard"
)
_DWELLING = _any("cottage house farm lodge barn rectory vicarage manor bungalow villa")
_NO_STREET = _any(
    "min(?:ute)?s? hours? hrs? days? nights? weeks? years? miles? km blocks? met(?:er|re)s? "
    "yards? feet stars? ways? lanes? gb tb gig hard flash usb dvd cd dis[ck] test "
    "the a an to of on in at for from and or with off down up across is was"
)
_HOUSE = r"(?<![\w.$£€])(?:(?i:flat|apt|apartment|unit|suite)\.? ?#?\w{1,4},? )?\d{1,5}[A-Za-z]?"
_HOUSE += r"(?:[-/]\d{1,4})?,? "
_CAPITAL = r"[A-ZÀ-Þ][\w'’-]{0,30}"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_TOWN = (
    r"(?:\.?,? (?:(?i:apt|apartment|unit|suite|flat)\.? ?#?|#)\w{1,5})?"
    rf"(?:\.?(?:,? {_CAPITAL}){{0,4}},? "
    rf"(?:(?i:{_POSTCODE})|\d{{4,6}}(?:-\d{{4}})?(?: {_CAPITAL})?)\b"
    rf"|, {_CAPITAL}(?: {_CAPITAL})?(?=[.,;)]|$))?"
)
_STREET_FIRST = _any(
    "[Rr]ue [Aa]venue [Bb]oulevard [Cc]hemin [Aa]ll[ée]e [Ii]mpasse [Cc]alle Avenida Av\\. "
    "Paseo Carrer Via Viale Piazza Corso Rua ul\\."
)
_FOREIGN_NAME = rf"(?:(?:d[aeiou]s?|del|della|l[ae]s?) |[dl]['’]){{0,2}}{_CAPITAL}"
_FOREIGN_STREET = rf"{_STREET_FIRST}(?: {_FOREIGN_NAME}){{1,4}}"
_ADDRESSES = [
    rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)[\w'’.-]{{1,30}} ){{1,3}}(?i:{_STREET})\b{_TOWN}",
    rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)(?:{_CAPITAL}\.?|\d{{1,3}}[a-z]{{2}}) ){{1,3}}"
    rf"(?i:{_ALSO_A_WORD})\b{_TOWN}",
    rf"(?i:\b(?:liv(?:e|es|ing)\sat|address(?:\sis|\swas)?|(?:deliver(?:ed)?|sen[dt]|ship(?:ped)?)"
    rf"(?:\sit)?\sto))[\s:,(]{{1,3}}(?P<it>{_HOUSE}(?!(?i:{_NO_STREET})\b)"
    rf"(?:{_CAPITAL}(?: {_CAPITAL}){{0,3}}|(?:\w{{1,30}} ){{1,2}}(?i:{_ALSO_A_WORD})\b){_TOWN})",
    rf"(?:{_HOUSE}{_FOREIGN_STREET}|\b{_FOREIGN_STREET},? \d{{1,4}}[A-Za-z]?\b){_TOWN}",
    rf"\b(?:{_CAPITAL} ?)?(?:[Ss]tra(?:ß|ss)e|[Ss]tr\.|weg|[Pp]latz|gasse|[Aa]llee|straat|laan"
    rf"|gracht|gatan|gade|vägen|veien|vej|damm|ufer) \d{{1,4}}[a-z]?\b{_TOWN}",
    rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)[a-z]{{3,20}} ){{1,2}}(?:st|drive|close|court|gardens"
    rf"|grove|mews|place|way|square|parade|hill|row)\b(?! to\b){_TOWN}",
    rf"{_HOUSE}(?:County |State |US )?(?:Road|Route|Highway|Hwy) \d{{1,4}}\b{_TOWN}",
    rf"(?<=\b(?:at|to|om) ){_HOUSE}(?:(?!(?i:{_NO_STREET})\b){_CAPITAL} ){{1,2}}{_CAPITAL}"
    rf"(?=, [A-Z][a-zA-Z\d]){_TOWN}",
    r"(?i)\b(?:house|flat|apartment|door)\s(?:number|no\.?)(?:\sis)?\s(?P<it>\d{1,4}[a-z]?)\b",
    rf"{_HOUSE}[Tt]he (?:{_ALSO_A_WORD}|(?i:{_STREET}))\b{_TOWN}",
    rf"\b(?:{_CAPITAL} ){{1,2}}(?i:{_DWELLING}),(?: {_CAPITAL}){{1,2}} "
    rf"(?:{_ALSO_A_WORD}|(?i:{_STREET}))\b{_TOWN}",
    rf"\b(?:(?i:p\.? ?o\.? box) \d{{1,6}}|Box \d{{2,6}}(?=,)(?:, RR ?\d{{1,2}})?){_TOWN}",
    rf"\b(?:{_POSTCODE})\b(?<![GMT]B|HZ)|(?<=, )[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?\b",
    rf"(?i)\b(?:post|postal|zip)\s?code{_LINKING}(?P<it>{_POSTCODE}|\d{{4,6}})\b",
]

_SPELLED = _any("zero oh one two three four five six seven eight nine double triple hundred")
_PHONES = [
    rf"(?i)\b(?:{_SPELLED}[\s,-]{{1,2}}){{6,15}}{_SPELLED}\b",
    r"(?i)\b(?:call|r[ia]ng|text|phon|tel|mobile|cell|number|message|dial|reach|contact|fax)\w{0,5}"
    r"(?:\s[a-z]{1,10}){0,3}?"
    r"[\s:.]{1,3}(?P<it>\+?\d{3,5}(?:[ .,-]{1,2}\d{2,6}){1,3})\b(?<=\d{3})(?<!\W000)",
    r"(?i)\b(?=(?:[o ]{0,4}\d){5})[0o][\do]{2,4}(?: ?[\do]{3,4}){2}\b",  # With letters for zeros.
    r"(?<=\b(?:on|at) )[2-9]\d\d[ -]\d{4}\b(?<!00)",
    r"\b0\d{2,4},? \d{3,4},? \d{3,4}\b|\b1[ -]8\d\d[ -][A-Z\d-]{7,10}\b",
]
_DIGITS = re.compile(
    r"(?<![\d$£€])[+(]{0,2}\d(?:[\s()./_\u2010-\u2015\uff0d-]{0,3}\d){6,40}"
    r"(?: ?(?:x|ext\.?) ?\d{1,5}\b)?"
)
_NO_DETAIL = re.compile(  # Dates, times, years and sums.
    r"(?<!\d\.)(?<!-\d\d-)\b(?:\d\d?([-/.])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([-/.])\d\d?\2\d\d?)\b(?!\.\d|-\d\d(?!/))"
    r"|(?<![\d.])\b\d{1,4}\.\d\d?\b(?!\.\d)|^\(?(?:19|20)\d\d\W{1,3}(?:19|20)\d\d$"
    r"|^[1-9]\d{0,2}(?:\W?000)+$"
)
_LEAST_DIGITS = 8  # With separators. A run of seven is long too.

#: For each kind, surest first: a sign that a text must have in lower case, and the patterns.
_PATTERNS = {
    EMAIL: (rf"[@＠]|dot|\.[a-z]{{2}}|[(\[{{<*_-] ?at?[\W_]|{_PROVIDER}", _EMAILS),
    LINK: ("/", _LINKS),
    CARD: (r"\d[\d/ ]\d", _CARDS),
    ADDRESS: (rf"\d|{_DWELLING},", _ADDRESSES),
    CODE: (rf"\d|\b{_RECORD}", _CODES),
    PHONE: (rf"\d{{3}}|\b{_SPELLED}[\s,-]+{_SPELLED}\b", _PHONES),
    HANDLE: (
        rf"[@＠_$#]|u/|[a-z]\d\d|\b(?:{_NETWORK}|{_ACCOUNT}|handle|login|user|id)\b",
        _HANDLES,
    ),
}


def find_details(text: str, names: Callable[[str], Iterator[Detail]] | None = None) -> list[Detail]:
    """The details in order. Those that overlap are one, of the kind that is surest.

    >>> [each.kind for each in find_details("Write to jo@example.com or ring 020 7946 0958.")]
    ['e-mail address', 'phone number']
    """
    found = [*_patterned(text), *(names(text) if names else ())]
    joined: list[tuple[int, int, int]] = []
    for start, end, rank in sorted((*each[:2], rank) for rank, each in enumerate(found)):
        if joined and start <= joined[-1][1]:
            start, last, best = joined.pop()
            end, rank = max(end, last), min(rank, best)
        joined.append((start, end, rank))
    return [Detail(start, end, found[rank].kind) for start, end, rank in joined]


def _patterned(text: str) -> Iterator[Detail]:
    lower = text.lower()
    for kind, (sign, patterns) in _PATTERNS.items():
        for pattern in map(re.compile, patterns if re.search(sign, lower) else ()):
            part = "it" if "it" in pattern.groupindex else 0
            yield from (Detail(*match.span(part), kind) for match in pattern.finditer(text))
    for match in _DIGITS.finditer(text):
        rest = _NO_DETAIL.sub("x", match[0])
        if _is_phone(match[0]) and rest == match[0]:
            yield Detail(*match.span(), PHONE)
        elif sum(map(str.isdigit, rest)) >= _LEAST_DIGITS or re.search(r"\d{7}", rest):
            yield Detail(*match.span(), NUMBER)


def _is_phone(digits: str) -> bool:
    """A number of another country, without its prefix, is still masked as a long number."""
    leniency = phonenumbers.Leniency.POSSIBLE
    return any(
        match.raw_string == digits and (len(digits) > 9 or "-" in digits)
        for region in ("US", "GB")
        for match in phonenumbers.PhoneNumberMatcher(digits, region, leniency)
    )
