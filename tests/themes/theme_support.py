"""Model-written reviews, put together at random from a few remarks on each subject."""

import random

AIRLINE = {
    "delays": [
        "my flight to {place} was delayed for three hours",
        "another flight delay in {place}, with no word of why",
        "our flight left four hours late",
        "the delays on this flight made me miss a meeting",
        "flight delayed again and we are still sitting at the gate",
        "the delay was endless",
        "every flight I took in {month} was late",
    ],
    "bags": [
        "you lost my bag on the flight from {place}",
        "my suitcase came off the flight with a broken wheel",
        "still no luggage after two days in {place}",
        "the bags never turned up",
        "my bag was waiting when the flight landed",
    ],
    "crew": [
        "{person} in the crew was so kind on my flight",
        "the crew on our flight were rude",
        "thanks to {person} and the cabin crew for a friendly welcome",
        "the attendant ignored us for the whole flight",
    ],
    "seats": [
        "the seats on this flight are cramped",
        "no legroom in my seat",
        "my seat would not recline on the flight to {place}",
        "the seat was comfortable",
    ],
    "refunds": [
        "I have waited since {month} for my refund",
        "you cancelled my flight and refuse a refund",
        "where is the refund that {person} promised",
    ],
}
_SMALL_TALK = ["Worst flight ever.", "Great flight!", "Flying to {place} in {month}.", "", "", ""]
FILLERS = {
    "place": ["Denver", "Houston", "Lisbon"],
    "person": ["Sarah", "Miguel"],
    "month": ["June", "March"],
}


def airline(count, seed=0, subjects=tuple(AIRLINE)):
    """Texts, and the subjects of each. The first subject is the commonest."""
    draw, texts, codes = random.Random(seed), [], []
    for _ in range(count):
        weights = [3] + [1] * (len(subjects) - 1)
        own = sorted(set(draw.choices(subjects, weights, k=draw.choice([1, 1, 2]))))
        remarks = [draw.choice(AIRLINE[subject]) for subject in own]
        parts = [f"{each[0].upper()}{each[1:]}." for each in remarks]
        text = " ".join(
            [draw.choice(["@ZephyrAir", "ORG600", ""]), *parts, draw.choice(_SMALL_TALK)]
        )
        texts.append(text.format(**{k: draw.choice(v) for k, v in FILLERS.items()}).strip())
        codes.append(own)
    return texts, codes


def matches(themes, table):
    """The positions of the texts that have each theme."""
    found = table.highest(themes.strengths(table)) > 0
    return {
        name: set(own.nonzero()[0].tolist())
        for name, own in zip(themes.names, found.T, strict=True)
    }


def having(subject, codes):
    return {position for position, own in enumerate(codes) if subject in own}


def f1(found, true):
    return 2 * len(found & true) / (len(found) + len(true))
