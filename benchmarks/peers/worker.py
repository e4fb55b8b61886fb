"""Keeps one peer's models loaded, and times it on the texts of each line of standard input.

It runs in any environment that has the peer, and `processes.py` starts it.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.peers.models import KINDS, Predict

if __name__ == "__main__":
    loaded: dict[str, Predict] = {}
    for line in sys.stdin:
        model, texts = json.loads(line)
        with redirect_stdout(sys.stderr):
            if (key := repr(model)) not in loaded:
                kind, folder, settings = model
                loaded[key] = KINDS[kind](**settings).load(Path(folder))
                loaded[key](texts[:16])  # Some parts load only when they are first used.
            start = time.perf_counter()
            labels = loaded[key](texts)
            elapsed = time.perf_counter() - start
        print(json.dumps([labels, elapsed]), flush=True)
