import shutil
from contextlib import AsyncExitStack

import pytest

from bot.clock import DAY, HOUR
from bot.llm import choose_models, open_gateway
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Records, open_database
from tests.llm.fakes import HastyClock, Server


@pytest.fixture
def clock():
    return HastyClock(20_000 * DAY + 12 * HOUR)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Where the first test leaves an empty database for the others to copy, which is quicker than migrating."""
    return tmp_path_factory.mktemp("migrated")


@pytest.fixture
async def database(tmp_path, migrated):
    if not any(migrated.iterdir()):
        async with open_database(None, migrated):
            pass
    async with open_database(None, shutil.copytree(migrated, tmp_path / "data")) as database:
        yield database


@pytest.fixture
async def scheduler(clock, database):
    scheduler = Scheduler(clock, Records(database))
    yield scheduler
    await scheduler.idle()


@pytest.fixture
async def gateway_with(database, scheduler):
    """Opens a gateway on these providers (None for the real ones) and settings."""
    async with AsyncExitStack() as stack:

        async def open_with(providers, **fields):
            settings = Settings(**fields)
            return await stack.enter_async_context(
                open_gateway(settings, choose_models(settings), database, scheduler, providers)
            )

        yield open_with


@pytest.fixture
def scripted(gateway_with):
    """Opens a gateway on one scripted provider."""

    async def open_with(provider, **fields):
        defaults = {"openai_base_url": "http://models.test/v1", "chat_model": "openai:first"}
        return await gateway_with({"openai": provider, "local": provider}, **defaults | fields)

    return open_with


@pytest.fixture
def server():
    return Server()


@pytest.fixture
def served(gateway_with, server):
    """Opens a gateway whose real SDKs talk to `server`."""
    from bot.llm.providers.anthropic import AnthropicProvider
    from bot.llm.providers.openai import OpenAIProvider

    async def open_with(**fields):
        settings = Settings(**fields)
        providers = {"openai": OpenAIProvider, "anthropic": AnthropicProvider}
        return await gateway_with({name: make(settings, server.client) for name, make in providers.items()}, **fields)

    return open_with
