"""Made-up inputs that reach each stage of a cascade."""

import random
from functools import partial

from support import FILLER, WORDS, reviews

from l2pg.models.cascade import EFFORTS

RUSSIAN = "так написал нам вчера один постоянный покупатель"


def foreign_reviews(topic, count, seed=0):
    """Mostly Russian, around the only words that a tiny encoder knows."""
    texts, labels = reviews(topic, count, neutral=True, seed=seed)
    return [f"{text} {RUSSIAN}" for text in texts], labels


def mixed_reviews(topic, count, seed=0):
    """The last quarter is not English."""
    english = reviews(topic, count - count // 4, neutral=True, seed=seed)
    foreign = foreign_reviews(topic, count // 4, seed)
    return english[0] + foreign[0], english[1] + foreign[1]


def doubtful(count, seed=0):
    """Texts with words of any class, on which an early stage is often unsure."""
    rng, words = random.Random(seed), [word for group in WORDS.values() for word in group]
    return [" ".join(["this", *rng.sample(words, 3), *rng.sample(FILLER, 2)]) for _ in range(count)]


def unlabelled(topic, seed=0):
    """Just enough distinct texts to distil from."""
    return reviews(topic, 200, neutral=True, seed=seed)[0] + doubtful(60, seed)


def noisy(count, seed=0):
    """Doubtful texts, each labelled by its first word of any class."""
    texts = doubtful(count, seed)
    classes = {word: name for name, group in WORDS.items() for word in group}
    return texts, [classes[text.split()[1]] for text in texts]


PROBES = [*mixed_reviews("book", 12, seed=5)[0], *doubtful(20, seed=5)]


def answers(store, domain, texts=PROBES):
    """All that a domain says of these texts, at every effort."""
    predictor = store.predictor(domain)
    terms = [text.split()[0] for text in texts] if predictor.cascade.terms == "required" else None
    ask = partial(predictor.predict, texts, explain=True, terms=terms)
    return {effort: ask(effort=effort) for effort in EFFORTS}


def stages_of(store):
    return {domain.name: domain.stages for domain in store.domains()}
