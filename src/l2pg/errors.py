"""Faults that the user can put right. Each message names the cause and the next step."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Literal

Caller = Literal["python", "shell", "http"]

_caller: ContextVar[Caller] = ContextVar("caller", default="python")


class L2PGError(Exception):
    """The command line prints these without a traceback, and exits 2.

    >>> try:
    ...     store.forget("toasters")
    ... except L2PGError as error:
    ...     print(error)
    The store has no domain 'toasters'. It holds: kettles, starter.
    """


class InputError(L2PGError, ValueError):
    """A file, text, label, name or option cannot be used as given."""


class UnknownDomainError(InputError):
    """The store holds no domain of that name."""


class StoreError(L2PGError):
    """A store is missing, damaged, too new, or cannot be written."""


class EncoderError(L2PGError):
    """A model cannot be downloaded, converted or run."""


@contextmanager
def called_from(caller: Caller) -> Iterator[None]:
    """Within this, messages name options as that kind of caller writes them."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def option(name: str, value: str | bool | None = None) -> str:
    """An option as the caller would write it, with its value if one is given.

    >>> option("trust_labels", True)
    'trust_labels=True'
    >>> with called_from("shell"):
    ...     print(option("label_map", "0=negative,1=positive"))
    --label-map '0=negative,1=positive'
    """
    caller = _caller.get()
    if caller == "shell":
        flag = "--aspect-column" if name == "terms" else f"--{name.replace('_', '-')}"
        flag = flag.replace("--", "--no-", 1) if value is False else flag
        return f"{flag} {_shell_word(value)}" if isinstance(value, str) else flag
    if caller == "http":
        return f'"{name}"' if value is None else f'"{name}": {json.dumps(value)}'
    return f"`{name}`" if value is None else f"{name}={value!r}"


def _shell_word(value: str) -> str:
    """Quoted so that it can be pasted. The quotes around a list also show where it ends."""
    return value if value.isalnum() else "'" + value.replace("'", "'\\''") + "'"


def require_extra(extra: str, *modules: str) -> None:
    """Turn a missing optional dependency into the command that installs it."""
    for module in modules:
        if find_spec(module) is None:
            raise L2PGError(
                f"This needs {module}, from the '{extra}' extra. "
                f"In your clone of l2pg, run: pip install '.[{extra}]'"
            )
