"""What every command needs of its process: usable streams, and a clean end with no traceback."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from l2pg.cli.common import notice
from l2pg.errors import L2PGError


class _Signalled(SystemExit):
    """Libraries and event loops let a SystemExit pass, where they might swallow another kind."""


def mend_streams() -> None:
    """Stand in for closed streams, and escape the characters that a console cannot show."""
    # Writing to a closed standard output must fail, or results would be lost without a word.
    for name, access in (("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            mode = "r" if name == "stdin" else "w"
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write to a nearly full disk would be cut short with no error.
        buffered = io.BufferedWriter(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def explaining_faults() -> Iterator[None]:
    """Turn a fault that the user can put right into one message, and exit 2."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` does. Typer ends quietly.
    except (L2PGError, OSError) as error:
        message = _describe(error)
        with suppress(OSError):
            notice(f"Error: {message}")
        raise SystemExit(2) from None


def _describe(error: Exception) -> str:
    try:
        sys.stdout.flush()
    except OSError as fault:
        # Python would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return f"Cannot write to standard output: {fault.strerror}."
    if isinstance(error, OSError) and error.strerror:
        return f"Cannot use {error.filename or 'a file'}: {error.strerror}."
    return str(error)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Clean up after SIGTERM and SIGHUP as after Ctrl+C, and then die of the same signal."""

    def unwind(number: int, frame: object) -> None:
        if not isinstance(sys.exception(), _Signalled):  # A closing terminal signals twice.
            raise _Signalled(128 + number)

    for number in (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP")):
        if number and signal.getsignal(number) == signal.SIG_DFL:  # `nohup` must keep working.
            signal.signal(number, unwind)
    try:
        yield
    except _Signalled as stop:
        signal.signal(stop.args[0] - 128, signal.SIG_DFL)
        signal.raise_signal(stop.args[0] - 128)
        raise  # The first process of a container outlives its own signals.
