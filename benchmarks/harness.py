"""What every benchmark shares: its arguments, its result file, and timing."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from l2pg.files import write_whole
from l2pg.parallel import thread_count

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
L2PG = [sys.executable, "-m", "l2pg"]


def arguments(description: str | None) -> argparse.ArgumentParser:
    """The arguments of every script. Add the script's own, and give the parser to `Run`."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="The folder that holds the data sets.")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "benchmarks", help="Caches.")
    parser.add_argument("--results", type=Path, default=RESULTS, help="Where to write.")
    parser.add_argument("--only", default="", help="Measure only the cases that match this regex.")
    parser.add_argument("--again", action="store_true", help="Measure recorded cases too.")
    parser.add_argument("--outdated", action="store_true", help="The same, for other commits'.")
    return parser


class Run:
    """One run of `benchmarks.<subject>.<name>`, kept in `results/<subject>/<name>.json`."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.given = parser.parse_args()
        self.data: Path = self.given.data.absolute()
        self.work: Path = self.given.work.absolute()
        self.work.mkdir(parents=True, exist_ok=True)
        script = Path(sys.argv[0])
        self.path: Path = self.given.results / script.parent.name / f"{script.stem}.json"
        self._stamp = stamp()
        self._cases = json.loads(self.path.read_text()) if self.path.exists() else {}

    def wants(self, case: str) -> bool:
        """Whether `measure` would measure it."""
        if not re.search(self.given.only, case):
            return False
        if case not in self._cases or self.given.again:
            return True
        return bool(self.given.outdated and self._cases[case]["commit"] != self._stamp["commit"])

    def measure(self, case: str, work: Callable[..., Any], *given: Any, **named: Any) -> Any:
        """`work(*given, **named)`, saved at once, or what an earlier run saved, or None."""
        if self.wants(case):
            result = rounded(work(*given, **named))
            self._cases[case] = {**self._stamp, "result": result}
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, (json.dumps(self._cases, indent=1) + "\n").encode())
            print(f"{case}: {json.dumps(result)}", flush=True)
        return self._cases.get(case, {}).get("result")


def recorded(script: str) -> dict[str, Any]:
    """The result of each case of a script such as `peers/themes`."""
    cases = json.loads((RESULTS / f"{script}.json").read_text())
    return {case: saved["result"] for case, saved in cases.items()}


def stamp() -> dict[str, str]:
    """Which code ran, and on what. A `+` marks a commit with uncommitted changes to the product."""

    def git(*words: str) -> str:
        return subprocess.check_output(["git", "-C", str(ROOT), *words], text=True).strip()

    commit = git("rev-parse", "--short=12", "HEAD") + "+" * bool(git("status", "-s", "src"))
    described = Path("/proc/cpuinfo")
    named = described.exists() and re.search(r"model name\s*: (.+)", described.read_text())
    processor = named[1] if named else platform.machine()
    return {"commit": commit, "machine": f"{processor}, threads: {thread_count()}"}


def rounded(result: Any) -> Any:
    """As plain JSON values, to four decimal places."""
    text = json.dumps(result, default=lambda array: array.tolist())
    return json.loads(text, parse_float=lambda number: round(float(number), 4))


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


class Cost(NamedTuple):
    """Of a whole process. `megabytes` is its peak memory."""

    seconds: float
    processor_seconds: float
    megabytes: float


def run_process(
    command: Sequence[object], given: str = "", environment: Mapping[str, str] | None = None
) -> Cost:
    # A child inherits its parent's peak, so a small process stands between them.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss);"
        "sys.exit(code)"
    )
    words = [sys.executable, "-S", "-c", watcher, *map(str, command)]
    done = subprocess.run(words, input=given, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    elapsed, processor, peak = map(float, done.stdout.split())
    return Cost(elapsed, processor, peak / (1024**2 if sys.platform == "darwin" else 1024))


@dataclass(frozen=True)
class Install:
    """A Python that has l2pg, and the variables to run it with."""

    python: str
    environment: Mapping[str, str]

    @classmethod
    def this(cls) -> "Install":
        return cls(sys.executable, dict(os.environ))

    @classmethod
    def release(cls, python: Path, work: Path) -> "Install":
        """A released l2pg, which sees neither our code nor our cache."""
        environment = {**os.environ, "PYTHONPATH": "", "L2PG_CACHE": str(work / "release-cache")}
        return cls(str(python), environment)

    def setting(self, **variables: object) -> "Install":
        values = {name: str(value) for name, value in variables.items()}
        return replace(self, environment={**self.environment, **values})

    def run(self, *words: object, given: str = "") -> Cost:
        """An `l2pg` command, with `given` as its standard input."""
        return run_process([self.python, "-m", "l2pg", *words], given, self.environment)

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
