"""Methods as the benchmark names them: `NAME` or `FILE.py`, then `:setting=value,...`."""

import dataclasses
import importlib.util
import inspect
import json
import sys
from pathlib import Path
from typing import Any

from l2pg.errors import InputError
from l2pg.methods import Method, method_class

PAPER_METHODS = (
    "i-cnn", "s-cnn", "lwf-t", "hat", "ucl", "lsc", "lnb", "mtl", "l2pg-nk", "l2pg-literal", "l2pg"
)  # fmt: skip
_BASELINES = {
    "mtl": "mtl:MTL",
    "nb-t": "naive_bayes:NBT",
    "nb-s": "naive_bayes:NBS",
    "nb-st": "naive_bayes:NBST",
}


def build_method(label: str, seed: int = 0, device: str = "cpu") -> Method:
    name, _, listed = label.rpartition(":") if "=" in label else (label, "", "")
    kind = _from_file(Path(name)) if name.endswith(".py") else method_class(name, _BASELINES)
    defaults = settings_of(kind())
    settings = {}
    for key, _, value in (pair.partition("=") for pair in filter(None, listed.split(","))):
        if key not in defaults:
            raise InputError(f"{name} has no setting '{key}'. It has: {', '.join(defaults)}.")
        try:
            settings[key] = value if isinstance(defaults[key], str) else json.loads(value)
        except ValueError:
            raise InputError(f"{key} takes a number, true or false, not '{value}'.") from None
    return kind(seed=seed, device=device, **settings)


def settings_of(method: Method) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(method) if field.init]
    return {name: getattr(method, name) for name in names if name not in ("seed", "device")}


def _from_file(path: Path) -> type[Method]:
    """The one `Method` subclass that a researcher's own file defines."""
    spec = importlib.util.spec_from_file_location(f"l2pg_method_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"There is no method file {path}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = [
        kind
        for _, kind in inspect.getmembers(module, inspect.isclass)
        if issubclass(kind, Method) and kind.__module__ == spec.name
    ]
    if len(found) != 1:
        raise InputError(f"{path} must define one subclass of Method, and defines {len(found)}.")
    return found[0]
