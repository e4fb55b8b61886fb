"""The forms that personal details take in reviews. Each pattern stands under an example of it.

Where one has a group called `it`, that is the detail, and the rest only announces it. Each is
linear in the text's length: it starts only where a word does, and its repeats are bounded.
"""

EMAIL, PHONE, CARD, CODE = "e-mail address", "phone number", "card number", "code"
ADDRESS, HANDLE, LINK = "address", "handle", "link"


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_AT = r"(?:\s?(?:[@＠]|[(\[{<*_-] ?(?:at?|@) ?[)\]}>*_-])\s?|(?-i:\sAT\s(?=[a-z])))"
_SPELLED_DOT = r"(?:\s?[(\[{<*_-] ?(?:dot|\.) ?[)\]}>*_-]\s?|\sdot\s)"
_LOCAL = rf"(?<![\w.+&-])\w[\w.+'%&=-]{{0,63}}(?:{_SPELLED_DOT}\w{{1,30}}){{0,2}}"
_DOT = rf"(?:\.|{_SPELLED_DOT})"
_PROVIDER = _any("gmail googlemail hotmail outlook yahoo icloud aol proton(?:mail)? gmx")
_DOMAIN = rf"[^\W\d][\w-]{{0,62}}(?:{_DOT}[\w-]{{1,63}}){{0,4}}"
_ENDING = _any("com? org net edu gov")
_EMAILS = {
    "jo@example.com": (
        rf"(?:mailto:)?{_LOCAL}[@＠](?:[^\W\d]|\d{{2,9}}\.?[^\W\d]{{2}})"
        r"[\w-]{1,62}(?:[.,][\w-]{1,63}){0,5}"
    ),
    "jo [at] example [dot] com": (
        rf"(?i)(?![\d.]+\s){_LOCAL}{_AT}{_DOMAIN}(?:{_DOT}[a-z]{{2,}}|\s?[.,]?\s{_ENDING})\b"
    ),
    "jo at gmail": (
        rf"(?i){_LOCAL}(?:{_AT}|\sat\s)(?:{_PROVIDER}\b|{_DOMAIN}{_SPELLED_DOT}[a-z]{{2,3}}\b)"
        rf"(?:{_DOT}[a-z]{{2,6}}\b){{0,2}}"
    ),
    # "bought at amazon.com" is none, so the first word must be odd, or announced.
    "jo.b at example.com": (
        rf"(?i)(?:(?<![\w.])(?=[a-z]{{1,30}}[._\d]\w)"
        r"|\b(?:e-?mail|address|(?:reach|contact|mail|write\sto)\s(?:me|us))"
        r"(?:\s(?:is|me|via|on|at|to)|[:,]){0,2}\s(?!me\b|us\b|them\b))"
        rf"(?P<it>{_LOCAL}\sat\s{_DOMAIN}\.[a-z]{{2,6}}\b)"
    ),
}

