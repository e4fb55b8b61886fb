"""Labels that mean something other than they seem to."""

import json
import re
from contextlib import nullcontext
from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from stages import doubtful
from support import files, reviews, write_csv

from l2pg.data.labels import SENTIMENT
from l2pg.data.rows import Labelled
from l2pg.errors import InputError
from l2pg.learning.assessment.checks import LabelCheck

FLIP = {"positive": "negative", "negative": "positive"}


def numbered(order, count=45, seed=0):
    texts, labels = reviews("film", count, neutral=True, seed=seed)
    return texts, list(map(order.index, labels))


@pytest.mark.parametrize("command", ["learn --domain films", "evaluate"])
@pytest.mark.parametrize("order", list(permutations(SENTIMENT))[1:], ids="-".join)
def test_numbers_in_another_order_stop_with_the_label_map_that_fits(here, run, command, order):
    arguments, before = [*command.split(), write_csv("in.csv", *numbered(order))], files(here.path)
    label_map = re.search("--label-map '(.*?)'", run(*arguments, code=2).stderr)[1]
    assert label_map == ",".join(f"{number}={name}" for number, name in enumerate(order))
    assert files(here.path) == before
    if command.startswith("evaluate"):
        assert (
            json.loads(run(*arguments, "--label-map", label_map, "--json").stdout)["accuracy"] > 0.9
        )


def test_numbers_in_the_usual_order_or_confirmed_pass(store):
    assert store.evaluate(*numbered(SENTIMENT)).accuracy > 0.9
    assert store.evaluate(*numbered(SENTIMENT[::-1]), trust_labels=True).accuracy < 0.5
    assert store.learn("films", *numbered(SENTIMENT, 18)).rows == 18


def test_a_label_map_is_remembered_and_a_later_file_is_still_checked(store):
    order = ("neutral", "positive", "negative")
    store.learn("films", *numbered(order, 18), label_map="0=neutral,1=positive,2=negative")
    assert store.evaluate(*numbered(order, seed=1), "films").accuracy > 0.9
    with pytest.raises(InputError, match="0=negative,1=neutral,2=positive"):
        store.learn("films", *numbered(SENTIMENT, seed=1), add=True)


def test_class_names_in_a_parquet_file_settle_the_order(here, run):
    order = ("positive", "negative", "neutral")
    texts, numbers = numbered(order)
    features = {"label": {"names": order, "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table({"text": texts, "label": numbers}, metadata=metadata), "in.parquet")
    scores = run("evaluate", "in.parquet", "--domain", "kettles", "--json").stdout
    assert json.loads(scores)["accuracy"] > 0.9


def test_replace_starts_afresh(here, run):
    here.learn("films", *numbered(SENTIMENT, 18))
    texts, labels = reviews("film", 12)
    path = write_csv("in.csv", texts, [int(label == "positive") for label in labels])
    run("learn", path, "--domain", "films", "--replace", "--yes")
    assert here.domains()[-1].labels == {"negative": 6, "positive": 6}
    assert here.predict(["great lovely film"], "films")[0].label == "positive"
    replaced = files(here.path)
    here.forget("films")
    run("learn", path, "--domain", "films")
    assert files(here.path) == replaced


@pytest.mark.parametrize("options", [{}, {"add": True}, {"replace": True}])
def test_swapped_labels_stop_until_confirmed(store, options):
    name = "kettles" if options else "films"
    texts, labels = reviews("kettle", 60)
    swapped, before = [FLIP[label] for label in labels], files(store.path)
    with pytest.raises(InputError, match="trust_labels=True"):
        store.learn(name, texts, swapped, **options)
    assert files(store.path) == before
    assert store.learn(name, texts, swapped, trust_labels=True, **options).rows == 60


@pytest.mark.parametrize("label", SENTIMENT)
def test_an_addition_with_one_label_filled_down_stops_until_confirmed(here, run, label):
    path = write_csv("in.csv", reviews("kettle", 30, neutral=True, seed=1)[0], [label] * 30)
    arguments, before = ["learn", path, "--domain", "kettles", "--add"], files(here.path)
    assert re.search("filled down.*--trust-labels", run(*arguments, code=2).stderr)
    assert files(here.path) == before
    assert "Learned 30 rows" in run(*arguments, "--trust-labels").stdout


@pytest.mark.parametrize(
    ("agreeing", "chance", "counts", "stops"),
    [
        (6, 0.08, (1, 1, 1), True),  # As mixed rows would be, for a domain that is seldom sure.
        (0, 0.08, (1, 1, 1), False),  # Corrections.
        (18, 0.08, (1, 1, 1), False),  # Rows of that class.
        (6, 0.3, (1, 1, 1), False),  # Near misses.
        (6, 0.08, (9, 1, 9), False),  # A rare class, which the domain often misses.
    ],
)
def test_one_label_stops_if_it_agrees_only_by_chance(agreeing, chance, counts, stops):
    chances = [[0.1, 0.8, 0.1]] * agreeing + [[0.05, chance, 0.95 - chance]] * (30 - agreeing)
    check = LabelCheck(Labelled(), SENTIMENT, np.ones(30, int), np.array(chances))
    with pytest.raises(InputError, match="filled down") if stops else nullcontext():
        check.check_addition(counts)


def test_a_new_class_is_checked_too_when_it_is_added(store):
    with pytest.raises(InputError, match="filled down"):
        store.learn("hotels", reviews("hotel", 30, seed=1)[0], ["neutral"] * 30, add=True)


def test_a_file_of_corrections_or_of_complaints_is_added(store):
    texts = doubtful(200)
    found = sorted(
        zip(store.predict(texts, "kettles"), texts, strict=True),
        key=lambda pair: pair[0].confidence,
    )[:30]
    runners_up = [sorted(each.probabilities, key=each.probabilities.get)[-2] for each, _ in found]
    assert store.learn("kettles", [text for _, text in found], runners_up, add=True).rows == 30
    complaints = reviews("hotel", 60, seed=1)[0][::2]
    assert store.learn("hotels", complaints, ["negative"] * 30, add=True).rows == 30


def test_a_private_domain_judges_no_other_clients_labels(empty_store):
    texts, labels = reviews("film", 60)
    swapped = [FLIP[label] for label in labels]
    empty_store.learn("secret", texts, labels, private=True)
    with pytest.raises(InputError, match="run against"):
        empty_store.learn("secret", texts, swapped, add=True)
    assert "no_labels" not in empty_store.learn("films", texts, swapped).scores
