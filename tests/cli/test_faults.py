"""The command in a real process, with awkward streams and signals."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest
from support import reviews, write_csv

from l2pg.errors import InputError
from l2pg.files import cache_folder

L2PG = [sys.executable, "-m", "l2pg"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")


def test_version(run):
    assert run("--version").stdout == f"l2pg {version('l2pg')}\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize(
    ("command", "redirection"),
    [("predict -", ">/dev/full"), ("predict -", ">&-"), ("domains --help", ">/dev/full")],
)
def test_an_unusable_standard_output_is_one_message(store, command, redirection):
    options = ["--store", store.path, "--domain", "hotels"] if command == "predict -" else []
    line = ["sh", "-c", f'"$@" {redirection}', "sh", *L2PG, *command.split(), *options]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1" if command == "predict -" else ""}
    result = subprocess.run(line, input="great\n", env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    [message] = result.stderr.splitlines()
    assert message.startswith("Error: Cannot write to standard output")


def test_an_emoji_is_escaped_on_a_console_that_lacks_it(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("review,label\ngreat film 😀,positive\nawful film,negative\n", "utf-8")
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*L2PG, "check", path], env=environment, capture_output=True)
    assert result.returncode == 0
    assert rb"\U0001f600" in result.stdout


@posix
def test_no_home_asks_for_a_cache(monkeypatch):
    for name in ("HOME", "L2PG_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    with pytest.raises(InputError, match="Set L2PG_CACHE"):
        cache_folder()


@posix
@pytest.mark.parametrize(("name", "output"), [("SIGTERM", "o.xlsx"), ("SIGHUP", "o.csv")])
def test_a_signal_leaves_no_draft(store, tmp_path, name, output):
    folder = tmp_path / "out"
    folder.mkdir()
    rows = write_csv(tmp_path / "in.csv", ["a great film " * 40] * 5_000).read_bytes()
    # With named drafts, as on systems that have no other kind, and whatever `nohup` has set.
    program = (
        "import os, signal; vars(os).pop('O_TMPFILE', 0); signal.signal(1, signal.SIG_DFL);"
        "from l2pg.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "predict", "-", "--store", store.path]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "-o", folder / output], **pipes) as process:
        process.stdin.write(rows)
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while not any(path.is_file() and path.stat().st_size for path in folder.rglob("*")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == -signal.Signals[name]
        assert b"Traceback" not in process.stderr.read()
    assert not list(folder.iterdir())


CONFINED = """
import os, sys
sys.dont_write_bytecode = True
sys.modules.update(dict.fromkeys(["torch", "numba", "transformers", "onnxruntime"]))

def confine(event, details):
    writes = event == "os.mkdir" or event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and not isinstance(details[0], int) and details[0] != os.devnull:
        assert os.path.abspath(details[0]).startswith(os.getcwd()), details[0]

sys.addaudithook(confine)
from l2pg.cli import app
for command in sys.argv[1:]:
    app(command.split(), standalone_mode=False)
"""


def test_the_product_needs_no_pytorch_and_no_writable_install_or_home(tiny, tmp_path):
    """Permissions would not stop root, so the process watches its own writes."""
    path = write_csv(tmp_path / "in.csv", *reviews("film", 24))
    commands = [
        f"init --no-starter --encoder {os.path.relpath(tiny, tmp_path)}",
        "learn in.csv --domain films",
        "learn in.csv --domain films --add",
        "learn in.csv --domain books",
        "predict in.csv --domain books --explain -o out.csv",
        "export books copy",
        "forget films --yes",
    ]
    settings = {"HOME": str(path / "home"), "L2PG_CACHE": str(tmp_path / "cache")}
    done = subprocess.run(
        [sys.executable, "-c", CONFINED, *commands],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Forgot 'films'. Rebuilt: books." in done.stdout
