"""Running the web server on the bot's own loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import structlog
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from bot.api import ConfigError, Settings

log = structlog.get_logger()

MAX_CONNECTIONS = 500  # the bot needs file descriptors of its own
IDLE_SECONDS = 15


class _Connection(H11Protocol):
    """uvicorn takes any number of connections, and waits for ever for a request's headers."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch = self.loop.call_later(IDLE_SECONDS, self._close_if_idle, None)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self, answered_before: object) -> None:
        if self.cycle is answered_before:
            self.transport.close()
        else:
            answered = self.cycle if self.cycle and self.cycle.response_complete else None
            self._watch = self.loop.call_later(IDLE_SECONDS, self._close_if_idle, answered)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """They are the front end's."""
        return nullcontext()


@asynccontextmanager
async def serving(app: ASGIApp, settings: Settings) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        http=_Connection,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
    )
    config.timeout_graceful_shutdown = 1
    server = _Server(config)
    with _listening(settings.web_host, settings.web_port or 0) as listener:
        task = asyncio.create_task(server.serve([listener]))
        log.info("dashboard.listening", address=settings.web_address)
        if settings.web_warning:
            log.warning("dashboard.plain_http", advice=settings.web_warning)
        try:
            yield
        finally:
            server.should_exit = True
            await task


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConfigError(
            f"The dashboard cannot listen on {host}:{port} ({error.strerror}). Change WEB_PORT or WEB_HOST."
        ) from None
