"""Running the web server on the bot's own loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import structlog
import uvicorn
from starlette.types import ASGIApp

from bot.api import ConfigError, Settings

log = structlog.get_logger()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """They are the front end's."""
        return nullcontext()


@asynccontextmanager
async def serving(app: ASGIApp, settings: Settings) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, log_level="error", access_log=False, server_header=False
    )
    config.timeout_graceful_shutdown = 1
    server = _Server(config)
    with _listening(settings.web_host, settings.web_port or 0) as listener:
        task = asyncio.create_task(server.serve([listener]))
        log.info("dashboard.listening", address=settings.web_address)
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
