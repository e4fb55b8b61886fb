"""Predictions as a table, and what `predict` and `evaluate` add to them."""

import json
import pickle

import pandas as pd
from support import reviews, write_csv

from l2pg.models.predictions import Layout


def test_they_become_a_flat_frame_that_joins_the_texts_own(store):
    frame = pd.DataFrame({"text": ["so awful", None, "so great"]}, index=[7, 3, 9])
    found = store.predict(frame["text"], "hotels")
    joined = frame.join(found.to_pandas())
    assert list(joined) == ["text", "prediction", "confidence", "p_negative", "p_positive", "note"]
    assert joined["prediction"].dropna().to_dict() == {7: "negative", 9: "positive"}
    assert found.to_polars().to_dict(as_series=False) == found.to_dict()
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()


def test_an_aspect_never_takes_another_column_s_name():
    layout = Layout(("negative", "positive"), False, True, ("confidence", "note", "food"))
    assert list(layout.columns)[-3:] == ["food", "food_explanation", "note"]
    assert len(layout.columns) == 12 and "aspect_confidence" in layout.columns


def test_predict_adds_named_aspects_and_ends_with_the_totals(here, run):
    texts = ["the hotel was great lovely perfect superb, but the film was awful poor", "so poor"]
    arguments = ["--domain", "hotels", "--aspects", "hotel", "--aspects", "film", "--explain"]
    result = run("predict", write_csv("in.csv", texts), *arguments, "--json")
    expected = here.predict(texts, "hotels", aspects="hotel,film", explain=True).to_dict()
    rows = json.loads(result.stdout)["results"]
    assert {name: [row[name] for row in rows] for name in expected} == expected
    assert (rows[0]["hotel"], rows[0]["film"]) == ("positive", "negative")
    assert "awful" in rows[0]["film_explanation"] and "great" not in rows[0]["film_explanation"]
    said = run("predict", write_csv("in.csv", reviews("film", 5)[0]), "--domain", "hotels").stderr
    assert said.endswith("Predicted: 3 negative, 2 positive.\n")


def test_evaluate_compares_with_the_commonest_class_and_with_no_labels(here, run):
    texts, labels = reviews("film", 9, seed=1)
    swapped = ["positive" if label == "negative" else "negative" for label in labels]
    here.learn("contrary", texts * 20, swapped * 20, trust_labels=True)
    baselines = here.evaluate(texts, swapped, "contrary").baselines
    assert (baselines["commonest"].accuracy, baselines["no_labels"].accuracy) == (5 / 9, 0)
    printed = run("evaluate", write_csv("in.csv", texts, labels), "--domain", "hotels").stdout
    assert "Always the commonest class  55.6" in printed and "With no labels" in printed
    assert list(here.evaluate(texts, labels).baselines) == ["commonest"]
