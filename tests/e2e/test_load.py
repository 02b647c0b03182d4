"""Many rooms at once, and sudden ends."""

import asyncio
import re

import pytest

from tests.e2e.call import Call
from tests.e2e.kills import Kills
from tests.e2e.payloads import user
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow


async def test_two_hundred_rooms_at_once_each_get_exactly_their_own_answer(stage: Stage) -> None:
    discord = stage.discord
    guilds = [discord.add_guild(f"guild {n}") for n in range(20)]
    rooms = [discord.add_channel(guild, "general") for guild in guilds for _ in range(10)]
    stage.env["EMBEDDING_MODEL"] = "none"
    # The last, since another room's question may rightly be recalled earlier in the prompt.
    stage.model.reply = lambda call: f"Here is {re.findall(r'parcel [0-9]+', call.prompt)[-1]}."
    await stage.start()
    await stage.until(lambda: "hearth.awake" in stage.log, "the model's client to load", 60)
    for n, room in enumerate(rooms):
        await discord.say(room, user(f"guest{n}"), f"Mira, where is parcel {n}?")
    await stage.until(lambda: stage.log.count("turn.answered") >= len(rooms), "every answer", 120)
    await stage.settle()
    assert [stage.said_in(room) for room in rooms] == [[f"Here is parcel {n}."] for n in range(len(rooms))]


async def test_a_slow_turn_holds_up_no_other_room(stage: Stage) -> None:
    aside, released = stage.discord.add_channel(stage.guild, "aside"), asyncio.Event()

    async def hold_the_riddle(call: Call) -> None:
        if "riddle" in call.prompt:
            await released.wait()

    stage.env["EMBEDDING_MODEL"] = "none"
    stage.model.intercept = hold_the_riddle
    await stage.start()
    await stage.discord.say(stage.general, stage.ana, "Mira, solve my riddle")
    await stage.until(lambda: stage.model.prose_calls, "the slow turn to begin", 45)
    await stage.discord.say(aside, stage.ben, "hi Mira")
    await stage.until(lambda: stage.said_in(aside), "the other room's answer", 45)
    assert not stage.said_in(stage.general)
    released.set()
    await stage.until(lambda: stage.said_in(stage.general), "the slow answer", 45)
    assert "turn.failed" not in stage.log


async def test_a_kill_loses_no_acknowledged_change(stage: Stage) -> None:
    async with Kills(stage, seed=1) as kills:
        await kills.run(8)
    assert kills.tally["deferrals"] and kills.tally["opt-outs"] + kills.tally["deletions"] + kills.tally["mutes"]
