"""`l2pg serve`: answer predictions over HTTP."""

import os
from typing import Annotated

import typer

from l2pg.cli.common import DeviceOption, StoreOption, notice, store_or_starter
from l2pg.learning.snapshot import STARTER


def serve(
    host: Annotated[
        str,
        typer.Option(
            "--host", metavar="H", help="Any address but loopback needs a token in L2PG_TOKEN."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", metavar="P", min=0, max=65535, help="0 picks a free port.")
    ] = 8000,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Answer predictions over HTTP, with a page for trying them. The store is only read."""
    from l2pg import server

    address = server.Address.of(host, port)
    access = server.Access(os.environ.get("L2PG_TOKEN"), host, address.loopback)
    opened = store_or_starter(store, STARTER, device)  # With None it would speak of --domain.
    app = server.create_app(opened, access)
    listener, url = server.listen(address)
    with listener:
        notice(f"Serving {opened.path} at {url} until you press Ctrl+C.")
        if not address.loopback:
            notice("This is plain HTTP. Outside a trusted network, put a TLS proxy in front.")
        server.run(app, listener)