_NETWORK = _any(
    "instagram insta ig twitter tiktok snap(?:chat)? telegram skype discord reddit facebook fb "
    "whatsapp wechat venmo paypal psn steam twitch youtube linkedin threads ebay etsy xbox"
)
_ACCOUNT = _any(r"user\s?name user\s?id screen\s?name gamer\s?tag nickname")
_NICKNAME = r"[a-z][\w.:-]{2,30}\w"
# No ordinary word has a digit, an underscore, or a capital or a dot inside it.
_ODD_WORD = rf"(?=[\w.:-]{{0,30}}(?:[\d_]|(?-i:[a-z][A-Z][a-z]|[a-z]\.[a-z]{{3}}))){_NICKNAME}"
_HANDLES = {
    "@jo": (
        r"(?<![\w@])[@＠](?:[^\W\d]|\d{1,9}[^\W\d]{3})(?:[\w.-]{0,40}\w)?|(?<!\S)\$[A-Z][a-z]\w{2,20}"
    ),
    "TravelBug64": r"\b(?:[A-Z][a-z]{2,15}){2,4}\d{2,4}\b",
    "u/jo-b": r"(?<![\w/])/?u/[\w-]{3,30}|\b[^\W\d][\w.]{1,30}#\d{4}\b",
    "jo_bakes": r"\b[^\W\d_][^\W_]{0,30}(?:_{1,2}[^\W_]{1,30}){1,5}_?\b",
    "on Instagram as jo.bakes": (
        rf"(?i)\b(?:{_NETWORK}|{_ACCOUNT}|handle|login|user)"
        r"(?:\s(?:id|name|account|page|channel|tag|profile))?"
        rf"(?:\s(?:is|was|as|at|under|i'm|i\sam|me)){{0,2}}[\s:=,(\"“'-]{{1,4}}(?P<it>{_ODD_WORD})"
    ),
    "my handle is nightowl": (
        rf"(?i)\b(?:(?:{_NETWORK}|{_ACCOUNT}|handle):\s?[\"“']?|{_ACCOUNT}\s[\"“']"
        rf"|(?:my\s(?:{_NETWORK}|handle)|{_ACCOUNT}|{_NETWORK}\s(?:id|name|handle)|my\s\w{{1,20}}\sid)"
        r"\s(?:is|was)\s[\"“']?)"
        rf"(?P<it>{_NICKNAME})(?![\w]|\s(?!(?:and|if|on|so|but|for)\b)\w)"
    ),
    "my username there is jo52": (
        rf"(?i)\b(?:{_ACCOUNT}|handle)(?:\s[a-z]{{1,12}}){{1,5}}?[\s:,\"“']{{1,3}}(?P<it>{_ODD_WORD})"
    ),
    "gamertag: Silent Otter": (
        rf"\b(?i:{_ACCOUNT}(?::|\sis))\s(?P<it>[A-Z]\w{{1,20}}(?: [A-Z\d]\w{{0,20}}){{1,2}})"
    ),
    "jo52 on Twitter": rf"(?i)\b(?P<it>{_ODD_WORD})[\"”']?\son\s{_NETWORK}\b",
}
_LINKS = {
    "example.com/jo": (
        r"(?i)(?<![\w.-])(?:https?://)?(?:[\w-]{1,63}\.){1,4}(?:com|me|net|org|ly|tv|gg|uk)/\S*\w"
    ),
}

_CARDS = {
    "4111 1111 1111 1111": r"(?<![\d+])(?:\d{4}[\s.,\u2013-]{0,3}){3}\d{4}(?:\d{3})?(?!\d)",
    "4111 11XX XXXX 1111": r"(?i)(?<![\w*•])\d{4}(?:[ -]?[\dx*•]{4}){3}(?![\w*•])",
    "**** 1111": r"(?i)(?<![\w*•])(?:\d{4,6}[ -]?)?(?:[x*•#]{2,12}[ -]?){1,4}\d{4}\b",
    "Visa 1111": (
        r"(?i)\b(?:card|visa|mastercard|amex)[\s(:]{1,3}(?:[x*•.…#-]{1,4} ?)?"
        r"(?P<it>(?!19|20)\d{4})\b"
    ),
    "expires 04/27": (
        r"(?i)\b(?:exp|expiry|expires|expiration|valid\s(?:thru|to|until))(?:\sdate)?[\s:.]{1,3}"
        r"(?P<it>[01]?\d ?/ ?(?:20)?\d\d|[01]\d[23]\d)\b(?!/)"
    ),
    "ending in 1111": (
        r"(?i)\b(?:ending|ends|last\s(?:four|4)(?:\sdigits)?|cv[vc]2?|security\scode|pin)"
        r"(?:\s(?:in|with|are|is|was))?[\s:.…-]{1,4}(?P<it>\d{3,5})\b"
    ),
    "GB82 WEST 1234 5698 7654 32": r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b",
}

