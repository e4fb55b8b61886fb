"""`l2pg serve` itself. Only loopback is ever bound."""

import os
import re
import socket
import subprocess
import sys
from unittest.mock import MagicMock

import httpx
import pytest

from l2pg import Store, server


@pytest.fixture
def unbound(monkeypatch):
    """Stand-ins for binding and serving."""
    calls = MagicMock()
    calls.listen.return_value = MagicMock(), "http://nowhere"
    monkeypatch.setattr(server, "listen", calls.listen)
    monkeypatch.setattr(server, "run", calls.run)
    monkeypatch.delenv("L2PG_TOKEN", raising=False)
    return calls


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::", "192.0.2.1"])
def test_other_addresses_need_a_token(run, store, unbound, monkeypatch, host):
    command = ["serve", "--store", store.path, "--host", host]
    assert "set L2PG_TOKEN" in run(*command, code=2).stderr
    for unusable in "", "two words":
        monkeypatch.setenv("L2PG_TOKEN", unusable)
        assert "L2PG_TOKEN" in run(*command, code=2).stderr
    unbound.listen.assert_not_called()
    monkeypatch.setenv("L2PG_TOKEN", "zebra-4471")
    assert "zebra" not in run(*command).output
    unbound.run.assert_called_once()


def test_by_default_the_starter_answers_on_loopback(run, store, unbound, monkeypatch):
    monkeypatch.setattr(Store, "starter", lambda device: store)
    assert "the built-in starter answers" in run("serve").stderr
    assert unbound.listen.call_args.args[0].url == "http://127.0.0.1:8000"


def test_a_missing_store_is_named(run, unbound):
    assert "There is no store" in run("serve", "--store", "missing", code=2).stderr


def test_a_port_in_use_is_named(run, store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--store", store.path, "--port", taken.getsockname()[1], code=2)
    assert "Choose another --port" in result.stderr


def test_a_real_process_needs_no_torch_logs_no_text_and_sees_forget(store):
    program = "import sys; sys.modules['torch'] = None; from l2pg.cli import main; main()"
    command = [sys.executable, "-c", program, "serve", "--store", store.path, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    body = {"texts": ["the zebra is great"], "domain": "kettles", "explain": True}
    with subprocess.Popen(command, env={**os.environ, "L2PG_TOKEN": "right"}, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.post("/predict?text=zebra", json=body).status_code == 401
                client.headers["Authorization"] = "Bearer right"
                [result] = client.post("/predict", json=body).json()["results"]
                [prediction] = store.predict(body["texts"], "kettles")
                assert result["confidence"] == prediction.confidence
                store.forget("kettles")
                assert client.post("/predict", json=body).status_code == 404
        finally:
            process.terminate()
        assert process.stdout.read() == ""
