"""Run l2pg and its peers in processes of their own, in this environment or in another."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from measure import run_process


class Model(NamedTuple):
    """A class of `peer_models.py`, the folder that it loads, and its settings."""

    kind: str
    folder: str
    settings: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Worker:
    process: "subprocess.Popen[str]"

    def predict(self, model: Model, texts: list[str]) -> tuple[list[str], float]:
        """The labels, and the seconds that they took once the model was loaded."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps([model, texts]), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise RuntimeError(f"{model.kind} stopped. Its error is above.")
        labels, elapsed = json.loads(answer)
        return labels, elapsed


@dataclass(frozen=True)
class Install:
    python: str
    environment: Mapping[str, str]

    @classmethod
    def this(cls) -> "Install":
        return cls(sys.executable, dict(os.environ))

    @classmethod
    def other(cls, python: Path, work: Path) -> "Install":
        """Another install of l2pg, which sees neither our code nor our cache."""
        environment = {**os.environ, "PYTHONPATH": "", "L2PG_CACHE": str(work / "other-cache")}
        return cls(str(python), environment)

    def setting(self, **variables: object) -> "Install":
        values = {name: str(value) for name, value in variables.items()}
        return replace(self, environment={**self.environment, **values})

    def run(self, *arguments: object, given: str = "") -> tuple[float, float]:
        """An `l2pg` command's seconds, and its peak memory in MB."""
        return run_process([self.python, "-m", "l2pg", *arguments], given, self.environment)

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        command = [self.python, str(Path(__file__).with_name("peer_worker.py"))]
        with subprocess.Popen(
            command, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            yield Worker(process)

    @contextmanager
    def server(self, store: Path) -> Iterator[tuple[int, int]]:
        """The port on loopback, and the process id."""
        command = [self.python, "-m", "l2pg", "serve", "--store", str(store), "--port", "0"]
        environment = self.setting(L2PG_TOKEN="").environment
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as child:
            try:
                assert child.stderr
                line = child.stderr.readline()
                if not (found := re.search(r"http://127\.0\.0\.1:(\d+)", line)):
                    sys.exit(f"The server did not start: {line}")
                yield int(found[1]), child.pid
            finally:
                child.terminate()
