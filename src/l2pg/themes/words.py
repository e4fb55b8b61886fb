"""English words that cannot name a theme."""

from l2pg.models.wording import AUXILIARIES, DEGREES, QUALITIES, SUBJECTS, VERDICTS, words_of

DETERMINERS = words_of("the a an my our your his her their its no any")
POINTERS = words_of("this these")
PARTICLES = words_of("up out")
LINKS = words_of("to of for")  # As in "ease of use".
BE = words_of("is was are were")
BEFORE_NOUNS = DETERMINERS | QUALITIES | VERDICTS | words_of("of for with about more")
#: Not "broke" and "stopped", which say what happened.
_VERBS = AUXILIARIES - words_of("arrived broke stopped looks tastes tasted worked works")
_SMALL_WORDS = words_of(
    """
    about above across actually after again against ago all almost along already also although among
    amp and another anybody anymore anyone anything anyway around as at away back be because become
    been before behind being below besides between bit both br but by ca cause certainly couple
    definitely despite different doing done down due during each either else enough entire
    especially etc even ever every everybody everyone everything exactly except far few first five
    for former four from get gets getting give given gives go goes going gone got having hello here
    herself hi him himself honestly how however if in inside instead into itself just kind kinda
    last later latter least less let little lot lots luckily made main make makes making many may
    maybe me might mine more most mostly much must myself near need needed needs neither new next
    nobody none nor nothing now of off often oh old on once one ones only onto or other others
    otherwise outside over overall own past per perhaps please plenty plus previous probably put
    quot real rest right sadly said same say says second see several shall simply since some
    somebody someone something sometimes soon sort still such sure than thank thanks that them
    themselves then therefore third those though three through till to together tried true try
    trying twice two under unfortunately unless until upon us use used uses using usually via want
    wanted wants went what whatever when where whether which while who whole whom whose why wish
    with within without wo yes yet yourself
    """
)
#: What "n't" leaves behind.
_STUMPS = words_of(
    "aren couldn didn doesn don hadn hasn haven isn ll re shouldn ve wasn won wouldn"
)
FUNCTION_WORDS = frozenset().union(
    DETERMINERS, POINTERS, PARTICLES, SUBJECTS, DEGREES, VERDICTS, _VERBS, _SMALL_WORDS, _STUMPS
)

#: These could stand in any review, and mean something only in a phrase, such as "battery life".
VAGUE = words_of(
    """
    ability able amount area bought brand buy came chance choice client come company complaint
    customer day deal difference end example expect experience fact feel felt find found guest home
    hope hour house idea improve issue item job keep know lack level life line look matter mind
    minute moment month night number opinion option part patient people person place point problem
    product purchase purpose quality rating reason result review seem sense set side star start stay
    stuff take tell thing think thought time today told top trip trouble type unit use user version
    visit way week work world year
    """
)

#: What is reviewed as a whole. One of these is no subject in a file that is all about it.
WHOLES = words_of(
    """
    airline bank banking book car clinic course film flight flying game holiday hospital hotel movie
    restaurant school shop store toy
    """
)
VISITS = words_of("stay stayed staying visit trip")  # These never are.

#: A word that means much the same as one of these is no subject, however it is written.
NO_SUBJECTS = words_of(
    """
    january february march april may june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday weekend morning evening yesterday christmas
    birthday gift wife husband son daughter mother father sister brother friend family man woman guy
    lady
    """
)
#: Only the common direction of each list is used. A name is nearer to one of the first two.
PEOPLE = words_of("james maria david emma ahmed priya chen olga carlos jessica tom linda")
PLACES = words_of("london paris chicago texas tokyo sydney germany brazil madrid boston delhi")
KINDS_OF_PEOPLE = words_of("person name worker helper agent adviser nurse teacher driver host")
KINDS_OF_PLACES = words_of("city town country region site street building station coast nearby")
