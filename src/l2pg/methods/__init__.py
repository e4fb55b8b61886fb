"""Lifelong learning methods. Each is imported only when used, as most need PyTorch."""

from importlib import import_module

from l2pg.errors import InputError
from l2pg.methods.base import Method
from l2pg.methods.memory import Domain, Memory, Task

__all__ = ["DEFAULT_METHOD", "METHODS", "Domain", "Memory", "Method", "Task", "method_class"]

DEFAULT_METHOD = "l2pg-merge"

METHODS = {
    "l2pg-merge": "merge:Merge",
    "l2pg": "l2pg:L2PG",
    "l2pg-nk": "l2pg:L2PGNoDistillation",
    "lwf-t": "lwf:LWF",
    "s-cnn": "s_cnn:SCNN",
    "i-cnn": "i_cnn:ICNN",
    "hat": "hat:HAT",
    "ucl": "ucl:UCL",
    "lsc": "lsc:LSC",
    "lnb": "lnb:LNB",
}


def method_class(name: str) -> type[Method]:
    if name == "mtl":
        raise InputError("mtl needs all domains' rows at once, so only `l2pg bench` runs it.")
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose from {', '.join(METHODS)}.")
    module, attribute = METHODS[name].split(":")
    found: type[Method] = getattr(import_module(f"l2pg.methods.{module}"), attribute)
    return found
