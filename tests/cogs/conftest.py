from collections.abc import AsyncIterator

import pytest
import simcord

from bot.app import load_config, open_hearth
from bot.clock import ManualClock
from bot.settings import Settings
from cogs.client import HearthBot
from cogs.listener import Listener
from tests.cogs.server import Server, new_bot
from tests.fakes import FakeModel


@pytest.fixture
def simcord_bot(settings: Settings) -> HearthBot:
    return new_bot(settings)


@pytest.fixture
async def server(simcord_env: simcord.Env, settings: Settings) -> Server:
    """A simulated server that the bot has joined, with no engine listening."""
    server = Server(simcord_env, settings)
    await server.settle()
    return server


@pytest.fixture
async def inn(server: Server, settings: Settings) -> AsyncIterator[Server]:
    """The same server, with the real engine listening."""
    clock = ManualClock(server.env.now().timestamp())
    async with open_hearth(load_config(settings), server.venue, clock, {"openai": FakeModel()}) as hearth:
        await server.bot.add_cog(Listener(server.bot, hearth))
        server.overhear(hearth.engine)
        yield server
