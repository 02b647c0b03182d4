from collections.abc import AsyncIterator
from functools import partial

import pytest
import simcord

from bot.settings import Settings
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


@pytest.fixture
async def inn(server: Server) -> AsyncIterator[Server]:
    """The same server, with the real engine listening and its commands synced."""
    await server.open()
    yield server
    await server.close()
