"""The routes."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from l2pg.encoders import load_encoder
from l2pg.errors import InputError, UnknownDomainError
from l2pg.models.predictor import Predictor, mark_foreign
from l2pg.server.access import PUBLIC_PATHS, Access
from l2pg.server.gate import Gate
from l2pg.server.limits import Limits
from l2pg.server.metrics import Metrics
from l2pg.server.predictors import Predictors
from l2pg.server.problems import invalid_request
from l2pg.server.schemas import Class, Domain, Domains, PredictRequest, Problem, Results
from l2pg.server.scoring import Scorer
from l2pg.store import Store

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/results.js": ("results.js", "text/javascript"),
}


def create_app(store: Store, access: Access | None = None, limits: Limits | None = None) -> FastAPI:
    """An ASGI application that only reads `store`. By default it answers only local names.

    >>> from starlette.testclient import TestClient
    >>> client = TestClient(create_app(store), base_url="http://localhost")
    >>> answer = client.post("/predict", json={"texts": ["It broke."], "domain": "kettles"})
    >>> answer.json()["results"][0]["prediction"]
    'negative'
    """
    access, limits = access or Access(), limits or Limits()
    _warm_up(store)
    predictors, metrics = Predictors(store), Metrics()
    scorer = Scorer(predictors, limits)

    app = FastAPI(
        title="l2pg",
        version=version("l2pg"),
        docs_url=None,  # Both viewers would load their scripts from a CDN.
        redoc_url=None,
        # OpenTelemetry, if the environment has set it up, would export URLs and request errors.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: invalid_request},
    )
    app.add_middleware(Gate, access=access, limits=limits, metrics=metrics)

    @app.post("/predict", response_model=Results, responses=_refusals(limits))
    async def predict(request: PredictRequest, connection: Request) -> Response:
        """One result for each text, in order, with the fields that `l2pg predict` writes."""
        # Any website can make a browser send such a body, and older FastAPI reads it as JSON.
        if not connection.headers.get("content-type"):
            raise InputError("Send the header Content-Type: application/json.")
        answer = await scorer.score(request, connection.receive)
        metrics.texts.inc(len(answer["results"]))
        return JSONResponse(answer)

    # FastAPI runs plain functions on threads of its own, so these never wait behind scoring.
    @app.get("/domains")
    def domains() -> Domains:
        """The store's domains, in the order learned."""
        stages = _shared_stages(predictors)
        return Domains(shared=bool(stages), shared_stages=stages, domains=store.domains())

    @app.get("/domain", responses={404: _refusals(limits)[404]})
    def domain(name: str | None = None) -> Domain:
        """What one domain answers with. With no `name`, what all domains share."""
        return _described(predictors.get(name).predictor)

    @app.get("/health")
    def health() -> dict[str, str]:
        """200 while the store can be read, and 503 when it cannot."""
        predictors.refresh()
        return {"status": "ok"}

    @app.get("/metrics", response_class=PlainTextResponse)
    def prometheus() -> Response:
        """Counters, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    for path, (name, media_type) in _PAGE.items():
        _add_file(app, path, name, media_type)
    if access.token:
        _document_token(app.openapi())
    return app


def _warm_up(store: Store) -> None:
    """Load what every request needs, and fail now if at all. Later stages load when reached."""
    encoders = store.encoders
    first = load_encoder(encoders[0], store.device)
    text = "Pésimo servicio"  # Only the language identifier can judge it.
    [[window]] = first.windows([text])
    first.run(window[None])
    mark_foreign(encoders, [text], any_language=False)


def _shared_stages(predictors: Predictors) -> list[str]:
    try:
        return [stage.name for stage in predictors.get(None).predictor.cascade.stages]
    except UnknownDomainError:
        return []


def _described(predictor: Predictor) -> Domain:
    label_set = predictor.cascade.label_set
    names = [name for name in label_set.order if name in predictor.classes]
    return Domain(
        classes=[Class(name=name, tone=label_set.tone(name)) for name in names],
        rated=predictor.rated,
        terms=predictor.cascade.terms,
        stages=[stage.name for stage in predictor.cascade.stages],
    )


def _refusals(limits: Limits) -> dict[int | str, dict[str, Any]]:
    reasons = {
        404: "The store has no such domain.",
        408: f"The body took over {limits.body_seconds:g} seconds to arrive.",
        413: f"The body is over {limits.body_bytes:,} bytes.",
        422: f"The request is malformed, has over {limits.texts:,} texts or {limits.tokens:,} "
        f"tokens, or has a text of over {limits.characters:,} characters or "
        f"{limits.text_tokens:,} tokens.",
        503: f"{limits.queue} requests are already in hand, or the store cannot be read.",
    }
    return {status: {"model": Problem, "description": text} for status, text in reasons.items()}


def _add_file(app: FastAPI, path: str, name: str, media_type: str) -> None:
    content = (files("l2pg.server") / "page" / name).read_bytes()

    @app.get(path, include_in_schema=False)
    async def send_file() -> Response:
        return Response(content, media_type=media_type)


def _document_token(document: dict[str, Any]) -> None:
    """The gate checks the token before routing, so FastAPI does not know of it."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path in document["paths"].keys() - PUBLIC_PATHS:
        for operation in document["paths"][path].values():
            operation["security"] = [{"token": []}]
