"""A text's class, and its clauses' classes and topics, from one pass."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2pg import Store
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import BAG_OF_WORDS, BUNDLED, bundled_cnn, load_encoder, resolve
from l2pg.encoders.batching import run_windows
from l2pg.encoders.words import hash_words
from l2pg.errors import InputError, called_from
from l2pg.models import cnn
from l2pg.models.cascade import Cascade, Stage
from l2pg.models.classifier import Classifier, softmax
from l2pg.models.cnn import CNN, HEAD, WIDTHS, EmbeddingCNN, random_body, random_head
from l2pg.models.focus import FocusedReader
from l2pg.models.linear import LinearHead
from l2pg.models.predictor import NO_ANSWER, NOT_ENGLISH, Predictor, unread_notices
from l2pg.models.topics import embed, encode_with_topics
from l2pg.models.vocabulary import NaiveBayes

MIXED = "The pasta was delicious, but the waiter was rude to us. Our hotel is near the station."
GERMAN = "Das Essen war leider kalt, aber die Bedienung war sehr freundlich."
WEIGHTS = {name: array[:3] if name in HEAD else array for name, array in bundled_cnn().items()}


def stage_of(model, spec=BUNDLED, **fields):
    """A linear head has ratings, whose topics come from the bundled encoder's own pass."""
    label_set = replace(SENTIMENT, ratings=(1, 2, 3)) if model.topical else SENTIMENT
    return Stage(spec.name, spec, Classifier(model, label_set, tuple(label_set)), **fields)


def predictor_of(model, spec=BUNDLED):
    return Predictor(Cascade((stage_of(model, spec),)))


def random_cnn(dimensions):
    return random_body(dimensions, 0) | random_head(3, 0)


def topic_head():
    """Its classes are the subjects of `MIXED`."""
    names = embed(["food", "waiter", "hotel"], BUNDLED)
    zeros = {"form": np.zeros((3, 128)), "sentiment": np.zeros((3, 3)), "bias": np.zeros(3)}
    return LinearHead({**WEIGHTS, **zeros, "topic": 20 * names})


def scored(predictor, text, **options):
    [found] = predictor.score([text], clauses=True, **options)
    return found


PLAIN = predictor_of(CNN(WEIGHTS))


def test_each_clause_has_its_own_class_and_topic():
    found = scored(PLAIN, MIXED).clauses
    assert [MIXED[start:end].split()[1] for start, end in found.spans] == [
        "pasta",
        "waiter",
        "hotel",
    ]
    assert found.probabilities.argmax(axis=1).tolist()[:2] == [2, 0]
    names = embed(["food", "staff", "accommodation"], found.space)
    assert (found.topics @ names.T).argmax(axis=1).tolist() == [0, 1, 2]
    np.testing.assert_allclose(np.linalg.norm(found.topics, axis=1), 1, atol=1e-5)


def test_a_clause_takes_the_windows_that_are_centred_in_it():
    """The card's rule, written out in loops, on a text whose clauses cross windows."""
    spec = replace(BUNDLED, window=11)
    encoder, found = load_encoder(spec), scored(predictor_of(CNN(WEIGHTS), spec), MIXED).clauses
    [(windows, places)] = encoder.locate([MIXED])
    vectors = [encoder.run(window[None])[0] for window in windows]
    filters = np.split(WEIGHTS["filters"], np.cumsum(WIDTHS)[:-1])
    for (start, end), chances in zip(found.spans, found.probabilities, strict=True):
        inside, peaks, first = (
            (start < places[:, 1]) & (places[:, 1] <= end),
            np.full((3, 100), -99.0),
            0,
        )
        for view in map(encoder.view, vectors):
            for i, width in enumerate(WIDTHS):
                for at in range(len(view) - width + 1):
                    if inside[first + at + width // 2]:
                        response = np.einsum("wfd,wd->f", filters[i], view[at : at + width])
                        peaks[i] = np.maximum(peaks[i], response)
            first += len(view)
        features = np.maximum(peaks.ravel() + WEIGHTS["filter_bias"], 0)
        logits = WEIGHTS["head"] @ features + WEIGHTS["head_bias"]
        np.testing.assert_allclose(chances, softmax(logits), atol=1e-4)


def test_a_lone_clause_is_its_text():
    found = scored(PLAIN, "Awful")
    np.testing.assert_array_equal(found.clauses.probabilities, [found.probabilities])
    np.testing.assert_array_equal(found.clauses.topics, embed(["Awful"], BUNDLED))


@pytest.mark.parametrize("make", [lambda: CNN(WEIGHTS), topic_head])
def test_everything_comes_from_one_encoding(make):
    predictor, runs = predictor_of(make(), replace(BUNDLED, name="renamed")), Counter()

    def runner(encoder, windows, read):
        runs[encoder] += len(windows)
        return run_windows(encoder, windows, read)

    found = scored(predictor, MIXED, runner=runner, explain=True)
    assert runs == {load_encoder(BUNDLED): 1}
    assert found.clauses.space == BUNDLED
    np.testing.assert_array_equal(found.probabilities, next(predictor.score([MIXED])).probabilities)


def test_own_labels_judge_each_clause_and_explain_themselves():
    predictor = predictor_of(topic_head())
    assert scored(predictor, MIXED).clauses.probabilities.argmax(axis=1).tolist() == [0, 1, 2]
    [found] = predictor.predict(["It rained that day. The soup and the bread"], explain=True)
    assert found.phrases[0].text == "The soup and the bread"


def test_encoded_texts_are_read_as_the_predictor_reads_them():
    predictor = predictor_of(topic_head())
    classifier, (features, topics) = (
        predictor.cascade.stages[0].classifier,
        encode_with_topics([MIXED], BUNDLED, BUNDLED),
    )
    chances = classifier.probabilities(classifier.read([None, *features], np.vstack([topics] * 2)))
    np.testing.assert_array_equal(topics, embed([MIXED], BUNDLED))
    np.testing.assert_allclose(
        chances, [[0] * 3, scored(predictor, MIXED).probabilities], atol=1e-3
    )


def test_a_word_model_reads_each_clause_alone():
    words = hash_words(["delicious", "rude"])
    table = np.array([[0, 0, 5.0], [5.0, 0, 0]])[words.argsort()]
    model = NaiveBayes(
        {"vocabulary": np.sort(words), "log_likelihood": table, "log_prior": np.zeros(3)}
    )
    found = scored(predictor_of(model, BAG_OF_WORDS), MIXED).clauses
    np.testing.assert_allclose(
        found.probabilities, softmax(np.array([[0, 0, 5], [5, 0, 0], [0, 0, 0]]))
    )
    np.testing.assert_array_equal(found.topics, scored(PLAIN, MIXED).clauses.topics)


def test_clauses_go_by_the_stage_that_answered():
    distilled = stage_of(EmbeddingCNN(random_cnn(384), BUNDLED))
    for sure, last in ((0, Predictor(Cascade((distilled,)))), (2, PLAIN)):
        stages = replace(distilled, sure={"normal": sure}), *PLAIN.cascade.stages
        found, expected = scored(Predictor(Cascade(stages)), MIXED), scored(last, MIXED)
        np.testing.assert_array_equal(found.clauses.probabilities, expected.clauses.probabilities)
        np.testing.assert_array_equal(found.clauses.topics, scored(PLAIN, MIXED).clauses.topics)


def test_english_has_one_space_whatever_the_encoder(tiny):
    spec = resolve(tiny)
    predictor = predictor_of(CNN(random_cnn(32)), spec)
    assert [scored(predictor, text).clauses.space for text in (MIXED, GERMAN)] == [BUNDLED, spec]
    assert scored(predictor, MIXED, space=spec).clauses.topics.shape == (3, 32)
    assert scored(predictor, GERMAN, space=BUNDLED).clauses.topics.shape == (2, 384)


@settings(max_examples=15)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["it was good", "bad", "!", ".", "but", "👍", "\u200b"]), min_size=1
        ).map(" ".join)
    )
)
def test_no_result_depends_on_its_neighbours(texts):
    texts = [f"{text} so" for text in texts]
    together = PLAIN.score([*texts, MIXED], any_language=True, clauses=True)
    for text, found in zip([*texts, MIXED], together, strict=True):
        alone = scored(PLAIN, text, any_language=True, threads=1)
        np.testing.assert_equal(found.clauses[:3], alone.clauses[:3])
        assert len(found.clauses.spans) == len(found.clauses.topics)
        assert np.isfinite(found.clauses.probabilities).all()


