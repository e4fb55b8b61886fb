"""What one server takes on. docs/serving.md lists these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """`queue` counts every prediction request from its first byte to its answer."""

    body_bytes: int = 2_000_000
    body_seconds: float = 30
    texts: int = 1_000
    characters: int = 100_000  # Of one text. Tokenizing holds the GIL, and so holds up /health.
    queue: int = 64
