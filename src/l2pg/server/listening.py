"""From `--host` and `--port` to a running server."""

import socket
from typing import Any, NamedTuple

import uvicorn
from starlette.types import ASGIApp

from l2pg.errors import InputError
from l2pg.server.access import is_loopback


class Address(NamedTuple):
    """A name is looked up once, so the address that we judge is the one that we bind."""

    family: socket.AddressFamily
    place: tuple[Any, ...]

    @classmethod
    def of(cls, host: str, port: int) -> "Address":
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise InputError(f"--host {host!r} is not an address or a known name.") from None
        family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        return cls(family, place)

    @property
    def loopback(self) -> bool:
        return is_loopback(self.place[0])

    @property
    def url(self) -> str:
        host, port = self.place[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(address: Address) -> tuple[socket.socket, str]:
    """The listening socket and its URL, which tells the port that 0 became."""
    try:
        listener = socket.create_server(address.place, family=address.family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address.url}: {error.strerror}. Choose another --port or --host."
        ) from error
    # asyncio skips this for such a socket, and each kept-alive answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, Address(address.family, listener.getsockname()).url


def configure(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # A client may put a review in the URL by mistake.
        proxy_headers=False,
        server_header=False,
        ws="none",
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until a signal, then finish the requests in hand."""
    configure(app).run([listener])
