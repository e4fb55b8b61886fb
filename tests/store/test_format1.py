"""Stores and exports that release 0.1 made, beside what it said about them.

Never make these fixtures again: users hold stores like them. `version1/make.py` shows their origin.
"""

import dataclasses
import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import files, reviews

import l2pg
from l2pg import Store
from l2pg.errors import InputError, StoreError
from l2pg.learning.settings import derive_seed
from l2pg.methods import METHODS
from l2pg.models.cnn import random_body, random_head
from l2pg.store import disk
from l2pg.store.parts import write_part

FIXTURE = Path(__file__).parent / "version1"
FROZEN = ["l2pg-merge", "l2pg-frozen"]
STORES = [*FROZEN, *METHODS]
EXPORTS = [f"{name}-export" for name in STORES]
SEPARABLE = ["l2pg-merge", "i-cnn", "lnb"]


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Unpack a store by name, with what the release said. Its encoder's path is relative."""
    monkeypatch.chdir(tmp_path)

    def unpack(name):
        with zipfile.ZipFile(FIXTURE / "stores.zip") as archive:
            wanted = [
                each for each in archive.namelist() if each.split("/")[0] in (name, "encoder")
            ]
            archive.extractall(members=wanted)
            return Store(name), json.loads(archive.read(f"{name}.json"))

    return unpack


@pytest.fixture
def narrow_table(monkeypatch):
    """The word tables in these stores have four dimensions."""
    monkeypatch.setattr("l2pg.network.inputs.TABLE_DIMENSIONS", 4)


def version(store):
    return json.loads((store.path / "store.json").read_text())["format"]


def described(store, released):
    """`domains()` in the release's terms, which had no stages, kinds, dates or history."""
    domains = json.loads(json.dumps(list(map(dataclasses.asdict, store.domains()))))
    assert {tuple(domain.pop("stages")) for domain in domains} == {(store.encoders[0].name,)}
    later = [tuple(map(each.pop, ("kind", "learned", "changed", "undoable"))) for each in domains]
    assert later[:released] == [("sentiment", None, None, 0)] * released
    for domain in domains:
        assert domain.pop("tones") == {"negative": "negative", "positive": "positive"}
        assert domain.pop("themes") == []
        del domain["lessons"], domain["supersedable"]
    return domains


def answers(store, said, name):
    return [each.probabilities for each in store.predict(said["texts"], name or None)]


def assert_answers_as_released(store, said, name, as_name=None):
    """A frozen encoder's vectors differ a little, since the runtime rounds in another way.

    The last text fills several of its windows, and the release's filters also read across them.
    """
    tolerance, texts = (0.02, slice(-1)) if said["encoder"]["model"] else (1e-5, slice(None))
    expected = [pytest.approx(each, abs=tolerance) for each in said["probabilities"][name]]
    assert answers(store, said, name if as_name is None else as_name)[texts] == expected[texts]


def assert_described_as_released(store, said):
    assert store.method == said["method"]
    assert list(map(dataclasses.asdict, store.encoders)) == [said["encoder"]]
    assert described(store, len(said["domains"])) == said["domains"]
    for name, mapping in said["mappings"].items():
        assert ((found := store.label_mapping(name)) and found.to_json()) == mapping
    assert bool(store.describe_shared()) == ("" in said["probabilities"])


@pytest.mark.parametrize("name", [*STORES, *EXPORTS])
def test_it_opens_whole_and_reading_changes_no_byte(released, name):
    store, said = released(name)
    before = files(store.path)
    assert_described_as_released(store, said)
    for domain in said["probabilities"]:
        assert_answers_as_released(store, said, domain)
    store.evaluate(*reviews("kettle", 6), domain="kettles", trust_labels=True)
    assert len(store.suggest(said["texts"], "kettles", n=2)) == 2
    store.export("kettles", "copy")
    assert (files(store.path), version(store), version(Store("copy"))) == (before, 1, 3)
    assert_answers_as_released(Store("copy"), said, "kettles", as_name="")


