"""How a request that came to nothing is answered."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bot.api import Failure, Refusal, Result, VenueError
from bot.dashboard.api.outcomes import outcome
from bot.dashboard.denial import DeniedError
from bot.dashboard.rendering import bare_page
from bot.dashboard.words import WORDS
from bot.wording import WordedError


def _answer(request: Request, result: Result, status: int) -> Response:
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return bare_page(request.app.state.site, "denied.html", status, result=result)
    return outcome(result, status)


async def denied(request: Request, error: DeniedError) -> Response:
    return _answer(request, error.refusal, error.status)


async def _refused(request: Request, error: WordedError) -> Response:
    return _answer(request, Refusal(error.code, error.data, catalogue=error.catalogue), 422)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    field = next(str(part) for part in reversed(problem["loc"]) if isinstance(part, str))
    data = {"option": field, "field": field, "why": problem["msg"]}
    return _answer(request, Refusal("dashboard.bad_field", data, catalogue=WORDS), 422)


async def _not_found(request: Request, error: HTTPException) -> Response:
    return _answer(request, Refusal("dashboard.not_found", catalogue=WORDS), error.status_code)


async def _venue_down(request: Request, error: VenueError) -> Response:
    return _answer(request, Failure("commands.venue_down"), 503)


HANDLERS = {
    DeniedError: denied,
    WordedError: _refused,
    RequestValidationError: _invalid,
    HTTPException: _not_found,
    VenueError: _venue_down,
}
