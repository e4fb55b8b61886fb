"""Real servers on loopback, each on a thread of this process."""

import threading
from contextlib import ExitStack

import httpx
import pytest

from l2pg.server import Access, Address, Limits, create_app, listen
from l2pg.server.listening import configure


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
