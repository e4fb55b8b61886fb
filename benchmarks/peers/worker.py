"""A model of `models.py`, kept loaded in a process of its own, in any environment that has it."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any, NamedTuple

from benchmarks.peers.models import KINDS, Predict


class Model(NamedTuple):
    """A class of `models.py`, the folder that it loads, and its settings."""

    kind: str
    folder: str
    settings: Mapping[str, Any] = {}


class Worker(NamedTuple):
    requests: IO[str]
    answers: IO[str]

    def seconds(self, model: Model, texts: list[str]) -> float:
        """What predicting takes once the model is loaded."""
        print(json.dumps([model, texts]), file=self.requests, flush=True)
        if not (answer := self.answers.readline()):
            raise RuntimeError(f"{model.kind} stopped. Its error is above.")
        return float(answer)


@contextmanager
def started(python: str, environment: Mapping[str, str]) -> Iterator[Worker]:
    command, pipe = [python, "-m", "benchmarks.peers.worker"], subprocess.PIPE
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], env=environment, stdin=pipe, stdout=pipe, text=True
    ) as process:
        assert process.stdin and process.stdout
        yield Worker(process.stdin, process.stdout)


def main() -> None:
    loaded: dict[str, Predict] = {}
    for line in sys.stdin:
        model, texts = json.loads(line)
        with redirect_stdout(sys.stderr):
            if (key := repr(model)) not in loaded:
                kind, folder, settings = model
                loaded[key] = KINDS[kind](**settings).load(Path(folder))
                loaded[key](texts[:16])  # Some parts load only when they are first used.
            start = time.perf_counter()
            loaded[key](texts)
            elapsed = time.perf_counter() - start
        print(elapsed, flush=True)


if __name__ == "__main__":
    main()
