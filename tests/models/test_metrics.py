import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score

from l2pg.chance import sign_test
from l2pg.data.labels import SENTIMENT
from l2pg.learning.assessment.held_out import verdict
from l2pg.learning.calibration import fit_temperature
from l2pg.learning.fits import Fit
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Domain
from l2pg.learning.task import Task
from l2pg.models.classifier import softmax
from l2pg.models.metrics import Scores


@given(rows=st.integers(1, 60), classes=st.integers(2, 3), seed=st.integers(0, 999))
def test_scores_agree_with_scikit_learn_and_scipy(rows, classes, seed):
    random = np.random.default_rng(seed)
    probabilities, labels = random.dirichlet([1, 1, 1], rows), random.integers(0, classes, rows)
    scores, guesses = Scores.of(SENTIMENT, probabilities, labels), probabilities.argmax(axis=1)
    assert scores.accuracy == pytest.approx(accuracy_score(labels, guesses))
    expected = f1_score(labels, guesses, labels=np.unique(labels), average="macro", zero_division=0)
    assert scores.macro_f1 == pytest.approx(expected)
    wilson = binomtest(int((labels == guesses).sum()), rows).proportion_ci(method="wilson")
    assert scores.accuracy_interval == pytest.approx(tuple(wilson), abs=1e-6)


def test_the_macro_f1_interval_is_wide_for_few_perfect_rows_and_narrow_for_many():
    few, many = (
        Scores.of(SENTIMENT, np.eye(3)[labels], labels)
        for labels in (np.arange(6) % 3, np.arange(600) % 3)
    )
    assert (
        few.macro_f1_interval[0]
        < 0.7
        < 0.98
        < many.macro_f1_interval[0]
        < many.macro_f1_interval[1]
        == 1
    )


def test_calibration_error_by_hand():
    probabilities = np.array([[0.95, 0, 0.05], [0.05, 0, 0.95], [0.35, 0, 0.65], [0, 0, 1]])
    scores = Scores.of(SENTIMENT, probabilities, np.array([0, 0, 2, 2]))
    assert scores.ece == pytest.approx((abs(2.9 - 2) + abs(0.65 - 1)) / 4)
    assert (scores + scores).ece == pytest.approx(scores.ece)


def test_the_temperature_is_recovered_from_many_rows_and_held_with_few():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (4000, 3))
    labels = np.array([random.choice(3, p=p) for p in softmax(logits / 2)])
    assert fit_temperature(softmax(logits), np.eye(3)[labels], 1, Settings()) == pytest.approx(
        2, rel=0.08
    )
    assert (
        0.7
        < fit_temperature(softmax(logits[:5]), np.eye(3)[logits[:5].argmax(axis=1)], 1, Settings())
        < 1
    )


@pytest.mark.parametrize(
    ("wins", "losses", "rows", "expected"),
    [
        (12, 1, 100, "helped"),
        (5, 3, 100, "within noise"),
        (3, 3, 100, "did not help"),
        (0, 8, 10, "did not help"),
        (2, 0, 10, "too few rows"),
    ],
)
def test_verdicts(wins, losses, rows, expected):
    transfer, alone = np.zeros(rows, int), np.zeros(rows, int)
    alone[:wins], transfer[wins : wins + losses] = 1, 1
    chances = {"transfer": np.eye(3)[transfer], "alone": np.eye(3)[alone]}
    borrower = Domain({"tiny": Fit((1, 0, 1), {"head": 1}, {"head": 2})}, borrowed_from=("other",))
    assert verdict(chances, Task("", [], np.zeros(rows, int)), borrower, Settings()) == expected


@given(wins=st.integers(0, 300), losses=st.integers(1, 300), chance=st.floats(0.01, 0.99))
def test_the_sign_test_agrees_with_scipy(wins, losses, chance):
    expected = binomtest(wins, wins + losses, chance, alternative="greater").pvalue
    assert sign_test(wins, losses, chance) == pytest.approx(expected)
