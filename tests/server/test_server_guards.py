"""Access, limits, and keeping texts out of errors and logs."""

import http.client
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from l2pg import Predictor
from l2pg.server import Access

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
    ):
        assert response.status_code in (400, 422)
        assert SECRET not in response.text
    assert SECRET not in caplog.text


@pytest.mark.parametrize("texts", [[SECRET], [SECRET, "good"]])
def test_a_crash_logs_its_place_but_not_its_message(client, monkeypatch, caplog, texts):
    def crash(self, texts, **options):
        raise ValueError(f"cannot score {texts}")

    monkeypatch.setattr(Predictor, "predict", crash)
    response = client.post("/predict", json={"texts": texts})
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


@pytest.fixture
def turnstile(monkeypatch):
    """Scoring a text that starts with "slow" releases `entered`, then waits for `opened`."""
    entered, opened, order, predict = (
        threading.Semaphore(0),
        threading.Event(),
        [],
        Predictor.predict,
    )

    def held(self, texts, **options):
        order.extend(texts)
        if texts[0].startswith("slow"):
            entered.release()
            assert opened.wait(60)
        return predict(self, texts, **options)

    monkeypatch.setattr(Predictor, "predict", held)
    yield entered, opened, order
    opened.set()


LARGE = {"texts": [f"slow and good {i}" for i in range(300)], "any_language": True}


def test_a_full_queue_refuses_but_health_still_answers(serve, turnstile):
    client, (entered, opened, _) = serve(queue=1), turnstile
    with ThreadPoolExecutor() as pool:
        large = pool.submit(client.post, "/predict", json=LARGE)
        assert all(entered.acquire(timeout=60) for _ in range(2))  # Both threads are now stuck.
        health, refused = client.get("/health"), client.post("/predict", json=GOOD)
        opened.set()
    assert health.status_code == 200
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert len(large.result().json()["results"]) == 300
    assert client.post("/predict", json=GOOD).status_code == 200


def test_a_small_request_does_not_wait_for_a_large_one_to_end(client, turnstile):
    entered, opened, order = turnstile
    with ThreadPoolExecutor() as pool:
        pool.submit(client.post, "/predict", json=LARGE)
        assert entered.acquire(timeout=60)
        small = pool.submit(client.post, "/predict", json=GOOD)
        while not small.done() and "l2pg_queue_length 2.0" not in client.get("/metrics").text:
            pass
        opened.set()
    assert small.result().status_code == 200
    assert order.index(GOOD["texts"][0]) < len(order) - 1
