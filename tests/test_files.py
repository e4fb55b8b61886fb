import errno
import os
import stat
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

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


@pytest.fixture
def hold(monkeypatch):
    """As on Windows, a held file cannot be replaced or deleted until so many pauses have passed."""
    held = {}

    def pause(_):
        held.update({path: pauses - 1 for path, pauses in held.items()})

    def refusing(real):
        def call(*paths, **options):
            if held.get(Path(paths[-1]), 0) > 0:
                raise PermissionError(errno.EACCES, "Access is denied")
            return real(*paths, **options)

        return call

    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=pause))
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    return held.__setitem__


def test_a_writer_waits_for_a_reader_to_let_go(out, hold):
    write_whole(out, b"old")
    hold(out, 3)
    write_whole(out, b"new")
    hold(out, 100)
    with pytest.raises(PermissionError):
        write_whole(out, b"newer")
    assert (out.read_bytes(), list(out.parent.iterdir())) == (b"new", [out])


def test_a_file_that_cannot_be_deleted_is_named_and_the_others_go(tmp_path, hold):
    stuck, slow, free = paths = [tmp_path / name for name in ("stuck", "slow", "free")]
    for path in paths:
        path.touch()
    hold(stuck, 100)
    hold(slow, 3)
    with pytest.raises(files.UndeletedError, match="stuck: Access is denied") as error:
        files.delete_all(paths)
    assert error.value.paths == [stuck] and stuck.exists()
    assert not slow.exists() and not free.exists()


@pytest.mark.parametrize(
    ("version", "needed"),
    [((3, 11, 9), True), ((3, 11, 10), False), ((3, 12, 3), True), ((3, 12, 4), False)],
)
def test_older_pythons_on_windows_get_an_access_list(tmp_path, monkeypatch, version, needed):
    commands = []
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32", version_info=version))
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command[1:3]))
    for _ in range(2):
        private_folder(tmp_path / "store")
    assert commands == [[str(tmp_path / "store"), "/inheritance:r"]] * needed


def test_a_folder_that_cannot_be_made_private_is_not_left(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32", version_info=(3, 11, 9)))
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    with pytest.raises(OSError, match="closed to other users"):
        private_folder(tmp_path / "store")
    assert not (tmp_path / "store").exists()


@posix
@pytest.mark.parametrize("supported", [True, False])
def test_macos_flushes_the_drive_s_cache_where_it_can(out, monkeypatch, supported):
    calls = []

    def fcntl(_, command):
        if not supported:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        calls.append(command)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
    write_whole(out, b"data")
    assert calls == ["full" if supported else "plain"] * 2  # The file, and then its folder.
