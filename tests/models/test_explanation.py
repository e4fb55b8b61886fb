import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import features_of

from l2pg.encoders import SCRATCH, load_encoder
from l2pg.models.explanation import MAX_PHRASES, deciding_phrases

PLAIN = "this is my kettle and it is the kettle and this is it today"


def test_the_deciding_words_are_found_in_a_later_window(store):
    text = f"{PLAIN} " * 6 + f"terrible awful broken {PLAIN}"
    prediction = store.predict([text], "hotels", explain=True)[0]
    assert prediction.label == "negative"
    assert "awful" in prediction.phrases[0].text


def test_evidence_adds_up_to_the_margin(store):
    [stage] = store.predictor("hotels").cascade.stages
    classifier = stage.classifier
    text = classifier.model.read([features_of(f"good {PLAIN}", stage.encoder)], explain=True)
    [(negative, _, positive)] = classifier.model.scores([text])
    bias = classifier.model.weights["head_bias"]
    assert np.isclose(
        classifier.evidence(text, "positive").sum(),
        positive - negative - bias[2] + bias[0],
        atol=1e-4,
    )


def explained(text, weights):
    """The phrases, when each of these words has this much evidence and the others none."""
    words = list(re.finditer(r"\w+|\S", text))
    evidence = np.array([weights.get(word[0], 0.0) for word in words])
    places = np.array([word.span() for word in words])
    return [each.text for each in deciding_phrases(text, places, evidence)]


@pytest.mark.parametrize(
    ("text", "weights", "phrases"),
    [
        ("I couldn't be happier.", {"couldn": 1, "be": 1}, ["I couldn't be happier"]),
        ("Dead on cold mornings. Never again.", {"mornings": 1, "Never": 3}, ["Never again"]),
        (
            "I want a refund. Do not buy!",
            {"refund": 2, "Do": 1, "not": 2},
            ["Do not buy!", "I want a refund"],
        ),
        ("It looks nice but it leaks", {"nice": -1, "but": 0.5, "leaks": 1}, ["it leaks"]),
        (
            "The lid cracked on the second day because someone had packed it with no padding",
            {"cracked": 1},
            ["The lid cracked on the second day"],
        ),
        ("It leaks.", {"leaks": -1}, []),
        ("?!", {"!": 1}, []),
    ],
)
def test_phrases_end_where_clauses_do(text, weights, phrases):
    assert explained(text, weights) == phrases


def test_the_evidence_of_two_encoders_adds_up_by_place():
    text = "Slow delivery. Rude staff."
    first, second = [(0, 0), (0, 4), (15, 19), (0, 0)], [(0, 0), (0, 2), (2, 4), (14, 19)]
    evidence = np.array([9, 1, 2, 9, 9, 1, 1, 0.5])
    found = deciding_phrases(text, np.array([*first, *second]), evidence)
    assert [(each.text, each.weight) for each in found] == [
        ("Slow delivery", 3),
        ("Rude staff", 2.5),
    ]


@given(text=st.text("ab ,.!'é好", max_size=60), seed=st.integers(0, 99))
def test_phrases_are_disjoint_pieces_of_the_text(text, seed):
    spans = np.array([(0, 0), *load_encoder(SCRATCH).locate([text])[0].places, (0, 0)])
    phrases = deciding_phrases(text, spans, np.random.default_rng(seed).normal(size=len(spans)))
    assert len(phrases) <= MAX_PHRASES
    assert all(
        text[each.start : each.end] == each.text == each.text.strip() != "" for each in phrases
    )
    covered = [i for each in phrases for i in range(each.start, each.end)]
    assert len(covered) == len(set(covered))
