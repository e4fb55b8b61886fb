"""A method's answers straight from its `Memory`, by the route that a store takes."""

import numpy as np

from l2pg.data.labels import SENTIMENT
from l2pg.encoders import BAG_OF_WORDS
from l2pg.learning.snapshot import Fit, Track


def classifier_of(memory, name, encoder=BAG_OF_WORDS):
    domain = memory.domains[name] if name else memory.general
    track = Track(encoder, shared=memory.shared)
    return track.classifier(Fit(domain.counts, domain.classifier), SENTIMENT)


def probabilities(memory, name, words, encoder=BAG_OF_WORDS):
    """For one text, over the classes that the domain has."""
    classifier = classifier_of(memory, name, encoder)
    [found] = classifier.probabilities(classifier.read([np.array(words, dtype=np.int64)]))
    return found[classifier.present]
