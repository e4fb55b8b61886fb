"""What the routes answer, also while the store changes."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest
from support import files, opposed, reviews, stars, write_csv

from l2pg import Store
from l2pg.encoders import load_encoder
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.learning.snapshot import Distilled
from l2pg.server.predictors import Predictors
from l2pg.store import disk
from l2pg.store.manifest import MANIFEST

TEXTS = [*reviews("kettle", 9, neutral=True, seed=1)[0], " ", "so good " * 90, "the kettle is good"]


def ask(client, texts=TEXTS, **fields):
    # Escaped, since UTF-8 cannot carry half an emoji.
    body = json.dumps({"texts": texts, **fields})
    return client.post("/predict", content=body, headers={"Content-Type": "application/json"})


def expected(store, texts=TEXTS, domain=None, **options):
    predictor = store.predictor(domain)
    columns = predictor.predict(texts, **options).to_dict()
    return {
        "results": [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
    }


@pytest.mark.parametrize("domain", [None, "kettles", "hotels"])
def test_results_equal_the_librarys_bit_for_bit(client, store, domain):
    texts = [*TEXTS, TEXTS[0], None, "it is great \ud83d"]
    whole = expected(store, texts, domain)["results"]
    assert ask(client, texts, domain=domain).json()["results"] == whole
    with ThreadPoolExecutor(8) as pool:
        singly = pool.map(lambda text: ask(client, [text], domain=domain), texts)
    assert [each.json()["results"][0] for each in singly] == whole
    assert ask(client, [], domain=domain).json()["results"] == []


def test_own_labels_and_aspects_are_answered_as_in_the_library(client, store):
    store.learn("stars", *stars(30), own_labels=True)
    texts, _, terms = opposed(6)
    for options in ({"domain": "stars"}, {"terms": terms}, {"aspects": ["film", "book:hotel"]}):
        assert (
            ask(client, texts, **options).json()["results"]
            == expected(store, texts, **options)["results"]
        )
    assert ask(client, texts, terms=terms[1:]).status_code == 422
    assert ask(client, texts, aspects=["film"] * 99).status_code == 422


def test_the_answer_says_what_answered_only_if_no_domain_was_named(client, store):
    assert list(ask(client, domain="hotels").json()) == ["results"]
    assert ask(client).json()["notices"] == [
        'No "domain" was named, so what these domains share (hotels, kettles) answers.'
    ]
    store.forget("kettles")
    assert "what 'hotels' lends answers" in ask(client).json()["notices"][0]


def test_results_have_the_fields_that_the_command_writes(client, store, run):
    texts = [text for text in TEXTS if text.strip()]
    options = ["--store", store.path, "--domain", "kettles", "--explain", "--json"]
    written = json.loads(run("predict", write_csv("in.csv", texts), *options).stdout)["results"]
    answered = ask(client, texts, domain="kettles", explain=True).json()["results"]
    for row, result in zip(written, answered, strict=True):
        del row["text"], result["text"], result["phrases"]
        assert result == row


def test_phrase_offsets_point_into_the_returned_text(client):
    text = "  👍 the cafe\u0301 kettle was really awful, broken and useless "
    [result] = ask(client, [text], domain="kettles", explain=True).json()["results"]
    assert result["text"] == "👍 the café kettle was really awful, broken and useless"
    assert result["phrases"]
    for phrase in result["phrases"]:
        assert result["text"][phrase["start"] : phrase["end"]] == phrase["text"]


@pytest.mark.parametrize("explain", [False, True])
def test_an_unreadable_text_gets_a_note_and_no_prediction(serve, staged, explain):
    client = serve(staged)
    texts = ["Этот чайник сломался через неделю", "it is great", "Pésimo servicio", ""]
    answer = ask(client, texts, domain="kettles", explain=explain).json()
    assert [list(result.items())[-1] for result in answer["results"]] == [
        ("note", note) for note in ("not English", None, "not English", None)
    ]
    assert [bool(result["prediction"]) for result in answer["results"]] == [0, 1, 0, 0]
    [notice] = answer["notices"]
    assert "not English: 2." in notice
    assert 'give "any_language": true' in notice
    anyway = ask(client, texts, domain="kettles", any_language=True).json()
    assert anyway == expected(staged, texts, "kettles", any_language=True)
    assert anyway["results"][0]["prediction"]


def test_effort_decides_which_stages_run_and_only_the_first_is_warmed(serve, staged, monkeypatch):
    ran, run = set(), FrozenEncoder.run
    monkeypatch.setattr(FrozenEncoder, "run", lambda self, ids: ran.add(self) or run(self, ids))
    first, second = map(load_encoder, staged.encoders)
    client = serve(staged)
    assert ran == {first}
    for effort, encoders in {"low": {first}, "normal": {first, second}, "high": {second}}.items():
        ran.clear()
        answer = ask(client, domain="kettles", effort=effort).json()
        assert ran == encoders
        assert answer == expected(staged, domain="kettles", effort=effort)
    listed = client.get("/domains").json()
    assert listed["shared_stages"] == listed["domains"][0]["stages"] == ["first", "second"]


def test_a_distilled_stage_answers_as_in_the_library(client, store):
    def distil(known):
        domain = known.domains["hotels"]
        [fit] = domain.fits.values()  # Its weights have the right shapes.
        stage = Distilled(dict(fit.classifier), 1.0, {"low": 0.0, "normal": 1.0})
        return known.with_domain("hotels", replace(domain, distilled=stage)), None

    disk.change(store.path, distil)
    low, high = (ask(client, domain="hotels", effort=each).json() for each in ("low", "high"))
    assert low == expected(store, domain="hotels", effort="low") != high
    assert client.get("/domains").json()["domains"][1]["stages"][0] == "distilled"


def test_the_store_is_only_read(client, store):
    before = files(store.path)
    assert ask(client, domain="hotels").status_code == 200
    assert client.get("/health").json() == {"status": "ok"}
    listed = client.get("/domains").json()
    assert listed["shared"]
    assert [(each["name"], each["labels"]) for each in listed["domains"]] == [
        (each.name, each.labels) for each in store.domains()
    ]
    assert files(store.path) == before


def test_an_export_serves_its_one_domain(serve, store, tmp_path):
    store.export("hotels", tmp_path / "export")
    client = serve(Store(tmp_path / "export"))
    assert ask(client, domain="hotels").json() == expected(store, domain="hotels")


def test_a_store_without_a_shared_classifier_says_so(client, store):
    store.forget("kettles")
    store.forget("hotels")
    assert client.get("/domains").json() == {"shared": False, "shared_stages": [], "domains": []}
    assert 'Name a domain with "domain"' in ask(client).json()["detail"]


def test_changes_take_effect_at_once_and_fail_no_request(client, store):
    done = threading.Event()

    def keep_asking():
        statuses = {ask(client, TEXTS[:2], domain="hotels").status_code}
        while not done.wait(0.01):
            statuses.add(ask(client, TEXTS[:2], domain="hotels").status_code)
        return statuses

    hotels = ask(client, domain="hotels").json()
    assert ask(client, domain="kettles").status_code == 200
    assert ask(client, domain="films").status_code == 404
    with ThreadPoolExecutor() as pool:
        statuses = pool.submit(keep_asking)
        try:
            store.learn("films", *reviews("film", 20))
            films = ask(client, domain="films").json()
            assert films == expected(store, domain="films")
            store.learn("films", *reviews("film", 10, seed=1), add=True)
            assert ask(client, domain="films").json() == expected(store, domain="films") != films
            store.forget("kettles")
        finally:
            done.set()
    assert statuses.result() == {200}
    assert ask(client, domain="kettles").status_code == 404
    assert ask(client, domain="hotels").json() == expected(store, domain="hotels") != hotels


def test_a_classifier_is_not_kept_under_an_earlier_revision(store, monkeypatch):
    """The store changes between the look at its revision and the load, and then changes back."""
    revisions = iter(["without", "with", "without"])
    monkeypatch.setattr(store, "revision", lambda: next(revisions))
    predictors = Predictors(store)
    predictors.get("hotels")
    assert predictors.refresh() == ("without", {})


def test_a_damaged_or_deleted_store_is_not_served_from_memory(client, store, caplog):
    assert ask(client, domain="hotels").status_code == 200
    (store.path / MANIFEST).write_text("{")
    assert client.get("/health").status_code == 503
    shutil.rmtree(store.path)
    for response in ask(client, domain="hotels"), client.get("/health"):
        assert response.status_code == 503
        assert str(store.path) not in response.text
    assert f"There is no store in {store.path}" in caplog.text


def test_metrics_count_requests_and_name_no_domain(client):
    ask(client, TEXTS[:3], domain="kettles")
    client.get("/kettles")
    metrics = client.get("/metrics").text
    assert 'l2pg_requests_total{route="/predict",status="200"} 1.0' in metrics
    assert 'l2pg_requests_total{route="other",status="404"} 1.0' in metrics
    assert "l2pg_texts_total 3.0" in metrics
    assert "l2pg_predict_seconds_count 1.0" in metrics
    assert "kettles" not in metrics


def test_openapi_describes_real_results_and_has_no_viewer(client):
    document = client.get("/openapi.json").json()
    assert set(document["paths"]) == {"/predict", "/domains", "/domain", "/health", "/metrics"}
    result = ask(client, domain="kettles", explain=True).json()["results"][0]
    assert set(document["components"]["schemas"]["Result"]["properties"]) == {
        *result,
        "expected_rating",
    }
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_a_domain_says_what_it_answers_with_and_what_it_must_be_asked(client, store):
    texts, labels = reviews("kettle", 30)
    store.learn("parts", texts, labels, terms=["kettle"] * 30)
    described = client.get("/domain", params={"name": "parts"}).json()
    assert described["classes"] == [{"name": n, "tone": n} for n in ("negative", "positive")]
    assert (described["terms"], described["rated"]) == ("required", False)
    assert client.get("/domain").json()["terms"] == "optional"
    assert client.get("/domain", params={"name": "toasters"}).status_code == 404
    refusal = client.post("/predict", json={"texts": texts[:1], "domain": "parts"})
    assert refusal.status_code == 422
    assert '"terms"' in refusal.json()["detail"]


def test_themes_are_answered_as_soon_as_they_are_kept(client, store):
    texts = ["the kettle is great", None]
    assert "kettle" not in ask(client, texts, domain="kettles").json()["results"][0]
    store.edit_themes("kettles", names="kettle,hotel")
    mention = store.predict(texts, "kettles")[0].aspects["kettle"]
    answer = ask(client, texts, domain="kettles", explain=True).json()
    assert [result["kettle"] for result in answer["results"]] == [mention.label, None]
    assert answer["mentions"] == [{"kettle": asdict(mention)}, {}]
