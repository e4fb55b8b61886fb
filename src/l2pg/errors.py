"""Faults that the user can put right. Each message names the cause and the next step."""

from importlib.util import find_spec


class L2PGError(Exception):
    """The command line prints these without a traceback, and exits 2."""


class InputError(L2PGError, ValueError):
    """A file, text, label, name or option cannot be used as given."""


class UnknownDomainError(InputError):
    """The store holds no domain of that name."""


class StoreError(L2PGError):
    """A store is missing, damaged, too new, or cannot be written."""


class EncoderError(L2PGError):
    """A model cannot be downloaded, exported or run."""


def require_extra(extra: str, *modules: str) -> None:
    """Turn a missing optional dependency into the command that installs it."""
    for module in modules:
        if find_spec(module) is None:
            raise L2PGError(
                f"This needs {module}, from the '{extra}' extra. "
                f"In your clone of l2pg, run: pip install '.[{extra}]'"
            )
