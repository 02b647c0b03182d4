"""Erasing through one process, while another shares the database."""

import pytest

from bot.clock import MINUTE
from tests.world import ANA, BEN, ELSEWHERE, World


@pytest.fixture
async def other(world):
    await world.restart(shard_count=2, shard_ids=(0,))
    other = World(world.settings)
    await other.restart(shard_ids=(1,))
    yield other
    await other.stop()


@pytest.mark.parametrize("action", ["erase", "opt-out"])
async def test_the_other_process_lets_go_of_their_words_within_a_minute(world, other, action):
    await other.say("the key is under the quince", where=ELSEWHERE)
    await other.say("the bees have swarmed", by=BEN, where=ELSEWHERE)
    await world.command(f"privacy {action} sure=yes", by=ANA)
    await other.wait(MINUTE)
    await other.say("Mira, good evening", by=BEN, where=ELSEWHERE)
    assert "swarmed" in other.model.last_prompt and "quince" not in other.model.last_prompt


async def test_a_database_that_fails_at_the_start_does_not_end_the_following(world, other, monkeypatch):
    async def broken(*_arguments):
        raise TimeoutError

    with monkeypatch.context() as outage:
        outage.setattr("bot.store.usage.Spending.drop_before", broken)
        await other.restart()
    await world.command("privacy opt-out sure=yes", by=ANA)
    await other.wait(MINUTE)
    assert await other.say("Mira, good evening", where=ELSEWHERE) == []
