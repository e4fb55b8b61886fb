"""The workbench's routes."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from importlib.resources import files
from typing import Any, Literal
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from l2pg.errors import InputError
from l2pg.labelling.labels.view import MOVES
from l2pg.labelling.records import StaleError
from l2pg.labelling.session import Session
from l2pg.labelling.themes.shown import Listing
from l2pg.reports.page import POLICY
from l2pg.server.gate import Gate
from l2pg.server.limits import Limits
from l2pg.server.metrics import Metrics
from l2pg.server.problems import problem
from l2pg.server.workbench.access import Pass
from l2pg.server.workbench.reporting import Reporter, Wishes

_LIMITS = Limits(body_bytes=4096, body_seconds=10, queue=16)
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "frame-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_REPORT_POLICY = {"Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'"}
_MOST_CLAUSES = 2000

_CLAUSE = {"theme": str, "key": str, "clause": int}
#: The fields of each request about the themes, which the view's method of that name takes.
_THEME_CHANGES: dict[str, dict[str, Any]] = {
    "answer": _CLAUSE | {"answer": Literal["yes", "no", "skip"]},
    "judge": _CLAUSE | {"answer": Literal["yes", "no", ""]},
    "quote": _CLAUSE | {"mark": Literal["pin", "bar", ""]},
    "add": {"typed": str, "wrong": list[str]},
    "group": {"group": str, "to": str, "seen": int, "wrong": list[str]},
    "rename": {"theme": str, "to": str},
    "merge": {"theme": str, "to": str},
    "split": {"theme": str},
    "drop": {"theme": str},
    "undo": {},
}

Handler = Callable[..., Response]


def create_app(session: Session, reporter: Reporter, access: Pass) -> Starlette:
    """Every answer but the report and the page's files is the whole state of a view."""
    invitations = [RedirectResponse(f"/{access.secret}/", 303)]

    async def invite(request: Request) -> Response:
        if not invitations:
            raise HTTPException(401, "This address works once. Open the one that was printed.")
        return invitations.pop()

    def status(query: QueryParams) -> Response:
        shown = session.status()
        notices = dict.fromkeys(shown["notices"] + reporter.notices)
        return JSONResponse(shown | {"notices": list(notices)})

    def save(query: QueryParams, found: bool) -> Response:
        session.save(found)
        return status(query)

    routes = [
        *_page(),
        _route("/status", status),
        _route("/save", save, {"found": bool}),
        *_labels(session),
        *_themes(session),
        *_report(session, reporter),
    ]
    return Starlette(
        routes=[Route(f"/{access.ticket}", invite), Mount(f"/{access.secret}", routes=routes)],
        middleware=[Middleware(Gate, access=access, limits=_LIMITS, metrics=Metrics())],
        exception_handlers={HTTPException: lambda _, error: problem(error)},
    )


def _labels(session: Session) -> list[Route]:
    def state(query: QueryParams) -> Response:
        move = next((each for each in MOVES if each in query), "at")
        return JSONResponse(session.labels.state(move, query.get(move, "")) | session.status())

    def label(query: QueryParams, key: str, label: str, was: str | None) -> Response:
        session.labels.label(key, label, was)
        return state(query)

    def rename(query: QueryParams, name: str, to: str) -> Response:
        session.labels.rename_class(name, to)
        return state(query)

    return [
        _route("/state", state),
        _route("/label", label, {"key": str, "label": str, "was": str | None}),
        _route("/class", rename, {"name": str, "to": str}),
    ]


def _themes(session: Session) -> list[Route]:
    def shown(query: QueryParams, theme: str | None, typed: str = "") -> Response:
        most = query.get("most", "")
        count = min(int(most[:9]), _MOST_CLAUSES) if most.isdecimal() else 30
        listing = Listing(
            query.get("clauses", "all"), query.get("search", ""), count, "checking" in query
        )
        return JSONResponse(session.themes.state(theme, typed, listing) | session.status())

    def state(query: QueryParams) -> Response:
        theme = None if "uncoded" in query else query.get("theme", "")
        return shown(query, theme, query.get("typed", ""))

    def change(name: str) -> Handler:
        def changed(query: QueryParams, **body: object) -> Response:
            opened = getattr(session.themes, name)(**body)
            staying = name == "judge" and "uncoded" in query
            return shown(query, None if staying else opened or None)

        return changed

    changes = [_route(f"/themes/{name}", change(name), of) for name, of in _THEME_CHANGES.items()]
    return [_route("/themes", state), *changes]


def _report(session: Session, reporter: Reporter) -> list[Route]:
    def wishes(query: QueryParams) -> Wishes:
        title, note = query.get("title", ""), query.get("note", "")
        return Wishes(title, note, "no_quotes" not in query, "keep_details" in query)

    def page(query: QueryParams) -> Response:
        """Its address always leads to the current report, by way of a page that waits for it."""
        try:
            report = reporter.report(wishes(query), patience=1)
        except InputError as error:
            return HTMLResponse(reporter.waiting(str(error)), 422, _REPORT_POLICY)
        if not report:
            return HTMLResponse(reporter.waiting(), 202, _REPORT_POLICY | {"Refresh": "0"})
        return HTMLResponse(report.to_html(), headers=_REPORT_POLICY)

    def download(suffix: str) -> Handler:
        def answer(query: QueryParams) -> Response:
            if not (report := reporter.report(wishes(query), patience=None)):
                raise HTTPException(503, "The workbench is stopping.")
            name = quote(f"{session.source.path.name.partition('.')[0]}-report{suffix}")
            headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
            return Response(report.to_bytes(suffix), 200, headers, "application/octet-stream")

        return answer

    downloads = [_route(f"/report{each}", download(each)) for each in (".html", ".xlsx", ".json")]
    return [_route("/report", page), *downloads]


def _route(path: str, handle: Handler, fields: dict[str, Any] | None = None) -> Route:
    """With `fields` it takes a POST of them. Faults name options as the workbench's maker would."""
    form = msgspec.defstruct("Body", list((fields or {}).items()), forbid_unknown_fields=True)
    context = copy_context()

    async def endpoint(request: Request) -> Response:
        try:
            sent = b"{}" if fields is None else await request.body()
            body = msgspec.structs.asdict(msgspec.json.decode(sent, type=form))
        except (msgspec.DecodeError, UnicodeError):  # Their own words may quote the body.
            raise InputError(f"Send a JSON object with the fields {list(fields or ())}.") from None
        try:
            asked = partial(handle, request.query_params, **body)
            return await run_in_threadpool(lambda: context.copy().run(asked))
        except StaleError as error:
            raise HTTPException(409, str(error)) from None

    return Route(path, endpoint, methods=["GET" if fields is None else "POST"])


def _page() -> list[Route]:
    def route(name: str, content: bytes) -> Route:
        media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
        path, headers = (
            "/" + name.removesuffix("index.html"),
            {"Content-Security-Policy": _PAGE_POLICY},
        )
        return Route(path, lambda _: Response(content, 200, headers, media_type))

    folder = files("l2pg.server.workbench") / "page"
    return [
        route(file.name, file.read_bytes())
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in _MEDIA_TYPES
    ]
