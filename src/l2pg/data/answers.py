"""Texts that only decline to answer, which surveys are full of and which hold no opinion."""

import re
from functools import cache

NO_ANSWER = "no answer"  # The note that such a row gets in place of a prediction.

_LONGEST = 80
# Only marks that carry no feeling part the words, so ":(" and emoji are left to the model.
_MARKS = str.maketrans(
    dict.fromkeys('.,;!?/\\_"()[]<>-\u2010\u2013\u2014\u2026\u3002', " ")
    | dict.fromkeys("'`\u2019")
)
_ONLY_MARKS = re.compile(r"[-.,?/_\u2010\u2013\u2014\u2026\u3002\s]+")

_CANNOT = r"(?:cant|cannot|can not|couldnt|could not|unable to)"
_DO_NOT = r"(?:dont|do not|didnt|did not)"
_REMARK = r"(?:comments?|answers?|responses?|suggestions?|feedback|opinions?|remarks?|ideas?)"
_SAY = r"(?:add|say|report|note|mention|suggest|comment(?: on)?|answer|respond|improve|change)"
_THINK = r"(?:think of|recall|remember)"
_DECLINING = "|".join(
    [
        r"n ?a|n ?c|nan|null|nil+|none|non|no|nope|nah|nothin|x+|blank|left blank|skip(?:ped)?",
        r"idk|dk|dunno|unsure|unknown|unanswered|ditto|(?:see|as|same as) (?:above|previous)",
        rf"(?:have )?no (?:further |other |more |additional )?{_REMARK}"
        r"(?: given| provided| left| text)?",
        rf"(?:there is |theres |have |can think of )?(?:nothing|none)(?: else| more| further)?"
        rf"(?: to {_SAY}| of note| specific| (?:that )?(?:i|we) (?:can|could|would) "
        rf"(?:{_THINK}|{_SAY})| (?:that )?(?:comes|springs) to mind)?",
        r"not (?:applicable|answered|stated|specified|completed|sure|really|really sure)",
        r"(?:does not|doesnt) apply|not that i can think of",
        rf"{_DO_NOT} (?:really )?(?:know|answer|say|comment|have any(?: {_REMARK})?)",
        rf"{_DO_NOT} have anything(?: else)? to {_SAY}",
        rf"{_CANNOT} (?:really )?(?:say|comment|answer|{_THINK}(?: any| anything)?(?: else)?)",
        rf"(?:prefer|would rather|rather) not (?:to )?{_SAY}|declined? to {_SAY}",
        r"keine (?:angaben?|ahnung)|kein kommentar|k a|nichts|nein|keine|rien|r ?a ?s|aucune?",
        r"rien [àa] (?:dire|signaler|ajouter)|(?:sans|pas de) commentaires?|je ne sais pas",
        r"nada|ningun[oa]|sin comentarios?|no s[ée]|no aplica|niente|nulla|nessun commento",
        r"nenhuma?|sem coment[áa]rios?|n[ãa]o sei|niets|geen|n ?v ?t|brak|нет|ничего",
        r"无|没有|無|なし|特になし|特にありません|없음|없습니다",
    ]
)
_FILLER = (
    r"i|im|i am|we|sorry|thanks|thank you|really|at all|at (?:the moment|present|this time)|"
    r"for now|so far|yet|in particular|much|to be honest|honestly"
)
_EITHER = f"{_FILLER}|{_DECLINING}"


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    """Compiled when first needed, since that takes as long as importing a module."""
    return re.compile(rf"(?:(?:{phrases}) )+")


def is_non_answer(text: str) -> bool:
    """Say whether the whole of a text declines to answer. A blank text does not.

    >>> [is_non_answer(text) for text in ("Nothing, thanks.", "n/a", "-", "Nothing works")]
    [True, True, True, False]
    """
    if len(text) > _LONGEST:
        return False
    if words := text.lower().translate(_MARKS).split():
        line = " ".join(words) + " "
        matches = len(words) <= 10 and _pattern(_EITHER).fullmatch(line)
        return bool(matches) and not _pattern(_FILLER).fullmatch(line)
    return bool(_ONLY_MARKS.fullmatch(text.strip()))
