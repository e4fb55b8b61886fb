"""Real servers on loopback, each on a thread of this process."""

import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from support import reviews

from l2pg import Store
from l2pg.encoders import resolve
from l2pg.learning.settings import Settings
from l2pg.learning.upgrade import empty_snapshot
from l2pg.server import Access, Address, Limits, create_app, listen
from l2pg.server.listening import configure
from l2pg.store import disk


@pytest.fixture
def serve(store, monkeypatch):
    """Start a server, by default for `store`, and give its client. Keywords are `Limits`."""
    monkeypatch.setenv("L2PG_THREADS", "2")
    with ExitStack() as stack:

        def start(served=store, access=None, **limits):
            server = configure(create_app(served, access or Access(), Limits(**limits)))
            listener, url = listen(Address.of("127.0.0.1", 0))
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join, 60)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=url, timeout=60, trust_env=False)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="session")
def staged(tiny, tmp_path_factory):
    """Two English-only stages, `first` and `second`, and the domain `kettles`. Only read it.

    The first stage is never sure at normal effort, and always at low effort.
    """
    specs = [replace(resolve(tiny), name=name, english_only=True) for name in ("first", "second")]
    folder = tmp_path_factory.mktemp("staged") / "store"
    with disk.writing(folder):
        disk.save(folder, empty_snapshot(specs, Settings(sure=1.0)))
    Store(folder).learn("kettles", *reviews("kettle", 30), any_language=True)
    return Store(folder)
