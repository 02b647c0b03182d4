import asyncio

import pytest

from bot.memory.search.pace import Pace


@pytest.mark.parametrize(("is_busy", "expected"), [(False, [1, 1, 1]), (True, [1, 10, 1, 10, 1])])
async def test_work_on_old_memories_rests_only_while_the_bot_is_in_use(monkeypatch, is_busy, expected):
    spent = []

    async def spend(seconds):
        spent.append(seconds)

    async def step():
        await spend(1)
        return spent.count(1) < 3

    monkeypatch.setattr("bot.memory.search.pace.monotonic", lambda: sum(spent))
    monkeypatch.setattr(asyncio, "sleep", spend)
    (pace := Pace()).is_busy = lambda: is_busy
    await pace.repeat(step)
    assert spent == expected
