"""Access, limits, and keeping texts out of errors and logs."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings, strategies

from l2pg import Predictor
from l2pg.encoders import BUNDLED, load_encoder
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.server import Access
from l2pg.server.scoring import most_tokens
from l2pg.server.windows import WindowQueue

SECRET = "zebra-4471"
GOOD = {"texts": ["it is great"]}
JSON = {"Content-Type": "application/json"}


def test_loopback_answers_only_to_local_names(client):
    for host in "localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000":
        assert client.get("/domains", headers={"Host": host}).status_code == 200
    for host in "shop.example", "localhost.example", "127.0.0.1.example:80", "localhost:x", "":
        assert client.get("/health", headers={"Host": host}).status_code == 400


def test_a_token_guards_all_that_tells_of_the_store(serve):
    # These are another address's rules, on a socket that is still on loopback.
    client = serve(access=Access("right", "0.0.0.0", loopback=False))
    client.headers["Host"] = "reviews.example"
    for path in "/", "/page.js", "/page.css", "/health", "/openapi.json":
        assert client.get(path).status_code == 200
    for header in b"", b"Bearer", b"Bearer wrong", b"Basic right", b"right", b"Bearer r\xedght":
        response = client.post("/predict", json=GOOD, headers={b"Authorization": header})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert client.get("/domains").status_code == client.get("/metrics").status_code == 401
    client.headers["Authorization"] = "Bearer right"
    assert client.post("/predict", json=GOOD).status_code == 200
    paths = client.get("/openapi.json").json()["paths"]
    assert "security" in paths["/predict"]["post"]
    assert "security" not in paths["/health"]["get"]


def test_bad_requests_are_explained_without_their_text(serve, caplog):
    client = serve(texts=2, characters=40)
    for body, advice in [
        ({"texts": SECRET}, "texts: Input should be a valid list"),
        ({"texts": ["good", {SECRET: SECRET}]}, "texts.1: Input should be a valid string"),
        ({"text": SECRET}, "texts: Field required"),
        ({**GOOD, SECRET: 1}, "unknown field"),
        ({**GOOD, "explain": SECRET}, "explain:"),
        ({**GOOD, "effort": SECRET}, "effort: Input should be 'low', 'normal' or 'high'"),
        ([SECRET], "Send a JSON object"),
        ({"texts": [SECRET] * 3}, "the limit is 2"),
        ({"texts": [SECRET * 5]}, "the limit is 40"),
    ]:
        response = client.post("/predict", json=body)
        assert response.status_code == 422
        assert advice in response.json()["detail"]
        assert SECRET not in response.text
    for response in (
        client.post("/predict", content=f'{{"texts": ["{SECRET}', headers=JSON),
        client.post("/predict", content=SECRET.encode() + b"\xff", headers=JSON),
        client.post("/predict", content="[" * 100_000 + SECRET, headers=JSON),
        client.post("/predict", data={"texts": SECRET}),
        client.post("/predict", content=json.dumps({"texts": [SECRET]})),
    ):
        assert response.status_code in (400, 422)
        assert SECRET not in response.text
    assert SECRET not in caplog.text


@pytest.mark.parametrize("place", [(Predictor, "predict"), (FrozenEncoder, "run")])
def test_a_crash_logs_its_place_but_not_its_message(client, monkeypatch, caplog, place):
    def crash(*arguments, **options):
        raise ValueError(f"cannot score {SECRET}")

    monkeypatch.setattr(*place, crash)
    response = client.post("/predict", json={"texts": [SECRET]})
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert "in crash" in caplog.text
    assert SECRET not in response.text + caplog.text


def unfinished(client, header, value, sent):
    """The status that answers a body which never ends."""
    url = client.base_url
    with closing(http.client.HTTPConnection(url.host, url.port, timeout=60)) as connection:
        connection.putrequest("POST", "/predict")
        connection.putheader(header, value)
        connection.endheaders(sent)
        return connection.getresponse().status


def test_a_large_body_is_refused_before_it_ends(serve):
    client = serve(body_bytes=100, queue=1)
    assert unfinished(client, "Content-Length", "101", b"") == 413
    chunks = (b"40\r\n" + b" " * 64 + b"\r\n") * 2
    assert unfinished(client, "Transfer-Encoding", "chunked", chunks) == 413
    at_the_limit = b'{"texts": ["good"]}'.ljust(100)
    assert client.post("/predict", content=at_the_limit, headers=JSON).status_code == 200


def test_a_stalled_upload_loses_its_place(serve):
    client = serve(body_seconds=0.05)
    assert unfinished(client, "Content-Length", "50", b"{") == 408
    assert "l2pg_queue_length 0.0" in client.get("/metrics").text


@pytest.mark.parametrize("emoji", ["👍" * 100_000, "👍🫡" * 50_000], ids=["known", "mixed"])
def test_a_flood_of_emoji_is_refused_before_the_encoder_runs(client, monkeypatch, emoji):
    monkeypatch.delattr(FrozenEncoder, "run")
    response = client.post("/predict", json={"texts": ["good", emoji]})
    assert response.status_code == 422
    assert "Text number 2 is over the limit of 100,000 tokens" in response.json()["detail"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(text=strategies.text(min_size=1))
@example(text="\N{ARABIC LIGATURE SALLALLAHOU ALAYHE WASALLAM}\U0001fba8" * 50)
@example(text="!" * 2_000)
def test_no_text_has_more_tokens_than_its_ceiling(text):
    [windows] = load_encoder(BUNDLED, "cpu").windows([text])
    assert sum(map(len, windows)) <= most_tokens(text)


def test_tokens_are_counted_over_the_texts_that_would_be_read(serve, staged):
    client = serve(staged, text_tokens=5, tokens=10)  # Each text has two end marks.

    def post(*texts):
        return client.post("/predict", json={"texts": texts})

    assert post("it is good", None, "Этот чайник уже сломался", "it is poor").status_code == 200
    assert "Text number 1 is over the limit of 5 tokens" in post("it is so good").json()["detail"]
    assert "10 tokens, at text number 3" in post("it is good", "so poor", "good").json()["detail"]


@pytest.fixture
def turnstile(monkeypatch):
    """Once `closed`, a batch releases `entered` and waits for `opened`.

    `queued` gets each request's event of abandonment, once its windows are in the queue.
    """
    stile = SimpleNamespace(entered=threading.Semaphore(0), opened=threading.Event())
    stile.closed, stile.queued, stile.lengths = False, SimpleQueue(), []
    run, submit = FrozenEncoder.run, WindowQueue.submit

    def held(self, ids):
        if stile.closed:
            stile.lengths.append(ids.shape[1])
            stile.entered.release()
            assert stile.opened.wait(60)
        return run(self, ids)

    def announced(self, *job):
        future = submit(self, *job)
        stile.queued.put(job[-1])
        return future

    def hold_both_workers(start):
        stile.closed = True
        started = start()
        assert all(stile.entered.acquire(timeout=60) for _ in range(2))
        return started, stile.queued.get(timeout=60)

    stile.hold_both_workers = hold_both_workers
    monkeypatch.setattr(FrozenEncoder, "run", held)
    monkeypatch.setattr(WindowQueue, "submit", announced)
    yield stile
    stile.opened.set()


LONG = {"texts": ["so good " * 5_000]}  # One text of some twenty batches.


def test_a_full_queue_refuses_but_health_still_answers(serve, turnstile):
    client = serve(queue=1)
    with ThreadPoolExecutor() as pool:
        long, _ = turnstile.hold_both_workers(
            lambda: pool.submit(client.post, "/predict", json=LONG)
        )
        health, refused = client.get("/health"), client.post("/predict", json=GOOD)
        turnstile.opened.set()
    assert health.status_code == long.result().status_code == 200
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert client.post("/predict", json=GOOD).status_code == 200


def test_a_short_text_does_not_wait_for_a_long_one_to_end(client, turnstile):
    with ThreadPoolExecutor() as pool:
        turnstile.hold_both_workers(lambda: pool.submit(client.post, "/predict", json=LONG))
        short = pool.submit(client.post, "/predict", json=GOOD)
        turnstile.queued.get(timeout=60)
        turnstile.opened.set()
    assert short.result().status_code == 200
    assert turnstile.lengths.index(5) < len(turnstile.lengths) - 1


def test_work_stops_when_its_client_leaves(serve, turnstile, caplog):
    client = serve(body_seconds=0.5)
    url = client.base_url
    with closing(http.client.HTTPConnection(url.host, url.port)) as connection:
        _, abandoned = turnstile.hold_both_workers(
            lambda: connection.request("POST", "/predict", json.dumps(LONG), JSON)
        )
        assert not abandoned.wait(0.6)  # The time allowed for the body ends nothing now.
    assert abandoned.wait(60)
    turnstile.opened.set()
    assert client.post("/predict", json=GOOD).status_code == 200
    assert turnstile.lengths[2:] == [5]
    counted = 'route="/predict",status="499"} 1.0'
    assert any(counted in client.get("/metrics").text for _ in range(5_000))
    assert not caplog.text
