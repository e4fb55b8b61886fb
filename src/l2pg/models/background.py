"""Model-written words and sentences that show where ordinary remarks lie in any topic space."""

from functools import lru_cache

from l2pg.arrays import Array
from l2pg.encoders import EncoderSpec
from l2pg.models.topics import embed

#: Bare verdicts and small talk, which have no subject.
ASIDES = (
    "I love it",
    "great product",
    "it works great",
    "excellent",
    "very good",
    "we had a wonderful time",
    "it is okay",
    "very disappointed",
    "I hate it",
    "terrible",
    "this is the worst I have ever had",
    "this is one of the best ever",
    "I am happy with my purchase",
    "a very good experience overall",
    "I highly recommend it to anyone",
    "do not buy this",
    "never again",
    "I would buy it again",
    "we will be back",
    "it is what I expected",
    "no problems or complaints",
    "I cannot fault it",
    "there is only one problem",
    "I give it five stars",
    "I read the other reviews",
    "it was a present for a relative",
    "my family likes it",
    "I got this some time ago",
    "I use it a lot",
    "we went there last week with friends",
    "I do not know what to say",
    "I wish I had known",
    "thank you",
    "can you help me",
    "nothing",
    "everything",
)

#: A complaint, and praise of the same thing.
CONTRASTS = (
    ("the staff were rude", "the staff were kind"),
    ("it costs far too much", "it is a bargain"),
    ("we waited for hours", "we were seen at once"),
    ("it broke and is useless", "it is sturdy and reliable"),
    ("the program keeps failing", "the program runs smoothly"),
    ("the meal was cold and bland", "the meal was hot and tasty"),
    ("the floor was filthy", "the floor was spotless"),
    ("my order never came", "my order came early"),
    ("nobody answered my question", "they answered all my questions"),
    ("I cannot find anything on the site", "I can find everything on the site"),
    ("the lesson was confusing", "the lesson was clear"),
    ("the story is dull", "the story is gripping"),
    ("the picture is not sharp", "the picture is lovely and sharp"),
    ("it does not fit", "it fits perfectly"),
    ("the chair hurts my back", "the chair is so comfortable"),
    ("they refused to give my money back", "they gladly gave my money back"),
    ("there should be more choice", "there is plenty of choice"),
    ("the street is too noisy", "the street is nice and quiet"),
    ("I had trouble with the form", "the form was simple"),
    ("the doctor made a mistake", "the doctor did a fine job"),
)

#: A few names are so broad that no encoder puts their kinds near them: a waiter is nearer to food
#: than to service.
_BROAD = {
    "service|staff|customer service": "staff|waiter|employee|receptionist|support|rude|helpful",
    "food": "meal|dish|menu|meat|vegetables|dessert|tasty",
    "drink|drinks": "wine|beer|coffee|cocktail",
    "price|prices|value|cost": "expensive|cheap|worth the money|fee",
    "ambience|ambiance|atmosphere": "atmosphere|decor|lighting|cosy|noisy",
    "delivery|shipping": "shipping|parcel|courier|arrived",
    "durability|reliability": "broke|failed|wore out|lasted",
}
_USUAL = {name: tuple(hints.split("|")) for key, hints in _BROAD.items() for name in key.split("|")}


def usual_hints(name: str) -> tuple[str, ...]:
    return _USUAL.get(name.lower(), ())


@lru_cache(maxsize=8)
def background(space: EncoderSpec) -> tuple[Array, Array, Array]:
    """The topic vectors of the asides, of the complaints and of the praise."""
    complaints, praise = zip(*CONTRASTS, strict=True)
    return embed(ASIDES, space), embed(complaints, space), embed(praise, space)


def centre_of(space: EncoderSpec) -> Array:
    """Where a remark with no subject lies. All domains share it, so rules can be lent."""
    centre: Array = background(space)[0].mean(axis=0)
    return centre
