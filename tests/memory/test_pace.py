import asyncio

import pytest

from bot.memory.search.pace import Pace


@pytest.mark.parametrize(
    ("turns", "expected"),
    [([], [1, 1, 1]), ([0.5], [1, 9.5, 1, 1]), ([0.5, 6], [1, 9.5, 5.5, 1, 1]), (range(99), [1, 10, 9, 1, 10, 9, 1])],
)
async def test_work_on_old_memories_rests_only_while_the_bot_is_in_use(monkeypatch, turns, expected):
    spent = []

    async def spend(seconds):
        spent.append(seconds)

    async def step():
        await spend(1)
        return spent.count(1) < 3

    monkeypatch.setattr("bot.memory.search.pace.monotonic", lambda: sum(spent))
    monkeypatch.setattr(asyncio, "sleep", spend)
    pace = Pace(lambda: sum(spent) - max((at for at in turns if at <= sum(spent)), default=-100))
    await pace.repeat(step)
    assert spent == expected
