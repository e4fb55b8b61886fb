"""Turn every failure into `{"detail": "..."}`, without repeating or logging a text."""

import logging
import traceback

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from l2pg.errors import InputError, L2PGError, UnknownDomainError
from l2pg.server.schemas import PredictRequest
from l2pg.server.windows import AbandonedError

_log = logging.getLogger("l2pg.server")


def problem(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, InputError):
        return _answer(404 if isinstance(error, UnknownDomainError) else 422, str(error))
    if isinstance(error, AbandonedError):
        return _answer(499, "The client left.")  # Only the metrics see it. The number is nginx's.
    if isinstance(error, L2PGError):
        _log.error("%s", error)  # It names the server's folders, which clients need not know.
        return _answer(503, "The store or its encoder cannot be used. The server's log says why.")
    # An unknown exception's message might quote its input, so only its place is logged.
    stack = "".join(traceback.format_tb(error.__traceback__))
    _log.error("A request failed with %s:\n%s", type(error).__name__, stack)
    return _answer(500, "The server failed. Its log says where.")


async def invalid_request(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer would quote the input."""
    first, fields = error.errors()[0], PredictRequest.model_fields
    place = first["loc"][1:]
    if first["type"] == "extra_forbidden":
        return _answer(422, f"There is an unknown field. The fields are: {', '.join(fields)}.")
    if place and place[0] in fields:
        return _answer(422, f"{'.'.join(map(str, place))}: {first['msg']}.")
    return _answer(
        422, 'Send a JSON object such as {"texts": ["..."]}, with Content-Type: application/json.'
    )


def _answer(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)
