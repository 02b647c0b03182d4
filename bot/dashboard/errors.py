"""How a request that came to nothing is answered."""

from traceback import format_tb

import structlog
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bot.api import Failure, Refusal, Result, VenueError
from bot.dashboard.api.outcomes import outcome
from bot.dashboard.denial import DeniedError
from bot.dashboard.rendering import bare_page
from bot.dashboard.words import WORDS
from bot.store import STORE_FAILURES
from bot.wording import WordedError

log = structlog.get_logger()


def _answer(request: Request, result: Result, status: int) -> Response:
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return bare_page(request.app.state.site, "denied.html", status, result=result)
    return outcome(result, status)


async def denied(request: Request, error: DeniedError) -> Response:
    response = _answer(request, error.refusal, error.status)
    if error.status == 429:
        response.headers["Retry-After"] = "60"
    elif error.status == 408:
        response.headers["Connection"] = "close"
    return response


def failed(request: Request, error: Exception) -> Response:
    """An exception's message may quote people, so it is logged as `text`, which only LOG_TEXT shows."""
    route, trace = getattr(request.scope.get("route"), "path", None), "".join(format_tb(error.__traceback__))
    log.error("dashboard.failed", route=route, error=type(error).__name__, trace=trace, text=str(error))
    if isinstance(error, STORE_FAILURES):
        return _answer(request, Failure("commands.database_down"), 503)
    return _answer(request, Failure("commands.fault"), 500)


async def _refused(request: Request, error: WordedError) -> Response:
    return _answer(request, Refusal(error.code, error.data, catalogue=error.catalogue), 422)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    field = next(str(part) for part in reversed(problem["loc"]) if isinstance(part, str))
    data = {"option": field, "field": field, "why": problem["msg"]}
    return _answer(request, Refusal("dashboard.bad_field", data, catalogue=WORDS), 422)


async def _not_found(request: Request, error: HTTPException) -> Response:
    code = "dashboard.wrong_method" if error.status_code == 405 else "dashboard.not_found"
    return _answer(request, Refusal(code, {"method": request.method}, catalogue=WORDS), error.status_code)


async def _venue_down(request: Request, error: VenueError) -> Response:
    return _answer(request, Failure("commands.venue_down"), 503)


HANDLERS = {
    DeniedError: denied,
    WordedError: _refused,
    RequestValidationError: _invalid,
    HTTPException: _not_found,
    VenueError: _venue_down,
}
