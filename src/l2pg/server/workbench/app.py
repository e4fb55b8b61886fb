"""The workbench's routes."""

from importlib.resources import files

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from l2pg.errors import InputError
from l2pg.labelling.sitting import Sitting, StaleError
from l2pg.reports.page import POLICY
from l2pg.server.gate import Gate
from l2pg.server.limits import Limits
from l2pg.server.metrics import Metrics
from l2pg.server.problems import problem
from l2pg.server.workbench.access import Pass

_LIMITS = Limits(body_bytes=4096, body_seconds=10, queue=16)
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


class _Answer(msgspec.Struct, forbid_unknown_fields=True):
    """An empty `label` skips. `was` is the label that the page showed, or None for a new review."""

    key: str
    label: str
    was: str | None = None


def create_app(sitting: Sitting, access: Pass) -> Starlette:
    """Every answer but the report and the page's files is the sitting's whole state."""
    invitations = [RedirectResponse(f"/{access.secret}/", 303)]

    async def invite(request: Request) -> Response:
        if not invitations:
            raise HTTPException(401, "This address works once. Open the one that was printed.")
        return invitations.pop()

    def state(request: Request) -> Response:
        asked = request.query_params
        return JSONResponse(sitting.state(asked.get("at"), asked.get("before")))

    async def label(request: Request) -> Response:
        try:
            answer = msgspec.json.decode(await request.body(), type=_Answer)
            await run_in_threadpool(sitting.label, answer.key, answer.label, answer.was)
        except (msgspec.DecodeError, UnicodeError):  # Their own words may quote the body.
            raise InputError('Send a JSON object with "key", "label" and "was".') from None
        except StaleError as error:
            raise HTTPException(409, str(error)) from None
        return await run_in_threadpool(state, request)

    def save(request: Request) -> Response:
        sitting.save()
        return state(request)

    def make_report(request: Request) -> Response:
        sitting.make_report()
        return state(request)

    def report(request: Request) -> Response:
        if not (page := sitting.report):
            raise HTTPException(404, "There is no report yet. Ask for it in the workbench.")
        return HTMLResponse(page, headers={"Content-Security-Policy": POLICY})

    routes = [
        *_page(),
        Route("/state", state),
        Route("/label", label, methods=["POST"]),
        Route("/save", save, methods=["POST"]),
        Route("/report", make_report, methods=["POST"]),
        Route("/report", report),
    ]
    return Starlette(
        routes=[Route(f"/{access.ticket}", invite), Mount(f"/{access.secret}", routes=routes)],
        middleware=[Middleware(Gate, access=access, limits=_LIMITS, metrics=Metrics())],
        exception_handlers={HTTPException: lambda _, error: problem(error)},
    )


def _page() -> list[Route]:
    def route(name: str, content: bytes) -> Route:
        media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
        path = "/" + name.removesuffix("index.html")
        return Route(path, lambda _: Response(content, media_type=media_type))

    folder = files("l2pg.server.workbench") / "page"
    return [
        route(file.name, file.read_bytes())
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in _MEDIA_TYPES
    ]
