"""Run the replicates that a results folder lacks, on all cores or on a Dask cluster."""

import hashlib
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from l2pg.bench.experiment import Experiment, split_domains
from l2pg.bench.methods import build_entrant, settings_of
from l2pg.bench.replicate import Replicate
from l2pg.errors import InputError
from l2pg.files import write_whole
from l2pg.parallel import thread_count
from l2pg.progress import track

Result = dict[str, Any]


def run_benchmark(
    experiment: Experiment,
    methods: Sequence[str],
    replicates: int,
    out: Path | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """One result for each method and replicate. Each is saved in `out` as soon as it is done."""
    results, jobs = [], []
    for seed in range(replicates):
        for label in methods:
            job = _describe(experiment, label, seed)
            if out and (saved := _saved(out, job)):
                results.append(saved)
            else:
                jobs.append(job)
    code = {"version": version("l2pg"), "commit": current_commit()}
    for result in track(_run_jobs(experiment, jobs, scheduler), "Replicates", len(jobs)):
        results.append(code | result)
        if out:
            _save(out, results[-1])
    return sorted(results, key=lambda result: (methods.index(result["method"]), result["seed"]))


def load_results(folder: Path) -> list[Result]:
    paths = (path for path in sorted(folder.glob("*.json")) if path.stem.split(".")[-1].isdecimal())
    return [json.loads(path.read_text()) for path in paths]


def run_job(experiment: Experiment, job: Result) -> Result:
    entrant = build_entrant(job["method"], job["seed"], experiment.device)
    return job | Replicate(experiment, entrant).run()


def _run_jobs(
    experiment: Experiment, jobs: list[Result], scheduler: str | None
) -> Iterator[Result]:
    if not jobs:
        return
    if scheduler:
        from l2pg.batch.cluster import map_on_cluster

        yield from map_on_cluster(scheduler, run_job, experiment, jobs)
        return
    encoder = experiment.protocol.encoder
    if encoder.frozen and experiment.cache:  # Fill the cache here, before workers race for it.
        for entrant in map(build_entrant, {job["method"] for job in jobs}):
            split_domains(experiment, entrant, 0)
            for name, rows in experiment.extra_past.items():
                experiment.lesson(name, rows, entrant.encoders(encoder))
    # Vectors held in memory are too large to copy, so one process then uses all cores.
    one_process = experiment.device != "cpu" or (encoder.frozen and not experiment.cache)
    workers = 1 if one_process else min(thread_count(), len(jobs))
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from pool(delayed(run_job)(experiment, job) for job in jobs)


def _describe(experiment: Experiment, label: str, seed: int) -> Result:
    """All that must match for a saved result to stand in for a new run."""
    entrant, protocol = build_entrant(label, seed), experiment.protocol
    encoder = entrant.encoders(protocol.encoder)[-1]
    # A folder's path means nothing to a reader of the results; its checksum does.
    encoder = replace(encoder, model=encoder.model and Path(encoder.model).name)
    job = {
        "method": label,
        "seed": seed,
        "settings": settings_of(entrant.settings),
        "protocol": asdict(replace(protocol, encoder=encoder)),
        "data": _fingerprint(experiment),
    }
    described: Result = json.loads(json.dumps(job))
    return described


def _fingerprint(experiment: Experiment) -> str:
    digest = hashlib.sha256()
    tables = [rows for data in experiment.domains.values() for rows in (data.train, data.test)]
    for rows in filter(None, [*tables, *experiment.extra_past.values()]):
        digest.update(json.dumps([rows.texts, rows.labels.tolist()]).encode())
    return digest.hexdigest()[:16]


def _path(out: Path, job: Result) -> Path:
    name = re.sub(r"[^\w=,.-]", "_", job["method"])
    return out / f"{name}.{job['seed']}.json"


def _saved(out: Path, job: Result) -> Result | None:
    if not (path := _path(out, job)).exists():
        return None
    saved: Result = json.loads(path.read_text())
    if differing := [key for key in job if saved.get(key) != job[key]]:
        raise InputError(
            f"{path} was run with other {' and '.join(differing)}. "
            "Delete it, or choose another --out."
        )
    return saved


def _save(out: Path, result: Result) -> None:
    out.mkdir(parents=True, exist_ok=True)
    text = json.dumps(result, separators=(",", ":"))
    lines = text.replace('{"domain"', '\n{"domain"') + "\n"  # A line for each run.
    write_whole(_path(out, result), lines.encode())


def current_commit() -> str | None:
    """The commit of the checkout that this code runs from, if it runs from one."""
    root = Path(__file__).parents[3]
    if not (root / ".git").exists():
        return None
    command = ["git", "-C", str(root), "rev-parse", "--short=12", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
