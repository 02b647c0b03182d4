"""A gateway with no engine around it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.clock import SystemClock
from bot.llm.gateway import Gateway, open_gateway
from bot.llm.models import choose_models
from bot.llm.providers import Provider
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Records, open_database

GRACE_SECONDS = 5


@asynccontextmanager
async def open_models(settings: Settings, providers: Mapping[str, Provider] | None = None) -> AsyncIterator[Gateway]:
    """Open a gateway to the models with no bot around it.

    It counts its tokens in a database of its own, and never touches the bot's. May raise ConfigError.
    """
    models = choose_models(settings)
    with TemporaryDirectory() as folder:
        async with open_database(None, Path(folder)) as database:
            scheduler = Scheduler(SystemClock(), Records(database))
            async with open_gateway(settings, models, database, scheduler, providers) as gateway:
                try:
                    yield gateway
                finally:
                    await scheduler.close(GRACE_SECONDS)
