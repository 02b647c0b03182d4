"""Run the hearth on Discord until the process is asked to stop."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, contextmanager, nullcontext, suppress

import structlog
from discord.ext.commands import Cog

from bot.app import Config, Hearth, open_hearth
from bot.errors import ConfigError
from bot.personas.reloading import reloading
from bot.settings import Settings
from cogs.client import HearthBot
from cogs.commands import Commands
from cogs.connection import PORTAL, stay_connected
from cogs.departures import Departures
from cogs.greeter import Greeter
from cogs.listener import Listener

log = structlog.get_logger()


async def serve(config: Config) -> None:
    """Return after SIGTERM or SIGINT. Raise ConfigError if Discord will not have us."""
    if not (token := config.settings.discord_token):
        raise ConfigError(f"DISCORD_TOKEN is not set. Make a bot at {PORTAL}, and put its token in .env.")
    stop = asyncio.Event()
    with _on_stop_signals(stop.set):
        # Left in reverse, so that the last turns can still post: the hearth, the connection, the client.
        async with (
            HearthBot(config.settings) as bot,
            AsyncExitStack() as connected,
            open_hearth(config, bot.venue) as hearth,
            reloading(config.settings, hearth.casts),
            _health(config.settings, hearth, bot),
        ):
            cogs = cogs_for(bot, hearth)
            for cog in cogs:
                await bot.add_cog(cog)
            connection = asyncio.create_task(stay_connected(bot, token.get_secret_value()))
            connection.add_done_callback(lambda _: stop.set())
            connected.push_async_callback(_end, connection)
            await stop.wait()
            if not connection.done():
                log.info("discord.stopping")
            for cog in cogs:
                await bot.remove_cog(cog.qualified_name)


def cogs_for(bot: HearthBot, hearth: Hearth) -> list[Cog]:
    greeter = Greeter(bot, hearth.casts, hearth.settings)
    return [Listener(bot, hearth), Commands(bot, hearth.controls), greeter, Departures(hearth)]


def _health(settings: Settings, hearth: Hearth, bot: HearthBot) -> AbstractAsyncContextManager[None]:
    if not settings.health_port:
        return nullcontext()
    from bot.operations.health import serving_health  # a web server, which most never need

    def is_connected() -> bool:
        return bot.is_ready() and not any(shard.is_closed() for shard in bot.shards.values())

    return serving_health(settings, hearth, is_connected)


async def _end(task: asyncio.Task[None]) -> None:
    """Cancel the task, or raise what it failed with."""
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


@contextmanager
def _on_stop_signals(callback: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    with ExitStack() as restore:
        for number in (signal.SIGTERM, signal.SIGINT):
            restore.callback(signal.signal, number, signal.getsignal(number))
            try:
                loop.add_signal_handler(number, callback)
                restore.callback(loop.remove_signal_handler, number)
            except NotImplementedError:  # Windows
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(callback))
        yield
