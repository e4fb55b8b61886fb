"""Serve a store over HTTP. docs/serving.md is its manual."""

from l2pg.server.access import Access
from l2pg.server.app import create_app
from l2pg.server.limits import Limits
from l2pg.server.listening import Address, listen, run

__all__ = ["Access", "Address", "Limits", "create_app", "listen", "run"]
