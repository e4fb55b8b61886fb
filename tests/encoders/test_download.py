"""First downloads, each in a new process, from a stand-in hub on this machine."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import files

from l2pg.encoders import BUNDLED, PRESETS, SCRATCH, download_megabytes
from l2pg.encoders.cache import encoder_folder

COMMIT = "c" * 40
LOAD = "from l2pg.encoders import *; print(load_encoder(resolve('acme/tiny')).dimensions)"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        path, model = self.path.partition("?")[0], self.server.model
        if "/resolve/" in path:
            body = model[path.rpartition("/")[2]]
        elif "/tree/" in path:
            entries = [{"path": name, "size": len(data)} for name, data in model.items()]
            body = json.dumps([entry | {"type": "file", "oid": COMMIT} for entry in entries])
        else:
            siblings = [{"rfilename": name} for name in model]
            body = json.dumps({"id": "acme/tiny", "sha": COMMIT, "siblings": siblings})
        body = body.encode() if isinstance(body, str) else body
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tiny):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.model, server.requests = files(tiny) | {"custom.py": b"raise SystemExit"}, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def python(hub, tmp_path):
    def run(code, home=tmp_path / "home"):
        ours = ("HF_", "HUGGING", "XDG_", "DO_NOT_TRACK", "DISABLE_TELEMETRY")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        env |= {"HOME": str(home), "USERPROFILE": str(home), "L2PG_CACHE": str(tmp_path / "cache")}
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("first", ["", "from huggingface_hub import snapshot_download; "])
def test_a_download_sends_no_telemetry_and_fetches_no_code(python, hub, tmp_path, first):
    result = python(first + LOAD)
    assert result.stdout.strip() == "32", result.stderr
    for path, agent in hub.requests:
        assert "acme/tiny" in path and "custom.py" not in path
        assert {part.split("/")[0] for part in agent.split("; ")} <= {"unknown", "hf_hub", "python"}
    assert (tmp_path / "home/.cache/huggingface/hub/models--acme--tiny").is_dir()


def test_a_download_needs_no_home(python, tmp_path):
    (tmp_path / "file").touch()
    result = python(LOAD, home=tmp_path / "file")
    assert result.stdout.strip() == "32", result.stderr
    assert (tmp_path / "cache/hub/models--acme--tiny").is_dir()


def test_a_model_too_large_is_refused_before_its_weights_are_fetched(python, hub):
    config = json.loads(hub.model["config.json"]) | {"hidden_size": 8192, "num_hidden_layers": 24}
    hub.model["config.json"] = json.dumps(config).encode()
    assert "Cannot use 'acme/tiny' as an encoder: it is too large" in python(LOAD).stderr
    assert not [path for path, _ in hub.requests if "safetensors" in path]


def test_only_what_is_not_here_counts_as_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    default, accurate = PRESETS["e5"], PRESETS["accurate"]
    assert [download_megabytes(spec) > 0 for spec in PRESETS.values()] == [
        spec not in (BUNDLED, SCRATCH) for spec in PRESETS.values()
    ]
    encoder_folder(default).mkdir(parents=True)
    snapshot = tmp_path / "hub/models--google--flan-t5-base/snapshots" / accurate.revision
    snapshot.mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        assert download_megabytes(accurate) > 0
        (snapshot / name).touch()
    assert download_megabytes(default) == download_megabytes(accurate) == 0