_RECORD = _any(
    "booking reservation res confirmation conf order ticket case claim complaint tracking invoice "
    "account acct member(?:ship)? policy voucher itinerary transaction receipt customer patient "
    "passport parcel rma serial ref reference pnr locator code id"
)
_REFERENCE = _any(r"ref reference pnr locator code id number num no nr")
_NAMED = rf"(?:{_RECORD}\.?\s?(?:{_REFERENCE}|#)|ref|reference|pnr|locator|(?:sort\s)?code)"
_GAP = r"[\s:#=.,(\"“'\u2013-]{1,4}"
_LINKING = rf"(?:{_GAP}(?:is|was))?{_GAP}"
_AMOUNT = (  # Or a year, or a date.
    r"\d{1,4}-?[a-z]{1,8}\b(?!-)|(?:19|20)\d\d\b(?![/-])|\d\d?[/-]\d\d?(?:[/-]\d{2,4})?(?![\w/-])"
)
_WITH_DIGIT = rf"(?=[a-z/-]{{0,12}}\d)(?!{_AMOUNT})[a-z\d][a-z\d/-]{{3,30}}[a-z\d]"
_CODES = {
    "ref bk20931": rf"(?i)\b{_NAMED}{_LINKING}(?P<it>{_WITH_DIGIT})\b",
    "the booking was made as H7729": (
        rf"(?i)\b{_RECORD}(?:{_GAP}[a-z']{{1,12}}){{0,6}}?{_GAP}"
        rf"(?P<it>(?=[a-z/-]{{0,12}}(?:\d{{4}}|\d{{1,3}}[a-z-]{{1,5}}[a-z\d]{{2}})){_WITH_DIGIT})\b"
    ),
    "order no 5531 882": (
        rf"(?i)\b{_NAMED}{_LINKING}(?P<it>"
        r"(?:(?-i:[A-Z]{1,4}) ?)?(?:\d{2,9}(?:[ .-]\d{2,9}){1,3}|\d{3,9})\b(?-i: [B-HJ-Z]\b)?"
        r"|(?=[a-z]{0,4}[^\Waeiouy]{4})(?![a-z]*(?:gh|ch|th|ng))[a-z]{5,8}\b)"
    ),
    # Capitals alone are a code only where the words around them are not shouted.
    "Booking RTYQWP": (
        rf"\b(?=.[a-z]|PNR|ID)(?i:{_RECORD}(?:\s{_REFERENCE})?{_LINKING})"
        r"(?P<it>[A-Z]{6,8})\b(?! [A-Z]{2})"
    ),
    # With nothing to announce it, a code mixes letters and digits more than a model's name does.
    "7HG2KL": r"\b(?=[A-Z\d]{5,24}\b)(?:[A-Z]+\d+[A-Z]+\d|\d+[A-Z]+\d+[A-Z])[A-Z\d]*",
    "JK29LM": (r"\b(?=[A-Z\d]{6}\b)(?:[A-Z]{1,4}\d{1,2}[A-Z]+|\d[A-Z]{3,}\d*|[A-Z]{4,5}\d+)\b"),
    "qx7t2m": r"\b(?=[a-z\d]{6}\b)(?:[a-z]+\d+[a-z]+\d|\d+[a-z]+\d+[a-z])[a-z\d]*",
    "booking hx72kd": (rf"(?i)\b{_RECORD}{_LINKING}(?P<it>[a-z]{{1,4}}\d{{1,3}}[a-z]{{1,4}})\b"),
    "BK-2291": (
        r"(?:\b[A-Z]{1,5}[-/]?(?:[A-Z\d]{2,4}[-/])?\d|#\d|\b[A-Z]{2,4}-)"
        r"\d{4,20}(?:-?[A-Z\d]{1,6}){0,3}\b"
    ),
}

