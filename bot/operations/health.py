"""The optional HTTP endpoint: /health for a supervisor, and /metrics for Prometheus."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import structlog
from aiohttp import web

from bot.app import Hearth
from bot.errors import ConfigError
from bot.operations.metrics import Metrics
from bot.settings import Settings

log = structlog.get_logger()

DATABASE_SECONDS = 3


@asynccontextmanager
async def serving_health(settings: Settings, hearth: Hearth, is_connected: Callable[[], bool]) -> AsyncIterator[None]:
    metrics = Metrics(hearth)

    async def health(_: web.Request) -> web.Response:
        parts = {"discord": is_connected(), "database": await _answers(hearth.records.database.is_empty())}
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def scrape(_: web.Request) -> web.Response:
        await _answers(metrics.read_tokens())  # the rest matters most when the database is down
        return web.Response(body=metrics.render(), headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", scrape)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, settings.health_host, settings.health_port)
        with metrics.counting():
            yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int | None) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise ConfigError(
            f"The health endpoint cannot listen on {host}:{port} ({error.strerror}). Change HEALTH_PORT or HEALTH_HOST."
        ) from None
    log.info("health.listening", host=host, port=port)


async def _answers(query: Awaitable[object]) -> bool:
    try:
        await asyncio.wait_for(query, DATABASE_SECONDS)
    except Exception as error:  # each driver has its own, and all mean the same here
        log.warning("health.database_down", cause=repr(error))
        return False
    return True
