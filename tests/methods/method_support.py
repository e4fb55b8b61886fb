"""A method's answers straight from its `Memory`, by the route that a store takes."""

import numpy as np

from l2pg.encoders import BAG_OF_WORDS
from l2pg.learning.fits import Fit, Track
from l2pg.learning.snapshot import Domain, Snapshot


def classifier_of(memory, name, encoder=BAG_OF_WORDS):
    domain = memory.domains[name] if name else memory.general
    snapshot = Snapshot("", {encoder.name: Track(encoder, shared=memory.shared)})
    cascade = snapshot.cascade(Domain({encoder.name: Fit(domain.counts, domain.classifier)}))
    return cascade.stages[0].classifier


def probabilities(memory, name, words, encoder=BAG_OF_WORDS):
    """For one text, over the classes that the domain has."""
    classifier = classifier_of(memory, name, encoder)
    [found] = classifier.probabilities(classifier.read([np.array(words, dtype=np.int64)]))
    return found[classifier.present]