def test_a_non_answer_gets_no_prediction_and_needs_no_remedy():
    found = PLAIN.predict(["Did not answer", "Nothing works", GERMAN])
    assert [(each.label, each.note) for each in found] == [
        (None, NO_ANSWER),
        ("negative", None),
        (None, NOT_ENGLISH),
    ]
    assert scored(PLAIN, "Nothing").clauses is None
    assert unread_notices({NO_ANSWER: 2}, "left out") == ["Rows that give no answer: 2."]


def test_a_domain_of_aspects_refuses_a_call_without_terms():
    predictor = Predictor(replace(PLAIN.cascade, terms="required"))
    with pytest.raises(InputError, match="`terms`"):
        predictor.predict([MIXED])
    with called_from("shell"), pytest.raises(InputError, match="--aspect-column"):
        predictor.score([])
    found = scored(predictor, MIXED, terms=["waiter"])
    assert (found.probabilities.argmax(), len(found.clauses.spans)) == (0, 3)
    assert len(scored(predictor, MIXED).clauses.spans) == 3


def test_an_older_domain_is_not_told_to_repeat_an_upgrade():
    [newer], [older] = (
        unread_notices(
            {NOT_ENGLISH: 1}, "left out", replace(PLAIN.cascade, predates_multilingual=flag)
        )
        for flag in (False, True)
    )
    assert "l2pg upgrade" in newer
    assert "l2pg upgrade" not in older
    assert "replace=True" in older


def test_a_long_text_is_read_once_for_its_terms_and_as_in_whole_pieces(monkeypatch):
    features = np.random.default_rng(0).normal(size=(2048 + 300, 128)).astype(np.float16)
    model, shifted = CNN(WEIGHTS), np.concatenate([features[:7], features])
    reader, contrast = FocusedReader(model, explain=True), np.array([1.0, 0, -1])
    for text in (features, shifted, features[:2050]):
        found, whole = reader(text), model.read([text[:2048], text[2048:]], explain=True)
        np.testing.assert_allclose(model.scores([found]), model.scores([whole]), atol=1e-4)
        np.testing.assert_allclose(
            *(model.evidence(each, contrast) for each in (found, whole)), atol=1e-4
        )
    sizes = []
    monkeypatch.setattr(cnn, "pad_short", lambda text: sizes.append(len(text)) or text)
    reader(np.concatenate([features[:9], features]))
    assert 0 < sum(sizes) < len(features) / 4


def test_named_aspects_are_encoded_once_and_through_the_runner():
    predictor, calls = Store.starter().predictor(), []

    def runner(encoder, windows, read):
        calls.append(len(windows))
        return run_windows(encoder, windows, read)

    texts, names = ["The food was lovely, but the waiter was rude."], "food,service"
    [found] = predictor.predict(texts, aspects=names, runner=runner)
    assert found.aspects and found == predictor.predict(texts, aspects=names)[0]
    assert calls == [1]
