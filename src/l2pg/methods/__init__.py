"""The papers' methods. Each is imported only when used, as most need PyTorch."""

from collections.abc import Mapping
from importlib import import_module

from l2pg.errors import InputError, require_extra
from l2pg.learning.snapshot import DEFAULT_METHOD
from l2pg.learning.task import Task
from l2pg.methods.base import Method
from l2pg.methods.memory import Domain, Memory

__all__ = ["METHODS", "Domain", "Memory", "Method", "Task", "method_class"]

METHODS = {
    "l2pg": "l2pg:L2PG",
    "l2pg-literal": "l2pg:L2PGLiteral",
    "l2pg-nk": "l2pg:L2PGNoDistillation",
    "lwf-t": "lwf:LWF",
    "s-cnn": "s_cnn:SCNN",
    "i-cnn": "i_cnn:ICNN",
    "hat": "hat:HAT",
    "ucl": "ucl:UCL",
    "lsc": "lsc:LSC",
    "lnb": "lnb:LNB",
}


def method_class(name: str, extra: Mapping[str, str] | None = None) -> type[Method]:
    known = {**METHODS, **(extra or {})}
    if name == "mtl" and name not in known:
        raise InputError("mtl needs all domains' rows at once, so only `l2pg bench` runs it.")
    if name not in known:
        choices = ", ".join([DEFAULT_METHOD, *known])
        raise InputError(f"There is no method '{name}'. Choose from {choices}.")
    require_extra("research", "torch", "numba")
    module, attribute = known[name].split(":")
    found: type[Method] = getattr(import_module(f"l2pg.methods.{module}"), attribute)
    return found
