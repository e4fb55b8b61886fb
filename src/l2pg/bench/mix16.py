"""Download Mix-16, also called FDU-MTL (Liu, Qiu and Huang 2017), from a public copy."""

import hashlib
import http.client
import urllib.request
from pathlib import Path

from l2pg.errors import L2PGError
from l2pg.files import cache_folder, write_whole
from l2pg.progress import track

SOURCE = (
    "https://raw.githubusercontent.com/ccsasuke/man/"
    "b57b4c14340db1ca7bffb5d9737b7c2601dc8df2/data/fdu-mtl"
)
_LINES = Path(__file__).with_suffix(".sha256").read_text().splitlines()
CHECKSUMS = {name: checksum for checksum, name in map(str.split, _LINES)}


def fetch_mix16() -> Path:
    """The folder of verified files. Only those missing or damaged are fetched."""
    folder = cache_folder() / "mix16"
    for name, checksum in track(CHECKSUMS.items(), "Fetching Mix-16", len(CHECKSUMS)):
        path = folder / name
        if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum:
            continue
        try:
            with urllib.request.urlopen(f"{SOURCE}/{name}", timeout=60) as response:
                data = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise L2PGError(
                f"Cannot download {SOURCE}/{name} ({error}). Try again, or give a folder that "
                "holds the files."
            ) from error
        if hashlib.sha256(data).hexdigest() != checksum:
            raise L2PGError(f"{SOURCE}/{name} does not match its checksum, so it was not kept.")
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path, data)
    return folder