@pytest.mark.parametrize("name", STORES)
def test_migration_keeps_every_field_and_every_tensor_file(released, name):
    store, said = released(name)
    tensors = files(store.path / "tensors")
    before = {domain: answers(store, said, domain) for domain in said["probabilities"]}
    with disk.writing(store.path):
        disk.save(store.path, disk.load(store.path))
    assert (version(store), files(store.path / "tensors")) == (3, tensors)
    assert_described_as_released(store, said)
    assert {domain: answers(store, said, domain) for domain in before} == before


@pytest.mark.parametrize("name", STORES)
def test_the_first_write_migrates_and_learning_goes_on(released, narrow_table, name):
    store, said = released(name)
    rows = 300 if name == "l2pg-merge" else 10  # This tiny encoder's starter knows few words.
    store.learn("films", *reviews("film", rows), trust_labels=True)
    assert version(store) == 3
    assert (
        described(store, len(said["domains"]))[:-1] == said["domains"] or name == "lnb"
    )  # It lends backwards.
    assert store.evaluate(*reviews("film", 200, seed=1), domain="films").accuracy > 0.7

    # The stars are read by the mapping that the release remembered.
    added = store.learn("hotels", ["great hotel", "awful hotel"], [4, 2], add=True)
    assert added.domain.labels == {"negative": 23, "positive": 23}
    assert store.evaluate(*reviews("hotel", 20, seed=1), domain="hotels").accuracy > 0.7
    store.export("hotels", "copy")
    assert answers(Store("copy"), said, "") == answers(store, said, "hotels")


@pytest.mark.parametrize("name", SEPARABLE)
def test_forgetting_as_the_first_write_leaves_no_trace(released, name):
    store, said = released(name)
    old = json.loads((store.path / "store.json").read_text())["domains"]
    borrowers = sorted(other for other in old if "kettles" in old[other]["borrowed_from"])
    assert borrowers == ([] if name == "i-cnn" else ["hotels", "secret"])
    before = {other: answers(store, said, other) for other in old}
    assert store.forget("kettles") == borrowers
    assert version(store) == 3
    assert [domain.name for domain in store.domains() if domain.private] == ["secret"]
    gone = {old[other]["classifier"] for other in ["kettles", *borrowers]} | {
        old["kettles"]["kept"]
    }
    assert not gone & {path.stem for path in (store.path / "tensors").iterdir()}
    assert "kettles" not in (store.path / "store.json").read_text()
    changed = [
        other for other in ("hotels", "secret") if answers(store, said, other) != before[other]
    ]
    assert changed == borrowers


def test_an_upgrade_as_the_first_write_changes_no_clients_answers(released, presets):
    store, said = released("l2pg-merge")
    before = {name: answers(store, said, name) for name in ("kettles", "hotels", "secret")}
    store.upgrade("accurate")
    assert (version(store), store.domains()[0].stages[1:]) == (3, ("accurate",))
    assert {name: answers(store, said, name) for name in before} == before


def test_another_method_has_no_stages(released):
    store, said = released("lnb")
    with pytest.raises(InputError, match="can have several encoders"):
        store.upgrade("accurate")
    with pytest.raises(InputError, match="can be distilled"):
        store.distil(said["texts"], "kettles")
    assert version(store) == 1


@pytest.mark.parametrize("name", ["l2pg-merge-export", "lnb-export"])
def test_an_export_still_only_predicts(released, name):
    store, _ = released(name)
    before = files(store.path)
    with pytest.raises(StoreError, match="can only predict"):
        store.learn("films", *reviews("film", 4))
    assert files(store.path) == before


@pytest.mark.parametrize(
    "write",
    [
        lambda store: store.forget("kettles"),
        lambda store: store.learn("films", *reviews("film", 4), trust_labels=True),
    ],
    ids=["forget", "learn"],
)
def test_a_first_write_that_fails_at_any_step_leaves_format_1_as_it_was(released, write):
    store, _ = released("l2pg-merge")
    before, real = files(store.path), os.replace
    for failing in itertools.count():
        steps = itertools.count(-failing)

        def replace(*arguments, steps=steps, **options):
            if next(steps) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            real(*arguments, **options)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "replace", replace)
            try:
                write(store)
                break
            except StoreError as error:
                assert "No space left" in str(error)
        assert files(store.path) == before
    assert failing > 2  # Several tensor files, and then the manifest.
    assert version(store) == 3


