"""Tiny stand-in encoders, and stores made with them."""

import shutil

import pytest
from hypothesis import settings
from support import SHARED, reviews, save_tiny_model
from typer.testing import CliRunner

from l2pg import Store
from l2pg.cli import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Exports and starters go to a folder of this run, not to the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("L2PG_CACHE", str(folder))
        patch.delenv("L2PG_STORE", raising=False)
        yield folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a one-layer BERT with random weights."""
    return str(save_tiny_model(tmp_path_factory.mktemp("tiny"), "bert"))


@pytest.fixture
def empty_store(tiny, tmp_path):
    return Store.create(tmp_path / "store", encoder=tiny, starter=False)


@pytest.fixture(scope="session")
def _learned(tiny, tmp_path_factory):
    store = Store.create(tmp_path_factory.mktemp("learned") / "store", encoder=tiny, starter=False)
    store.learn("kettles", *reviews("kettle", 60, neutral=True))
    store.learn("hotels", *reviews("hotel", 40))
    return store.path


@pytest.fixture
def store(_learned, tmp_path):
    """Holds `kettles`, of three classes, and `hotels`, of two, which borrowed from it."""
    return Store(shutil.copytree(_learned, tmp_path / "store"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, input=None, code=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture
def shared_data():
    if not SHARED.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED
