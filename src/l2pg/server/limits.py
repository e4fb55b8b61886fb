"""What one server takes on. docs/serving.md lists these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """`queue` counts every prediction request from its first byte to its answer.

    Work goes by tokens. Prose has about one for every four bytes, but an emoji is read as the
    words of its name. The limits on tokens let through any prose that the other limits do.
    """

    body_bytes: int = 2_000_000
    body_seconds: float = 30
    texts: int = 1_000
    characters: int = 100_000  # Of one text.
    queue: int = 64
    text_tokens: int = 100_000
    tokens: int = 750_000  # Of one request.