def test_only_the_bundled_starter_is_public(released):
    def public(store):
        return [name for name, domain in disk.load(store.path).domains.items() if domain.public]

    (bundled, _), (namesake, _) = released("l2pg-merge"), released("namesake")
    assert bundled.domains()[0].name == namesake.domains()[0].name == "starter"
    assert bundled.domains()[0].labels == namesake.domains()[0].labels
    assert (public(bundled), public(namesake)) == (["starter"], [])
    bundled.forget("secret")
    assert public(bundled) == ["starter"]


WITHOUT_THE_EXTRA = """
import json, sys
sys.modules["torch"] = sys.modules["numba"] = None
from l2pg import Store
from l2pg.errors import L2PGError

results = {}
for name in sys.argv[1:]:
    results[name] = [Store(name).predict(["good"], "kettles", explain=True)[0].probabilities]
    try:
        Store(name).learn("films", ["great film", "awful film"], [1, 0], trust_labels=True)
    except L2PGError as error:
        results[name].append(str(error))
print(json.dumps(results))
"""


def test_without_the_research_extra_its_stores_predict_and_name_the_install_command(released):
    said = {name: released(name)[1] for name in STORES}
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_EXTRA, *STORES],
        env=os.environ | {"PYTHONPATH": str(Path(l2pg.__file__).parents[1])},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    for name in STORES:
        found, *refusal = results[name]
        expected = said[name]["probabilities"]["kettles"][said[name]["texts"].index("good")]
        assert found == pytest.approx(expected, abs=0.02)
        if name == "l2pg-merge":
            assert (refusal, version(Store(name))) == ([], 3)
        else:
            assert refusal[0].endswith("pip install '.[research]'")
            assert version(Store(name)) == 1


def test_a_store_of_the_real_encoder(released):
    store, said = released("real")
    seed = derive_seed(0, "base")  # The archive leaves out this file. Its checksum proves the draw.
    base = write_part(store.path, random_body(384, seed) | random_head(3, seed + 1))
    assert base == json.loads((store.path / "store.json").read_text())["state"]

    assert_described_as_released(store, said)
    found, expected = (
        np.array([list(each.values()) for each in rows])
        for rows in (answers(store, said, "starter"), said["probabilities"]["starter"])
    )
    assert (found.argmax(axis=1) == expected.argmax(axis=1)).mean() >= 0.96
    assert np.abs(found - expected).mean() < 0.02

    texts = ["It boils in a flash.", "It leaks all over the counter."]
    assert store.learn("kettles", texts, [1, 0]).domain.borrowed_from == ("starter",)
    assert version(store) == 3
    unseen = ["A wonderful kettle, I love it.", "Terrible, it broke after a week."]
    assert [each.label for each in store.predict(unseen, "kettles")] == ["positive", "negative"]


def test_the_classifiers_give_the_releases_answers_to_the_same_vectors(tmp_path):
    """This store's encoder had four dimensions, so the test makes the vectors itself."""
    store = Store(shutil.copytree(FIXTURE / "store", tmp_path / "store"))
    expected = json.loads((FIXTURE / "expected.json").read_text())
    assert described(store, len(expected["domains"])) == expected["domains"]
    assert store.label_mapping("hotels").class_of("2") == "negative"
    for name, probabilities in expected["probabilities"].items():
        classifier = store.predictor(name or None).cascade.stages[0].classifier
        [found] = classifier.probabilities(classifier.read([np.eye(6, 4)]))
        assert found[classifier.present] == pytest.approx(probabilities, abs=1e-5)
    assert store.forget("kettles") == ["hotels", "secret"]
