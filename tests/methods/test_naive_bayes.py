"""Counts, the baselines and LNB, and what they share with LSC. Words are small integers."""

from dataclasses import asdict
from functools import reduce

import numpy as np
import pytest
from method_support import probabilities
from sklearn.naive_bayes import MultinomialNB

from l2pg.errors import InputError
from l2pg.methods import Memory, Task
from l2pg.methods.knowledge_base import KnowledgeBase
from l2pg.methods.lnb import LNB
from l2pg.methods.lsc import LSC
from l2pg.methods.naive_bayes import NBS, NBST, NBT

BINARY, THREE = (0, 2), (0, 1, 2)
EVERY = [NBT(), NBS(), NBST(), LNB(), LSC(min_votes=2), LSC(variant="published", min_votes=2)]
every_method = pytest.mark.parametrize("method", EVERY, ids=lambda method: type(method).__name__)


def task(name, *rows, **options):
    features = [np.array(words, dtype=np.int64) for _, words in rows]
    return Task(name, features, np.array([label for label, _ in rows]), **options)


def random_task(name, seed, classes=BINARY, **options):
    """Word c marks class c; words 3 to 39 are noise."""
    random = np.random.default_rng(seed)
    return task(name, *[(c, [c, c, *random.integers(3, 40, 4)]) for c in classes * 8], **options)


def learn(method, *tasks):
    return reduce(method.learn, tasks, Memory())


def likelihood(memory, name, word):
    arrays = memory.domains[name].classifier
    return np.exp(arrays["log_likelihood"][arrays["vocabulary"] == word][0, BINARY])


def assert_same(first, second):
    np.testing.assert_equal(asdict(first), asdict(second))


@pytest.mark.parametrize("classes", [BINARY, THREE])
@pytest.mark.parametrize(("method", "used"), [(NBT(), "t"), (NBS(), "ab"), (NBST(), "abt")])
def test_baselines_match_scikit_learn(method, used, classes):
    tasks = {name: random_task(name, seed, classes) for seed, name in enumerate("abt")}
    tasks["t"] = tasks["t"].take(np.arange(11))  # Unequal priors.
    matrix = np.array([np.bincount(f, minlength=40) for n in used for f in tasks[n].features])
    labels = np.concatenate([tasks[name].labels for name in used])
    seen = matrix.any(axis=0)
    prior = np.bincount(labels)[list(classes)] + 0.5
    reference = MultinomialNB(alpha=0.1, class_prior=prior / prior.sum())
    reference.fit(matrix[:, seen], labels)

    memory = learn(method, *tasks.values())
    words = [5, 6, 7, 7, 20]
    expected = reference.predict_proba(np.bincount(words, minlength=40)[None, seen])[0]
    np.testing.assert_allclose(probabilities(memory, "t", [*words, 999]), expected)
    assert memory.domains["t"].borrowed_from == tuple(used.replace("t", ""))


@every_method
def test_two_and_three_classes_share_a_store(method):
    kinds = {"a": THREE, "b": BINARY, "c": BINARY, "d": BINARY, "e": (0, 1), "f": THREE}
    memory = learn(method, *[random_task(n, i, kinds[n]) for i, n in enumerate(kinds)])
    for name, classes in [("d", BINARY), ("e", (0, 1)), ("f", THREE), (None, THREE)]:
        assert tuple(classes[probabilities(memory, name, [c]).argmax()] for c in classes) == classes
    for domain in memory.domains.values():
        assert all(np.isfinite(array).all() for array in domain.classifier.values())


@every_method
def test_a_binary_domain_ignores_its_lenders_neutral_rows(method):
    lender = random_task("a", 0, THREE)
    polar = lender.take(np.flatnonzero(lender.labels != 1))
    first, second = (learn(method, past, random_task("t", 1)) for past in (lender, polar))
    assert_same(first.domains["t"], second.domains["t"])


@every_method
@pytest.mark.filterwarnings("error")
def test_texts_without_features_get_the_prior(method):
    memory = learn(method, task("a", (0, []), (2, [])), task("b", (0, []), (2, [])))
    for name in ("a", "b", None):
        np.testing.assert_allclose(probabilities(memory, name, [1]), [0.5, 0.5])


@pytest.mark.parametrize("method", [NBT(), NBST(), LNB(), LSC()])
def test_two_rows_are_enough(method):
    memory = learn(method, task("t", (0, [1]), (2, [2])))
    assert probabilities(memory, "t", [1])[0] > 0.9
    assert probabilities(memory, "t", [2])[1] > 0.9


@every_method
def test_neither_the_order_of_the_past_nor_lending_matters(method):
    past = [
        random_task(name, seed, THREE if seed % 2 else BINARY) for seed, name in enumerate("abcd")
    ]
    target = random_task("t", 9, THREE)
    learned = learn(method, *past, target)
    lent = method.learn(reduce(method.lend, past[::-1], Memory()), target)
    assert_same(learned.domains["t"], lent.domains["t"])
    assert_same(learned.general, lent.general)


@every_method
def test_learning_changes_nothing_that_it_was_given(method):
    memory = learn(method, random_task("a", 0), random_task("t", 1))
    more = random_task("t", 2, THREE)
    before = asdict(memory), asdict(more)
    method.learn(memory, more)
    np.testing.assert_equal((asdict(memory), asdict(more)), before)


