import shutil
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import pytest
import pytest_asyncio
import simcord

from bot.settings import Settings
from bot.store import open_database
from cogs.client import HearthBot
from tests.cogs.server import Server, new_bot


@pytest.fixture
def simcord_bot(settings: Settings) -> HearthBot:
    return new_bot(settings)


@pytest.fixture
async def server(simcord_env: simcord.Env, settings: Settings) -> Server:
    """A simulated server that the bot has joined, with no engine listening."""
    # Each action would otherwise pause for 50 ms between looks at the bot, which adds up to seconds.
    simcord_env._settle_internal = partial(simcord_env._settle_internal, idle=0.001)
    server = Server(simcord_env, settings)
    await server.settle()
    return server


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def blank_store(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Migrated once, since a copy is much quicker."""
    settings = Settings(data_dir=tmp_path_factory.mktemp("blank"), database_url=None)
    async with open_database(settings.database_address, settings.data_dir):
        return settings.data_dir


@pytest.fixture
async def inn(server: Server, settings: Settings, blank_store: Path) -> AsyncIterator[Server]:
    """The same server, with the real engine listening and its commands synced."""
    shutil.copytree(blank_store, settings.data_dir)
    await server.open()
    yield server
    await server.close()
