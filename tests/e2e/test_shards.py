"""Two processes, one PostgreSQL database."""

import asyncio
import copy

import aiohttp
import pytest
from aiohttp.test_utils import unused_port

from tests.e2e.stage import READY
from tests.store.postgres import needs_postgres

pytestmark = [pytest.mark.slow, needs_postgres]


@pytest.fixture
async def shards(stage, database_url):
    """A stage for each process, with the same Discord and model. Its `general` is on a server of its own shard."""
    shards = [copy.copy(stage), copy.copy(stage)]
    for number, shard in enumerate(shards):
        while (int(shard.guild) >> 22) % 2 != number:
            shard.guild = stage.discord.add_guild("Another")
            shard.general = stage.discord.add_channel(shard.guild, "general")
        shard.home = stage.home / str(number)
        shard.home.mkdir()
        shard.env = {"DATABASE_URL": database_url, "SHARD_COUNT": "2", "SHARD_IDS": str(number)}
        shard.env |= {"EMBEDDING_MODEL": "none", "HEALTH_PORT": str(unused_port())}
    yield shards
    for shard in shards:
        if shard.process and shard.process.returncode is None:
            shard.process.kill()
            await shard.process.wait()
        print(shard.log)  # noqa: T201  # pytest shows it only beside a failure


async def stop(shard):
    shard.process.terminate()
    assert await asyncio.wait_for(shard.process.wait(), 20) == 0


async def get(shard, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{shard.env['HEALTH_PORT']}{path}") as response:
        return response.status, await response.text()


async def test_two_processes_each_serve_their_own_servers_and_do_shared_work_once(stage, shards):
    await asyncio.gather(*(shard.start() for shard in shards))
    for shard in shards:
        assert [post.channel for post in await shard.ask("Mira, what is up there?", where=shard.general)] == [
            shard.general
        ]
        assert await get(shard, "/health") == (200, '{"discord": true, "database": true}')
        assert 'hearthside_turns_total{outcome="answered"' in (await get(shard, "/metrics"))[1]
    assert [shard.log.count("turn.answered") for shard in shards] == [1, 1]
    assert sum(shard.log.count("database.migrated") for shard in shards) == 1
    assert [shard.log.count("commands.synced") for shard in shards] == [1, 0]

    first, second = shards
    replies = iter([("remind", {"about": "the kettle", "in_minutes": 0.1}), "I will."])
    stage.model.answers["complexity"] = "COMPLEX_LOW"
    stage.model.reply = lambda call: next(replies, "Kettle time.")
    await stage.discord.say(second.general, stage.ana, "Rook, remind me of the kettle")
    await stage.until(lambda: "I will." in stage.ever_shown, "the reminder to be set")
    await stop(second)
    await stop(first)
    await first.start()  # it finds the reminder in the database, and must leave it alone
    await stage.settle(6)
    assert "Kettle time." not in stage.ever_shown and first.log.count(READY) == 2
    await second.start()
    await stage.until(lambda: "Kettle time." in stage.ever_shown, "the reminder")
    await stage.settle()
    assert [post.channel for post in stage.discord.posts if "Kettle time." in post.text] == [second.general]
    assert [shard.log.count("commands.synced") for shard in shards] == [1, 0]
