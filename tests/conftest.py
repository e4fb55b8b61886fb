"""Tiny stand-in encoders, and stores made with them."""

import shutil
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import settings
from stages import foreign_reviews, mixed_reviews, unlabelled
from support import SHARED, reviews, save_tiny_model
from typer.testing import CliRunner

from l2pg import Store
from l2pg.cli import app
from l2pg.data import corpus
from l2pg.encoders import PRESETS, resolve
from l2pg.learning import distilling
from l2pg.learning.settings import Settings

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
    store.learn("kettles", *reviews("kettle", 1600, neutral=True))  # It lends unmasked.
    store.learn("hotels", *reviews("hotel", 40))
    return store.path


@pytest.fixture
def store(_learned, tmp_path):
    """Holds `kettles`, of three classes, and `hotels`, of two, which borrowed from it."""
    return Store(shutil.copytree(_learned, tmp_path / "store"))


@pytest.fixture
def here(store, monkeypatch):
    """`store`, which commands now use unless they name another."""
    monkeypatch.setenv("L2PG_STORE", str(store.path))
    return store


@pytest.fixture(scope="session")
def _stand_ins(tiny, tmp_path_factory):
    english = shutil.copytree(tiny, tmp_path_factory.mktemp("english") / "model")
    (english / "README.md").write_text("---\nlanguage: en\n---\n")
    large = save_tiny_model(tmp_path_factory.mktemp("large"), seed=1)
    other = save_tiny_model(tmp_path_factory.mktemp("other"), "roberta", seed=2)
    specs = {
        "default": resolve(str(english)),
        "accurate": replace(resolve(str(large)), english_only=True),
        "multilingual": resolve(str(other)),
    }
    folder = tmp_path_factory.mktemp("corpus")
    samples = {"demo": reviews("book", 90, neutral=True), "foreign": foreign_reviews("book", 30)}
    for part, (texts, labels) in samples.items():
        (folder / part).mkdir()
        lines = ["label\ttext", *map("\t".join, zip(labels, texts, strict=True))]
        (folder / part / "books.tsv").write_text("\n".join(lines), "utf-8")
    return {name: replace(spec, name=name) for name, spec in specs.items()}, folder


@pytest.fixture
def presets(_stand_ins, monkeypatch):
    """The named encoders are tiny, and the starter and a distilled stage need few texts."""
    specs, folder = _stand_ins
    for name, spec in specs.items():
        monkeypatch.setitem(PRESETS, name, spec)
    monkeypatch.setattr(corpus, "_FOLDER", folder)
    monkeypatch.setattr(
        distilling, "Settings", partial(Settings, student_rows=200, student_least=80)
    )


@pytest.fixture(scope="session")
def _copies(tmp_path_factory):
    return tmp_path_factory.mktemp("copies")


@pytest.fixture
def english(presets, _copies, tmp_path):
    """A default store, which reads only English. It holds the starter and `kettles`."""
    if not (first := Store(_copies / "english")).exists:
        first.learn("kettles", *reviews("kettle", 60, neutral=True))
    return Store(shutil.copytree(first.path, tmp_path / "english"))


@pytest.fixture
def staged(presets, _copies, tmp_path):
    """Has every encoder. `hotels` has every stage, and lends to `films`, which is distilled too."""
    if not (_copies / "staged").exists():
        first = Store.create(tmp_path / "first", encoder="accurate")
        first.upgrade("multilingual")
        for topic in ("hotel", "film"):
            first.learn(f"{topic}s", *mixed_reviews(topic, 48))
            assert first.distil(unlabelled(topic), f"{topic}s").kept
        first.path.rename(_copies / "staged")
    return Store(shutil.copytree(_copies / "staged", tmp_path / "staged"))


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
