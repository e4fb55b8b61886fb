"""Upgrades, efforts, and what each stage of a cascade does."""

import json
import pickle
import shutil
from collections import Counter
from unittest.mock import Mock

import pytest
from stages import answers, doubtful, foreign_reviews, mixed_reviews, noisy, stages_of
from support import WORDS, files, results, reviews, write_csv

from l2pg import Store
from l2pg.encoders import PRESETS, _load
from l2pg.encoders.cache import encoder_folder
from l2pg.encoders.runtime import Runtime
from l2pg.errors import InputError, StoreError
from l2pg.integrations.sklearn import L2PGClassifier
from l2pg.models.cascade import EFFORTS

CLEAR = ["great great lovely superb perfect film", "awful awful broken useless poor film"]


@pytest.fixture
def download(monkeypatch):
    """The stand-ins have the size of a model that is not here yet."""
    monkeypatch.setattr("l2pg.cli.common.download_megabytes", lambda spec: 1234)


def test_the_accurate_encoder_serves_only_later_domains(english):
    before = answers(english, "kettles")
    english.upgrade("accurate")
    assert answers(english, "kettles") == before
    english.learn("films", *reviews("film", 12))
    english.learn("kettles", *reviews("kettle", 6, seed=1), add=True)
    both = ("default", "accurate")
    assert stages_of(english) == {"starter": both, "kettles": ("default",), "films": both}
    assert english.learn("kettles", *reviews("kettle", 6), replace=True).domain.stages == both


def test_init_makes_the_store_that_an_upgrade_would(presets, run):
    assert "default, accurate" in run("init", "--encoder", "accurate", "--store", "at-once").stdout
    Store.create("later").upgrade("accurate")
    assert files("at-once") == files("later")


@pytest.mark.parametrize("encoder", ["accurate", "multilingual"])
def test_upgrade_gives_the_downloads_size_and_asks_first(english, run, download, encoder):
    arguments, before = (
        ["upgrade", "--encoder", encoder, "--store", english.path],
        files(english.path),
    )
    for answer in ("n\n", ""):
        told = run(*arguments, input=answer, code=2).stderr
        assert told.index("about 1,234 MB") < told.index("Go on?")
        assert files(english.path) == before
    assert json.loads(run(*arguments, "--json", "--yes").stdout)["encoders"] == ["default", encoder]
    assert "already has" in run(*arguments, "--yes", code=2).stderr


def test_init_asks_before_a_download_only_at_a_terminal(presets, run, download, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("l2pg.cli.init.sys", Mock(**{"stdin.isatty.return_value": True}))
        told = run("init", "--encoder", "accurate", input="n\n", code=2).stderr
    assert told.count("about 1,234 MB") == 2  # The default encoder is needed too.
    assert list(tmp_path.iterdir()) == []
    assert "about 1,234 MB" in run("init", "--encoder", "accurate").stderr


def test_an_impossible_upgrade_changes_nothing(english, store, tmp_path):
    english.export("kettles", tmp_path / "copy")
    before = files(tmp_path)
    for target, encoder, message in [
        (english, "scratch", "default, accurate or multilingual"),
        (english, "default", "already has"),
        (store, "multilingual", "not limited to English"),
        (Store(tmp_path / "copy"), "accurate", "can only predict"),
        (Store.starter(), "accurate", "can only predict"),
        (Store(tmp_path / "missing"), "accurate", "no store"),
    ]:
        with pytest.raises((InputError, StoreError), match=message):
            target.upgrade(encoder)
    assert files(tmp_path) == before


def test_the_multilingual_stage_answers_the_rest_of_a_mixed_file(english, run):
    texts, labels = mixed_reviews("film", 48)
    arguments = [write_csv("in.csv", texts, labels), "--domain", "kettles", "--store", english.path]
    before = answers(english, "kettles", texts[:36])
    assert results(run("predict", *arguments, "--json").stdout, "note")[36:] == ["not English"] * 12
    english.upgrade("multilingual")
    assert answers(english, "kettles", texts[:36]) == before
    printed = run("predict", *arguments, "--json").stdout
    assert all(results(printed, "prediction")) and not any(results(printed, "note"))
    scores = json.loads(run("evaluate", *arguments, "--json").stdout)
    assert (scores["stages"], scores["unread"]) == ({"default": 36, "multilingual": 12}, 0)
    assert english.evaluate(texts[36:], labels[36:], "kettles").accuracy > 0.8

    report = english.learn("kettles", *foreign_reviews("kettle", 6), add=True)
    assert (report.rows, sum(report.domain.labels.values())) == (6, 66)
    assert answers(english, "kettles", texts[:36]) == before


def test_the_order_of_the_upgrades_changes_no_answer(presets, tmp_path):
    said = []
    for order in (["accurate", "multilingual"], ["multilingual", "accurate"]):
        store = Store.create(tmp_path / order[0])
        for encoder in order:
            store.upgrade(encoder)
        store.learn("films", *mixed_reviews("film", 12))
        said.append([answers(store, domain) for domain in (None, "films")])
    assert said[0] == said[1]


def test_a_borrowed_multilingual_stage_goes_with_its_last_lender(english):
    english.upgrade("multilingual")
    assert english.forget("starter") == ["kettles"]
    assert stages_of(english) == {"kettles": ("default",)}
    assert english.predict(foreign_reviews("film", 1)[0], "kettles")[0].note == "not English"


def test_a_domain_with_no_english_rows_has_a_cascade_of_its_own(staged):
    assert staged.learn("phones", *foreign_reviews("phone", 18)).domain.stages == ("multilingual",)
    texts = [*foreign_reviews("phone", 20, seed=1)[0], *doubtful(20)]
    before = answers(staged, "phones", texts)
    assert staged.distil(foreign_reviews("phone", 240)[0], "phones").kept
    after = answers(staged, "phones", texts)
    assert after["high"] == before["high"]
    assert "distilled" in {each.stage for each in after["low"]}


def test_a_row_stops_at_the_first_stage_that_is_sure_enough(staged):
    predictor, texts = staged.predictor("films"), [*CLEAR, *doubtful(200)]
    distilled, default, *_ = predictor.cascade.stages
    low, normal, high = answers(staged, "films", texts).values()
    assert {each.stage for each in low} <= {"distilled", "default"}
    assert {each.stage for each in high} == {"accurate"}
    assert len({each.stage for each in normal}) > 1
    for prediction, last in zip(normal, high, strict=True):
        if early := {"distilled": distilled, "default": default}.get(prediction.stage):
            assert prediction.confidence >= early.sure["normal"]
        else:
            assert prediction == last
    early = [Counter(each.stage for each in found)["distilled"] for found in (low, normal)]
    assert early[0] >= early[1] > 0


@pytest.mark.parametrize("effort", EFFORTS)
def test_evaluate_counts_the_rows_of_each_stage_at_its_effort(staged, run, effort):
    texts, labels = mixed_reviews("film", 40, seed=1)
    options = ["--domain", "films", "--store", staged.path, "--effort", effort, "--json"]
    scores = json.loads(run("evaluate", write_csv("in.csv", texts, labels), *options).stdout)
    found = staged.predict(texts, "films", effort=effort)
    assert scores["stages"] == Counter(each.stage for each in found)
    assert scores == staged.evaluate(texts, labels, "films", effort=effort).to_json()
    assert scores["accuracy"] > 0.9


def test_effort_reaches_scikit_learn(staged):
    model = L2PGClassifier(staged.path, effort="low").fit(*reviews("phone", 6))
    for effort in ("low", "high"):
        expected = [
            list(p.probabilities.values()) for p in model.predictor_.predict(CLEAR, effort=effort)
        ]
        assert model.set_params(effort=effort).predict_proba(CLEAR).tolist() == expected


def test_an_unknown_effort_is_refused(store, run):
    with pytest.raises(InputError, match="`effort` is low, normal or high, not 'max'"):
        store.predict([], effort="max")
    assert "'max' is not one of" in run("predict", "-", "--effort", "max", code=2).stderr


def test_every_stage_explains_itself(staged):
    plain = "this is my film and it is the film"
    text = f"{plain} terrible awful broken {plain}"
    [foreign] = foreign_reviews("film", 1)[0]
    for domain, effort, given, stage in [
        ("films", "low", text, "distilled"),
        ("starter", "low", text, "default"),
        ("films", "high", text, "accurate"),
        ("films", "normal", foreign, "multilingual"),
    ]:
        [found] = staged.predict([given], domain, explain=True, effort=effort)
        assert (found.stage, found.label) == (stage, "negative")
        assert all(given[each.start : each.end] == each.text for each in found.phrases)
        assert set(found.phrases[0].text.split()) & set(WORDS["negative"])


def test_a_stages_model_loads_only_when_a_row_reaches_it(staged, monkeypatch):
    names, loaded, load = (
        {encoder_folder(each): each.name for each in staged.encoders},
        [],
        Runtime.__init__,
    )

    def record(self, folder, *more):
        loaded.append(names[folder])
        load(self, folder, *more)

    monkeypatch.setattr(Runtime, "__init__", record)
    _load.cache_clear()
    predictor = pickle.loads(pickle.dumps(staged.predictor("films")))
    assert {each.stage for each in predictor.predict(CLEAR, explain=True)} == {"distilled"}
    assert loaded == []
    predictor.predict(CLEAR, effort="high")
    assert loaded == ["accurate"]
    predictor.predict(foreign_reviews("film", 1)[0])
    assert loaded == ["accurate", "multilingual"]


def test_an_export_names_only_the_encoders_that_its_domain_uses(english, tmp_path):
    english.upgrade("accurate")
    english.export("kettles", tmp_path / "copy")
    assert Store(tmp_path / "copy").encoders == [PRESETS["default"]]


def test_an_encoders_folder_may_have_a_stages_name(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "distilled")
    store = Store.create(tmp_path / "store", encoder=str(folder), starter=False)
    store.learn("films", *reviews("film", 12))
    assert [each.label for each in store.predict(CLEAR, "films")] == ["positive", "negative"]
    assert len(store.suggest(doubtful(9), "films", n=2)) == 2


def test_the_scores_that_outlive_a_lender_owe_nothing_to_its_calibration(staged, monkeypatch):
    """A temperature is fitted to borrowed weights, and decides which stage answers."""
    scores = []
    for temperature in (0.01, 100):
        monkeypatch.setattr(
            "l2pg.learning.assessment.held_out.fit_temperature", Mock(return_value=temperature)
        )
        report = staged.learn("phones", *noisy(110), replace=bool(scores), trust_labels=True)
        scores.append(report.scores)
    assert scores[0]["alone"] == scores[1]["alone"]
