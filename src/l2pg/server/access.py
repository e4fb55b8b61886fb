"""Who may ask: the `Host` header on loopback, and the bearer token."""

import hmac
import ipaddress
import re
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from l2pg.errors import InputError

# These say nothing about the store. A browser cannot send a token when it opens the page.
PUBLIC_PATHS = frozenset({"/", "/page.css", "/page.js", "/results.js", "/health", "/openapi.json"})

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::[0-9]+)?")


@dataclass(frozen=True)
class Access:
    """`name` is what the operator called the address, and `loopback` says where it leads."""

    token: str | None = field(default=None, repr=False)
    name: str = "localhost"
    loopback: bool = True

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("L2PG_TOKEN must be ASCII without spaces, or no header can carry it.")
        if not (self.loopback or self.token):
            raise InputError(
                f"Other machines could reach {self.name}, so set L2PG_TOKEN to a long random "
                "secret first. Or leave out --host, to serve this machine alone."
            )

    def check(self, path: str, headers: Headers) -> None:
        # A website can point its own name at 127.0.0.1, but the browser still sends that name.
        if self.loopback and not self._is_local(headers.get("host", "")):
            raise HTTPException(400, "The Host header must be localhost or a loopback address.")
        if self.token and path not in PUBLIC_PATHS:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self.token.encode())
            if not right or scheme.lower() != "bearer":
                raise HTTPException(
                    401,
                    "Send the server's token in the header 'Authorization: Bearer TOKEN'.",
                    {"WWW-Authenticate": "Bearer"},
                )

    def _is_local(self, host: str) -> bool:
        match = _HOST.fullmatch(host.lower())
        name = (match[1] or match[2]) if match else ""
        return name in ("localhost", self.name.lower()) or is_loopback(name)


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False
