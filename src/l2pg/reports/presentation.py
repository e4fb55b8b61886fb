"""How a report is shown: the analyst's own words and logo, and how much it quotes."""

import base64
import os
from dataclasses import dataclass, field
from typing import NamedTuple

from l2pg.errors import InputError, option
from l2pg.files import local_path

SVG = "image/svg+xml"
_MOST_BYTES = 2_000_000
#: Each kind of image, and what its first bytes hold.
_IMAGES = {
    ".png": ("image/png", b"\x89PNG"),
    ".jpg": ("image/jpeg", b"\xff\xd8\xff"),
    ".jpeg": ("image/jpeg", b"\xff\xd8\xff"),
    ".gif": ("image/gif", b"GIF8"),
    ".svg": (SVG, b"<svg"),
}


class Logo(NamedTuple):
    media_type: str
    content: bytes

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Presentation:
    title: str
    note: str | None = None
    logo: Logo | None = field(default=None, repr=False)
    quotes: bool = True
    keep_details: bool = False


def read_logo(path: str | os.PathLike[str]) -> Logo:
    file = local_path(path)
    try:
        with file.open("rb") as stream:
            content = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the logo {file}: {error.strerror}.") from error
    media_type, mark = _IMAGES.get(file.suffix.lower(), ("", b""))
    if not mark or mark not in content[:4096] or len(content) > _MOST_BYTES:
        raise InputError(
            f"{file} cannot be the logo. Give {option('logo')} a .png, .jpg, .gif or .svg image of "
            f"up to {_MOST_BYTES // 10**6} MB."
        )
    return Logo(media_type, content)
