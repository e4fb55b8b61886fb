import numpy as np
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
    [text] = classifier.read([features_of(f"good {PLAIN}", stage.encoder)])
    [(negative, _, positive)] = classifier.model.scores([text])
    bias = classifier.model.weights["head_bias"]
    assert np.isclose(
        classifier.evidence(text, "positive").sum(),
        positive - negative - bias[2] + bias[0],
        atol=1e-4,
    )


@given(text=st.text("ab ,'é好", max_size=60), seed=st.integers(0, 99))
def test_phrases_are_disjoint_pieces_of_the_text(text, seed):
    spans = [None, *load_encoder(SCRATCH).spans(text), None]
    phrases = deciding_phrases(text, spans, np.random.default_rng(seed).normal(size=len(spans)))
    assert len(phrases) <= MAX_PHRASES
    assert all(
        text[each.start : each.end] == each.text == each.text.strip() != "" for each in phrases
    )
    covered = [i for each in phrases for i in range(each.start, each.end)]
    assert len(covered) == len(set(covered))
