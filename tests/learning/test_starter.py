"""How the bundled model behaves, on model-written texts that it never saw."""

import re
from pathlib import Path

import pytest

from l2pg import Store
from l2pg.data.corpus import starter_sample

LINES = (Path(__file__).parents[1] / "data" / "behaviour.tsv").read_text("utf-8").splitlines()
ROWS = [line.split("\t") for line in LINES[1:]]


def answers(texts):
    return [each.label for each in Store.starter().predict(texts)]


def test_the_corpus_is_large_and_holds_none_of_these_texts():
    def words(text):
        return tuple(re.findall(r"\w+", text.casefold()))

    corpus = set(map(words, starter_sample().texts))
    assert len(corpus) >= 3000
    assert [text for _, _, text in ROWS if words(text) in corpus] == []


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("plain", 0.95),
        ("fact", 0.9),
        ("negation", 0.9),
        ("comparison", 0.85),
        ("beyond products", 0.9),
        ("double negation", 0.8),
    ],
)
def test_it_reads_each_kind_of_text(kind, least):
    labels, texts = zip(*(row[1:] for row in ROWS if row[0] == kind), strict=True)
    right = [label == found for label, found in zip(labels, answers(texts), strict=True)]
    assert sum(right) >= least * len(right)


def test_the_plainest_praise_is_positive():
    assert answers(["The food was good.", "I like it."]) == ["positive", "positive"]


@pytest.mark.parametrize("mark", [".", "!"])
def test_a_closing_mark_hardly_matters(mark):
    texts = [text for kind, _, text in ROWS if kind == "plain"]
    pairs = zip(answers(texts), answers([text + mark for text in texts]), strict=True)
    assert sum(bare != marked for bare, marked in pairs) <= 2
