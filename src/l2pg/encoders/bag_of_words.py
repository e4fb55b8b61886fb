"""Text to the features of the naive Bayes methods: hashes of content words, negated or not."""

from l2pg.encoders.words import Word, WordEncoder

# The lists decide what a stored hash means, so changing one changes the store's format.
_NEGATIONS = """
    not never no n't cannot
    aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent
    wont wouldnt
"""
# LSC needs these gone: past domains' votes would turn a slight lean of "the" into a strong one.
# The last two lines hold the remains of contractions, and treebank names for brackets.
_STOP_WORDS = """
    a an the this that these those such same other others another
    all any both each either neither every some few several many much more most less least
    enough none one two three four five six seven eight nine ten first last next
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves own
    anybody anyone anything anywhere everybody everyone everything everywhere
    somebody someone something somewhere nobody nothing nowhere else
    who whom whose which what when where why how whoever whatever whenever wherever
    be am is are was were been being have has had having do does did done doing
    can could may might must shall should will would
    become becomes became get gets got go goes went give make made put see seem seems seemed take
    about above across after against along among around as at before behind below beside besides
    between beyond by down during except for from in inside into near of off on onto out over per
    since through throughout to toward towards under until up upon via with within without
    and or nor but so yet if unless because although though while whereas whether than
    however therefore thus hence otherwise anyway instead indeed etc
    again ago almost already also always back even ever here just now often once only perhaps
    quite rather sometimes still then there together too very
    s d ll m re ve ca wo sha ai im ive
    lrb rrb lsb rsb lcb rcb
"""
NEGATIONS = frozenset(_NEGATIONS.split())
STOP_WORDS = frozenset(_STOP_WORDS.split())
_CLAUSE_ENDS = frozenset(",;.!?")


class BagOfWordsEncoder(WordEncoder):
    """Alphabetic words outside the stop list. A negated word is a feature of its own."""

    def _features(self, words: list[Word]) -> list[Word]:
        features = []
        negated = False
        for word, span in words:
            if word in NEGATIONS:
                negated = True
            elif word in _CLAUSE_ENDS:
                negated = False
            elif word.isalpha() and word not in STOP_WORDS:
                features.append((f"not_{word}" if negated else word, span))
        return features
