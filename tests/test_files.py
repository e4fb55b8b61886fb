import os
import stat
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from l2pg import files
from l2pg.errors import InputError
from l2pg.files import is_draft, local_path, private_folder, replacing, write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs permission bits")


def mode(file):
    return stat.S_IMODE(os.stat(file).st_mode)  # noqa: PTH116


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(params=["unnamed", "named"])
def out(request, tmp_path, monkeypatch):
    """A destination, written with each kind of draft."""
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder" / "out"


def test_a_failed_write_changes_nothing_and_leaves_nothing(out):
    write_whole(out, b"old\n")
    with pytest.raises(KeyboardInterrupt), replacing(out) as stream:
        stream.write(b"new")
        assert all(is_draft(path) for path in out.parent.iterdir() if path != out)
        raise KeyboardInterrupt
    assert list(out.parent.iterdir()) == [out]
    assert out.read_bytes() == b"old\n"
    assert not is_draft(out)


@posix
@pytest.mark.parametrize(
    ("private", "source", "replaced", "expected"),
    [
        (False, None, None, 0o644),
        (True, None, 0o644, 0o600),
        (False, 0o600, 0o644, 0o600),
        (False, 0o640, None, 0o640),
        (False, 0o444, None, 0o644),
        (False, 0o777, None, 0o644),
        (False, 0o644, 0o600, 0o600),
    ],
)
def test_draft_and_result_are_no_more_open_than_asked(
    out, tmp_path, private, source, replaced, expected
):
    model = tmp_path / "source"
    for path, bits in ((model, source), (out, replaced)):
        if bits:
            path.touch()
            path.chmod(bits)
    with replacing(out, private=private, source=model if source else None) as stream:
        assert mode(stream.fileno()) == expected
    assert mode(out) == expected
    assert list(out.parent.iterdir()) == [out]


@posix
def test_what_one_group_may_read_is_not_shown_to_another(out, tmp_path, monkeypatch):
    source = tmp_path / "source"
    source.touch(0o640)
    monkeypatch.setattr(files, "_group", lambda file: (file == source, b""))
    with replacing(out, source=source):
        pass
    assert mode(out) == 0o600


def test_a_default_acl_applies_unless_the_source_is_private(out, tmp_path):
    entries = [(0x01, 7, -1), (0x02, 6, 4242), (0x04, 0, -1), (0x10, 7, -1), (0x20, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(out.parent, "system.posix_acl_default", acl)
    except (AttributeError, OSError):
        pytest.skip("needs ACLs")
    write_whole(out, b"")
    write_whole(out, b"again")
    assert mode(out) == 0o660
    source = tmp_path / "source"
    source.touch(0o640)
    with replacing(out, source=source):
        pass
    assert mode(out) == 0o600


@posix
def test_a_link_is_written_through(out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    write_whole(tmp_path / "link", b"data")
    assert out.read_bytes() == b"data"


def test_a_kill_leaves_no_draft_where_files_can_be_unnamed(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
    except (AttributeError, OSError):
        pytest.skip("needs unnamed files")
    program = (
        "import os, pathlib, sys; from l2pg.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as f: f.write(b'a'); f.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "out"]).returncode == 9
    assert not list(tmp_path.iterdir())


@posix
def test_new_private_folders_are_owner_only(tmp_path):
    tmp_path.chmod(0o755)
    private_folder(tmp_path / "a" / "b")
    private_folder(tmp_path)
    assert [mode(tmp_path / name) for name in ("", "a", "a/b")] == [0o755, 0o700, 0o700]


@pytest.mark.parametrize("kind", [str, Path])
@pytest.mark.parametrize("url", ["s3://bucket/x", "HTTPS://me:secret@host/x", "dbfs:/x", "gs://"])
def test_urls_are_refused_without_being_repeated(url, kind):
    with pytest.raises(InputError, match="is a URL") as refusal:
        local_path(kind(url))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["C:/x", r"C:\x", "at 10:30.csv", "jan:feb.csv", "a/s3:/x", ""])
def test_other_names_pass(name):
    assert local_path(name) == Path(name)


@posix
def test_home_is_expanded_or_its_absence_explained(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    assert local_path("~/x") == Path("/home/me/x")
    assert local_path("~notes.csv") == Path("~notes.csv")
    monkeypatch.delenv("HOME")
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    with pytest.raises(InputError, match="Set HOME"):
        local_path("~/x")