_STREET = _any("street road avenue boulevard lane crescent terrace ave blvd rd ln hwy pkwy")
#: These end a street's name only after a capital.
_ALSO_A_WORD = _any(
    "St Drive Dr Court Ct Place Pl Way Close Square Sq Gardens? Grove Hill Park Row Walk Mews "
    "Parade Circle Cir Trail Highway Parkway Green View Rise Loop Plaza Quay Wharf Broadway "
    "Approach Alley Bank Causeway Chase Circus Common Cres Croft Cross Embankment End Esplanade "
    "Expressway Fields Gate Gdns Heights Landing Meadows? Mount Pass Path Pike Point Promenade "
    "Ridge Run Side Tce Ter Trace Turnpike Vale Villas Yard"
)
_DWELLING = _any("cottage house farm lodge barn rectory vicarage manor bungalow villa")
#: After a number, these show that it is no house's.
_NO_STREET = _any(
    "min(?:ute)?s? hours? hrs? days? nights? weeks? years? miles? km blocks? met(?:er|re)s? "
    "yards? feet stars? ways? lanes? gb tb gig hard flash usb dvd cd dis[ck] test "
    "the a an to of on in at for from and or with off down up across is was"
)
_HOUSE = r"(?<![\w.$£€])(?:(?i:flat|apt|apartment|unit|suite)\.? ?#?\w{1,4},? )?\d{1,5}[A-Za-z]?"
_HOUSE += r"(?:[-/]\d{1,4})?,? "
_CAPITAL = r"[A-ZÀ-Þ][\w'’-]{0,30}"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_TOWN = (  # With any flat and postcode.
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
_ADDRESSES = {
    "14 acacia avenue": (
        rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)[\w'’.-]{{1,30}} ){{1,3}}(?i:{_STREET})\b{_TOWN}"
    ),
    "42 Mill Way": (
        rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)(?:{_CAPITAL}\.?|\d{{1,3}}[a-z]{{2}}) ){{1,3}}"
        rf"(?i:{_ALSO_A_WORD})\b{_TOWN}"
    ),
    "I live at 2 Old Forge": (
        rf"(?i:\b(?:liv(?:e|es|ing)\sat|address(?:\sis|\swas)?|(?:deliver(?:ed)?|sen[dt]|ship(?:ped)?)"
        rf"(?:\sit)?\sto))[\s:,(]{{1,3}}(?P<it>{_HOUSE}(?!(?i:{_NO_STREET})\b)"
        rf"(?:{_CAPITAL}(?: {_CAPITAL}){{0,3}}|(?:\w{{1,30}} ){{1,2}}(?i:{_ALSO_A_WORD})\b){_TOWN})"
    ),
    "12 rue de la Paix": (
        rf"(?:{_HOUSE}{_FOREIGN_STREET}|\b{_FOREIGN_STREET},? \d{{1,4}}[A-Za-z]?\b){_TOWN}"
    ),
    "Hauptstraße 5": (
        rf"\b(?:{_CAPITAL} ?)?(?:[Ss]tra(?:ß|ss)e|[Ss]tr\.|weg|[Pp]latz|gasse|[Aa]llee|straat|laan"
        rf"|gracht|gatan|gade|vägen|veien|vej|damm|ufer) \d{{1,4}}[a-z]?\b{_TOWN}"
    ),
    "18 orchard close": (
        rf"{_HOUSE}(?:(?!(?i:{_NO_STREET})\b)[a-z]{{3,20}} ){{1,2}}(?:st|drive|close|court|gardens"
        rf"|grove|mews|place|way|square|parade|hill|row)\b(?! to\b){_TOWN}"
    ),
    "1200 County Road 14": (
        rf"{_HOUSE}(?:County |State |US )?(?:Road|Route|Highway|Hwy) \d{{1,4}}\b{_TOWN}"
    ),
    "house number 27": (
        r"(?i)\b(?:house|flat|apartment|door)\s(?:number|no\.?)(?:\sis)?\s(?P<it>\d{1,4}[a-z]?)\b"
    ),
    "9 The Green": rf"{_HOUSE}[Tt]he (?:{_ALSO_A_WORD}|(?i:{_STREET}))\b{_TOWN}",
    "Rose Cottage, Church Lane": (
        rf"\b(?:{_CAPITAL} ){{1,2}}(?i:{_DWELLING}),(?: {_CAPITAL}){{1,2}} "
        rf"(?:{_ALSO_A_WORD}|(?i:{_STREET}))\b{_TOWN}"
    ),
    "PO Box 77": (
        rf"\b(?:(?i:p\.? ?o\.? box) \d{{1,6}}|Box \d{{2,6}}(?=,)(?:, RR ?\d{{1,2}})?){_TOWN}"
    ),
    "EX1 2MP": (rf"\b(?:{_POSTCODE})\b(?<![GMT]B|HZ)|(?<=, )[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?\b"),
    "zip code 60614": (
        rf"(?i)\b(?:post|postal|zip)\s?code{_LINKING}(?P<it>{_POSTCODE}|\d{{4,6}})\b"
    ),
}

_SPELLED = _any("zero oh one two three four five six seven eight nine double triple hundred")
_PHONES = {
    "oh seven seven double oh nine one": rf"(?i)\b(?:{_SPELLED}[\s,-]{{1,2}}){{6,15}}{_SPELLED}\b",
    "call me on 555 0143": (
        r"(?i)\b(?:call|r[ia]ng|text|phon|tel|mobile|cell|number|message|dial|reach|contact|fax)\w{0,5}"
        r"(?:\s[a-z]{1,10}){0,3}?"
        r"[\s:.]{1,3}(?P<it>\+?\d{3,5}(?:[ .,-]{1,2}\d{2,6}){1,3})\b(?<=\d{3})(?<!\W000)"
    ),
    "o7700 9oo 123": r"(?i)\b(?=(?:[o ]{0,4}\d){5})[0o][\do]{2,4}(?: ?[\do]{3,4}){2}\b",
    "on 496 0733": r"(?<=\b(?:on|at) )[2-9]\d\d[ -]\d{4}\b(?<!00)",
    "1-800-EXAMPLE": r"\b0\d{2,4},? \d{3,4},? \d{3,4}\b|\b1[ -]8\d\d[ -][A-Z\d-]{7,10}\b",
}

#: For each kind, surest first: a sign that a text must have in lower case, and the patterns.
PATTERNS = {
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
