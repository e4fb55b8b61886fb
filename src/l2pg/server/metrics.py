"""Prometheus metrics. None names a domain: that name is a client's, and must be forgettable."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_ROUTES = frozenset(
    {"/", "/predict", "/domains", "/domain", "/health", "/metrics", "/openapi.json"}
)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.texts = Counter("l2pg_texts", "Texts scored.", registry=registry)
        self.queue = Gauge("l2pg_queue_length", "Prediction requests in hand.", registry=registry)
        self._requests = Counter(
            "l2pg_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "l2pg_predict_seconds", "Time taken by successful predictions.", registry=registry
        )

    def record(self, path: str, status: int, seconds: float) -> None:
        # Any other path is the client's own text, and would also make labels without end.
        self._requests.labels(path if path in _ROUTES else "other", status).inc()
        if path == "/predict" and status == 200:
            self._seconds.observe(seconds)
