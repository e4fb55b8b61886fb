"""Load `l2pg serve` on loopback with one distinct text a request, beside the library.

    python -m benchmarks.speed.serve DATA

The clients share the server's cores, so they are bare keep-alive connections with their
requests made beforehand. The texts are Sentences-10's.
It fails if any answer is missing or differs.
"""

import argparse
import asyncio
import json
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.data import classes, test_texts
from benchmarks.harness import Install, Run, arguments
from benchmarks.speed.inputs import DOMAIN, lesson
from l2pg import Store

WARM_UP = 32  # Texts that both sides score before their clocks start.


@dataclass
class Load:
    """`answers` are the bodies of the successful requests, by position."""

    answers: dict[int, bytes] = field(default_factory=dict)
    latencies: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0


def as_request(text: str) -> bytes:
    body = json.dumps({"texts": [text], "domain": DOMAIN}).encode()
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


async def load(
    port: int, server: psutil.Process, requests: list[bytes], clients: int, timeout: float
) -> Load:
    """Each client sends its next request as soon as it has an answer."""
    result, waiting = Load(), enumerate(requests)
    marks = {len(requests) * tenth // 10 for tenth in range(1, 11)}

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            for position, request in waiting:
                sent = time.perf_counter()
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
                body = await reader.readexactly(length)
                result.latencies.append(time.perf_counter() - sent)
                if head.startswith(b"HTTP/1.1 200"):
                    result.answers[position] = body
                if len(result.latencies) in marks:
                    result.megabytes.append(round(server.memory_info().rss / 1e6, 1))

    started, cpu_before = time.perf_counter(), sum(server.cpu_times()[:2])
    with suppress(TimeoutError):  # Whatever is still unanswered then counts as an error.
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(clients))), timeout)
    result.seconds = time.perf_counter() - started
    result.cpu_seconds = sum(server.cpu_times()[:2]) - cpu_before
    return result


def measure(folder: Path, store: Path, options: argparse.Namespace) -> dict[str, Any]:
    rows = lesson(folder, 30)
    Store(store).learn(DOMAIN, rows.texts, classes(rows))
    predictor = Store(store).predictor(DOMAIN)
    texts = test_texts(folder, WARM_UP + options.requests)
    requests = [as_request(text) for text in texts]

    predictor.predict(texts[:WARM_UP])
    started, cpu_before = time.perf_counter(), time.process_time()
    predictions = predictor.predict(texts[WARM_UP:])
    library_rate = options.requests / (time.perf_counter() - started)
    library_cpu_seconds = time.process_time() - cpu_before

    with Install.this().server(store) as (port, pid):
        server = psutil.Process(pid)
        asyncio.run(load(port, server, requests[:WARM_UP], options.clients, options.timeout))
        run = asyncio.run(load(port, server, requests[WARM_UP:], options.clients, options.timeout))
    if not run.megabytes:
        sys.exit(f"The server answered only {len(run.latencies):,} requests.")

    expected = [
        dict(zip(predictions.layout.columns, row, strict=True))
        for row in predictions.layout.rows(predictions)
    ]
    server_rate = len(run.answers) / run.seconds
    median, p99 = 1000 * np.percentile(run.latencies, [50, 99])
    return {
        "requests": options.requests,
        "clients": options.clients,
        "errors": options.requests - len(run.answers),
        "answers_unlike_library": sum(
            json.loads(body)["results"] != [expected[i]] for i, body in run.answers.items()
        ),
        "library_texts_per_second": round(library_rate, 1),
        "server_texts_per_second": round(server_rate, 1),
        "throughput_ratio": round(server_rate / library_rate, 3),
        "library_cpu_ms_per_text": round(1000 * library_cpu_seconds / options.requests, 2),
        "server_cpu_ms_per_text": round(1000 * run.cpu_seconds / options.requests, 2),
        "latency_median_ms": round(median, 1),
        "latency_p99_ms": round(p99, 1),
        "memory_early_mb": run.megabytes[0],
        "memory_late_mb": run.megabytes[-1],
        "memory_after_each_tenth_mb": run.megabytes,
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--timeout", type=float, default=900, help="Seconds for all the requests.")
    run = Run(parser)
    with TemporaryDirectory() as store:
        given = (run.data / "sentences10", Path(store), run.given)
        figures = run.measure("One sentence a request", measure, *given)
    sys.exit(bool(figures and (figures["errors"] or figures["answers_unlike_library"])))


if __name__ == "__main__":
    main()