@every_method
def test_development_rows_are_not_learned(method):
    rows = [(0, [1]), (2, [2]), (0, [3])]
    held = learn(method, task("t", *rows, development=np.array([2]))).domains["t"]
    np.testing.assert_equal(
        held.classifier, learn(method, task("t", *rows[:2])).domains["t"].classifier
    )


@pytest.mark.parametrize("method", [NBT(), NBST(), LNB()])
def test_adding_a_class_equals_learning_all_rows_at_once(method):
    past, whole = random_task("a", 0), random_task("t", 1, THREE)
    parts = [whole.take(np.flatnonzero(rows)) for rows in (whole.labels != 1, whole.labels == 1)]
    assert_same(learn(method, past, *parts), learn(method, past, whole))


def test_the_general_classifier_sums_the_lenders():
    tasks = random_task("a", 0), random_task("b", 1, THREE)
    general = learn(LNB(), *tasks).general
    assert general.counts == (16, 8, 16)
    np.testing.assert_equal(general.classifier, learn(NBST(), *tasks).domains["b"].classifier)


def test_binary_lenders_do_not_vote_against_neutral():
    memory = learn(
        NBT(),
        task("a", (0, [1]), (2, [2])),
        task("b", (0, [1]), (2, [2])),
        task("c", (0, [3]), (1, [1]), (2, [4])),
    )
    votes = KnowledgeBase(memory.lenders().values(), [1, 1, 1]).votes(np.array([1, 2]), 0.1)
    np.testing.assert_allclose(votes.most, [2, 2])
    np.testing.assert_allclose(votes.shares, [[2 / 3, 1, 0], [0, 0.5, 1]])


def test_smoothing_must_be_positive():
    with pytest.raises(InputError, match="smoothing"):
        LNB(smoothing=0)


def test_lnb_takes_each_word_from_the_first_rule_that_fits():
    agree = [(0, [2, 3, 4, 4, 4]), (2, [1, 1, 1, 2, 3])]
    dissent = [(0, [1, 1, 1, 2, 3]), (2, [2, 3, 4, 4, 4])]
    past = [task("a", *agree), task("b", *agree), task("c", *agree), task("d", *dissent)]
    target = task("t", (0, [1, 1, 2, 2, 3]), (2, [3, 5]), (2, [5]))
    memory = learn(LNB(), *past, target)
    # Three of four domains call word 1 positive, which outranks the target.
    scaled = np.array([1 / 4 * 3, 3 / 4 * 9])
    np.testing.assert_allclose(likelihood(memory, "t", 1), (0.1 + scaled) / 20.4)
    # Word 2 is clear in the target alone, and word 3 is clear nowhere.
    np.testing.assert_allclose(likelihood(memory, "t", 2), [2.1 / 5.4, 0.1 / 3.4])
    np.testing.assert_allclose(likelihood(memory, "t", 3), [5.1 / 25.5, 5.1 / 23.5])
    np.testing.assert_allclose(probabilities(memory, "t", []), [1.5 / 4, 2.5 / 4])


@pytest.mark.parametrize(
    ("agree", "lenders", "wins"), [(2, 2, 0), (3, 3, 1), (10, 19, 0), (11, 20, 1)]
)
def test_lnb_needs_enough_votes_to_overrule_the_target(agree, lenders, wins):
    past = [task(f"d{i}", (0, [2]), (2, [1 if i < agree else 3])) for i in range(lenders)]
    memory = LNB().learn(reduce(LNB().lend, past, Memory()), task("t", (0, [1]), (2, [4])))
    assert probabilities(memory, "t", [1]).argmax() == wins


def test_lnb_passes_new_knowledge_back_to_old_domains():
    old, new = task("old", (0, [1]), (2, [2])), task("new", (0, [3]), (2, [4]))
    assert probabilities(learn(LNB(), old), "old", [4])[1] == 0.5
    memory = learn(LNB(), old, new)
    assert probabilities(memory, "old", [4])[1] > 0.9
    assert memory.domains["old"].borrowed_from == ("new",)
    assert_same(memory, learn(LNB(), new, old))


def test_a_private_lnb_domain_borrows_but_never_lends():
    first, last = random_task("a", 0), random_task("b", 1)
    private = random_task("p", 2, THREE, private=True)
    memory = learn(LNB(), first, private, random_task("p", 3), last)
    assert memory.domains["p"].borrowed_from == ("a", "b")
    assert_same(memory.without("p"), learn(LNB(), first, last))
    assert_same(LNB().forget(memory, "p"), learn(LNB(), first, last))
    assert learn(LNB(), private).general is None


def test_lnb_forgets_as_if_it_had_never_learned():
    stay = [random_task("a", 0), random_task("p", 1, private=True), random_task("b", 2)]
    leaver = task("x", (0, [2, 77]), (1, [78]), (2, [0]))
    forgotten = LNB().forget(learn(LNB(), *stay[:2], leaver, stay[2]), "x")
    assert_same(forgotten, learn(LNB(), *stay))
    assert_same(LNB().forget(learn(LNB(), leaver), "x"), Memory())
