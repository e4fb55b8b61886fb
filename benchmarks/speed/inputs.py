"""What the timings share: their rows, and asking a server."""

import json
from contextlib import closing
from functools import cache
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.data import pooled
from l2pg.bench.data import Rows, load_folder
from l2pg.server import Limits

DOMAIN = "client"
SETS = {"reviews": "mix16", "sentences": "sentences10"}
ASPECTS = "price,quality,delivery,service,size"
THEMES = (
    f"{ASPECTS},battery,screen,sound,colour,weight,packaging,instructions,refund,warranty,"
    "comfort,durability,design,speed,noise,smell,taste,location,cleanliness,staff,plot,acting,"
    "music,software,installation,safety"
)


@cache
def lesson(folder: Path, count: int) -> Rows:
    """A seeded sample of a benchmark's training rows, from all its domains."""
    rows = pooled(domain.train for domain in load_folder(folder).values())
    return rows.take(np.random.default_rng(0).permutation(len(rows.texts))[:count])


def post(port: int, texts: list[str]) -> None:
    """Have the server predict, in requests as large as it takes."""
    size = Limits().texts
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for start in range(0, len(texts), size):
            body = json.dumps({"texts": texts[start : start + size], "domain": DOMAIN})
            connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
            if "results" not in (answer := json.load(connection.getresponse())):
                raise RuntimeError(answer)
