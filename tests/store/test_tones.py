"""Which own labels are unhappy or happy. The texts are model-written and model-labelled."""

from pathlib import Path

import pytest
from support import TOPICS, reviews, stars, topics, write_csv

from l2pg.errors import InputError

CASES = Path(__file__).parent / "cases"


def learned(store, names, **options):
    """`names` stand for negative, neutral and positive."""
    texts, labels = reviews("film", 18, neutral=True)
    classes = dict(zip(("negative", "neutral", "positive"), names, strict=True))
    return store.learn("d", texts, map(classes.get, labels), own_labels=True, **options)


def test_the_very_classes_of_a_likert_scale_count(here, run):
    told = run("learn", CASES / "likert.csv", "--domain", "d", "--own-labels").stderr
    assert "Unhappy: 'Very dissatisfied', 'Dissatisfied'." in told
    label_set = here.predictor("d").cascade.label_set
    assert label_set.unhappy == ("Very dissatisfied", "Dissatisfied")
    assert label_set.happy == ("Satisfied", "Very satisfied")


def test_a_flag_for_complaints_is_not_taken_for_happy(here, run):
    command = ["learn", CASES / "complaint_flag.csv", "--domain", "d", "--own-labels"]
    assert "--tones '0=positive,1=negative'" in run(*command).stderr
    assert here.domain("d").tones == {}
    run(*command, "--replace", "--yes", "--tones", "1=negative,0=positive")
    assert list(here.domain("d").tones.items()) == [("1", "negative"), ("0", "positive")]


@pytest.mark.parametrize(
    ("names", "tones"),
    [
        (("angry", "meh", "happy"), {"angry": "negative", "happy": "positive"}),
        (("poor", "average", "excellent"), {"poor": "negative", "excellent": "positive"}),
        (("happy", "meh", "angry"), {}),
        (("billing", "delivery", "account"), {}),
    ],
)
def test_names_give_a_tone_only_where_the_rows_agree(store, names, tones):
    found = learned(store, names).domain.tones
    assert {name: tone for name, tone in found.items() if name != names[1]} == tones
    assert found.get(names[1]) != "positive"


def test_subjects_have_no_tones_though_most_are_troubles(store):
    names = ["card declined", "card lost", "payment failed", "wrong amount", "exchange rate"]
    texts = [f"My {name} again, number {i}." for i in range(3) for name in names]
    assert store.learn("d", texts, names * 3, own_labels=True).domain.tones == {}


def test_an_added_class_joins_the_scale_and_the_others_keep_their_tones(store):
    texts, labels = zip(*(row for row in zip(*stars(20), strict=True) if row[1] > 1), strict=True)
    store.learn("d", texts, labels, own_labels=True)
    added = store.learn("d", ["awful broken useless poor"], [1], add=True).domain
    assert added.tones == {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}


@pytest.mark.parametrize("tones", ["good=happy", "nobody=negative", "good"])
def test_tones_that_cannot_be_used_are_refused(store, tones):
    with pytest.raises(InputError, match="does not give a class the tone"):
        learned(store, ("bad", "ok", "good"), tones=tones)


def test_given_tones_may_name_a_class_with_a_comma_and_are_for_own_labels_only(here, run):
    tones = {"no, never": "negative", "YES": "positive"}
    found = learned(here, ("no, never", "maybe", "yes"), tones=tones).domain.tones
    assert found == {"no, never": "negative", "yes": "positive"}
    command = ["learn", write_csv("in.csv", *reviews("film", 6)), "--domain", "e"]
    assert "--label-map" in run(*command, "--tones", "positive=negative", code=2).stderr
    assert not here.learn("desk", *topics(TOPICS, 20), own_labels=True).domain.tones
