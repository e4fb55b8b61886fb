"""One contract for every kind of domain, on a tiny encoder and on the bundled one."""

import pickle
import shutil

import pytest
from support import TOPICS, files, opposed, reviews, stars, topics

from l2pg import Store
from l2pg.errors import InputError
from l2pg.learning.kinds import KINDS


def aspects(count, seed):
    texts, labels, terms = opposed(count, seed)
    return {"texts": texts, "labels": labels, "terms": terms}


def plain(rows):
    return dict(zip(("texts", "labels"), rows, strict=True))


#: For each case: its kind, and so many rows of it from a seed.
CASES = {
    "sentiment": ("sentiment", lambda n, seed: plain(reviews("film", n, True, seed))),
    "aspects": ("aspects", aspects),
    "subjects": ("labels", lambda n, seed: plain(topics(TOPICS[:3], n, seed))),
    "ratings": ("labels", lambda n, seed: plain(stars(n, seed))),
}


class Case:
    def __init__(self, store, name):
        self.store, (self.kind, self.rows) = store, CASES[name]

    def learn(self, domain, count=16, seed=0, store=None, **options):
        own = {"own_labels": True} if KINDS[self.kind].own_classes else {}
        return (store or self.store).learn(
            domain, **self.rows(count, seed), trust_labels=True, **own | options
        )

    def answers(self, domain, store=None):
        rows = self.rows(8, 99)
        return (store or self.store).predict(rows["texts"], domain, terms=rows.get("terms"))


@pytest.fixture(
    scope="module", params=[(e, c) for e in ("tiny", "bundled") for c in CASES], ids="-".join
)
def _learned(request, tiny, tmp_path_factory):
    encoder, name = request.param
    path = tmp_path_factory.mktemp("kind") / "store"
    case = Case(
        Store.create(path, encoder=tiny, starter=False) if encoder == "tiny" else Store(path), name
    )
    case.learn("first", 60)
    return path, name


@pytest.fixture
def case(_learned, tmp_path):
    """Its store holds the domain `first`."""
    return Case(Store(shutil.copytree(_learned[0], tmp_path / "store")), _learned[1])


def test_every_kind_has_a_case():
    assert {kind for kind, _ in CASES.values()} == set(KINDS)


def test_it_learns_and_its_answers_survive_pickling_and_export(case, tmp_path):
    info, rows = case.store.domain("first"), case.rows(30, 5)
    assert (info.kind, sum(info.labels.values())) == (case.kind, 60)
    found = case.store.evaluate(domain="first", trust_labels=True, **rows)
    assert found.accuracy > found.baselines["commonest"].accuracy + 0.2
    predictor, asked = pickle.loads(pickle.dumps(case.store.predictor("first"))), case.rows(8, 99)
    assert predictor.predict(asked["texts"], terms=asked.get("terms")) == case.answers("first")
    case.store.export("first", tmp_path / "copy")
    assert case.answers(None, Store(tmp_path / "copy")) == case.answers("first")


def test_an_addition_and_a_refresh_are_undone_bit_for_bit(case):
    case.learn("later")
    before = files(case.store.path)
    assert sum(case.learn("first", 6, 1, add=True).domain.labels.values()) == 66
    assert case.store.refresh("first") == ["later"]
    for _ in range(2):
        assert files(case.store.path) != before
        case.store.undo("first")
    assert files(case.store.path) == before


def test_a_lender_is_removed_exactly_and_a_private_one_lends_nothing(case, tmp_path):
    stores = [case.store, Store(shutil.copytree(case.store.path, tmp_path / "twin"))]
    for twin, store in enumerate(stores):
        case.learn("secret", 8, store=store, private=True)
        case.learn("leaver", 16 + 2 * twin, 3 + twin, store)
        lenders = case.learn("last", store=store).domain.borrowed_from
        assert {"first", "leaver"} <= set(lenders) and "secret" not in lenders
        assert store.forget("leaver") == ["last"]
    assert files(stores[0].path) == files(stores[1].path)


def test_a_replacement_keeps_its_kind_and_rows_of_another_are_refused(case):
    case.store.learn("first", **case.rows(16, 2), replace=True, trust_labels=True)
    assert case.store.domain("first").kind == case.kind
    other = CASES["sentiment" if case.kind == "aspects" else "aspects"][1](10, 0)
    with pytest.raises(InputError):
        case.store.learn("first", **other, add=True, trust_labels=True)
