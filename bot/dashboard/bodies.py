"""Reading a request's body within bounds, whatever its headers claim."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from pydantic_core import from_json
from starlette.requests import Request

from bot.dashboard.denial import DeniedError

MAX_MEGABYTES = 35
STRANGERS_BYTES, SMALL_BYTES = 2000, 1_000_000
MAX_LARGE = 4  # in memory at once, and one for each asker
MAX_VALUES = 100_000  # parsing holds up the loop for each value, while a file is one long text
SMALL_SECONDS, LARGE_SECONDS = 30, 300


class Bodies:
    def __init__(self) -> None:
        self._uploading: set[str] = set()

    @asynccontextmanager
    async def read(self, request: Request, asker: str | None) -> AsyncIterator[bytes]:
        """Valid JSON, or nothing. A large one keeps its place until the block ends."""
        _check_size(int(request.headers.get("content-length", 0)), asker)
        with ExitStack() as held:
            body = bytearray()
            try:
                async with asyncio.timeout(SMALL_SECONDS) as deadline:
                    async for chunk in request.stream():
                        _check_size(len(body) + len(chunk), asker)
                        if asker and len(body) <= SMALL_BYTES < len(body) + len(chunk):
                            self._take_place(asker, held)
                            deadline.reschedule(asyncio.get_running_loop().time() + LARGE_SECONDS)
                        body += chunk
            except TimeoutError:
                raise DeniedError(408, "dashboard.too_slow") from None
            if body:
                _check_json(request, body)
            whole = bytes(body)
            body.clear()
            yield whole

    def _take_place(self, asker: str, held: ExitStack) -> None:
        if asker in self._uploading or len(self._uploading) >= MAX_LARGE:
            raise DeniedError(429, "dashboard.busy_uploading")
        self._uploading.add(asker)
        held.callback(self._uploading.remove, asker)


def _check_size(size: int, asker: str | None) -> None:
    if not asker and size > STRANGERS_BYTES:
        raise DeniedError(401, "dashboard.signed_out")
    if size > MAX_MEGABYTES * 1_000_000:
        raise DeniedError(413, "dashboard.too_large", megabytes=MAX_MEGABYTES)


def _check_json(request: Request, body: bytearray) -> None:
    """Another site's form cannot claim this type. Python's own parser would let in NaN and halves of characters."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise DeniedError(415, "dashboard.not_json")
    if sum(map(body.count, b",[{")) > MAX_VALUES:
        raise DeniedError(413, "dashboard.too_many_values")
    try:
        from_json(body, allow_inf_nan=False, cache_strings=False)
    except ValueError as error:
        raise DeniedError(400, "dashboard.bad_json", why=str(error)) from None
