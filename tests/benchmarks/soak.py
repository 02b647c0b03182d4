"""Long runs against the real process: `python -m tests.benchmarks.soak messages|kills [COUNT [SEED]]`."""

import asyncio
import logging
import random
import sys
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.e2e.kills import Kills
from tests.e2e.payloads import user
from tests.e2e.stage import Stage

SEED, REPORTS = 7, 10
BATCH = 1000  # the last of each names a persona, and its answer shows that the bot has caught up


async def messages():
    """Half of the chat is in twenty busy rooms, and the rest is spread over all."""
    async with new_stage() as stage:
        rooms, pick = add_rooms(stage, 10_000), random.Random(SEED).choice
        busy, quiet = rooms[::500], random.Random(SEED).sample(rooms * 5, 50_000)
        await chat(stage, [room for other in quiet for room in (pick(busy), other)])


async def kills(count=500, seed=SEED):
    """25 to a database, and two bots side by side, since each has to wait for its last work."""
    logging.getLogger("aiohttp.server").disabled = True  # it reports each request that a kill cuts off
    databases, tally = iter(range(count // 25)), Counter()

    async def run(seed):
        async with new_stage() as stage, Kills(stage, seed) as killing:
            for _ in databases:
                await killing.run(25)
                tally.update(killing.tally)
                killing.tally.clear()
                report(dict(tally))

    await asyncio.gather(*(run(2 * seed + n) for n in range(min(2, count // 25))))


@asynccontextmanager
async def new_stage():
    with TemporaryDirectory() as home:
        async with Stage(Path(home)) as stage:
            yield stage


def add_rooms(stage, count):
    guilds = [stage.discord.add_guild(f"guild {n}") for n in range(count // 50)]
    return [stage.discord.add_channel(guild, f"room-{n}") for guild in guilds for n in range(50)]


async def chat(stage, rooms):
    """Say one line in each of these rooms, in order."""
    discord, chance = stage.discord, random.Random(SEED)
    people, step = [user(f"member{n}") for n in range(20_000)], len(rooms) // REPORTS
    stage.env |= {"EMBEDDING_MODEL": "none", "DAILY_TOKENS_TOTAL": "1000000000"}
    await stage.start()
    process = psutil.Process(stage.process.pid)
    cpu = sum(process.cpu_times()[:2])
    report(f"{'messages':>9}{'memory, MB':>12}{'CPU a message, us':>19}{'posts':>7}{'model calls':>13}")
    for n, room in enumerate(rooms, 1):
        if n % BATCH:
            text = f"did anybody see round {n}?" if chance.random() < 0.001 else f"that was round {n}, and it went fine"
            discord.messages.pop((await discord.say(room, chance.choice(people), text))["id"])  # history stays quick
        else:
            seen = len(discord.posts)
            await discord.say(room, chance.choice(people), f"Mira, how was round {n}?")
            await stage.until(lambda seen=seen: discord.posts[seen:], "an answer", 60)
        if n % step == 0:
            cpu, before = sum(process.cpu_times()[:2]), cpu
            figures = f"{process.memory_info().rss / 1e6:12.1f}{(cpu - before) / step * 1e6:19.0f}"
            report(f"{n:9}{figures}{len(discord.posts):7}{len(stage.model.calls):13}")
    assert "Traceback" not in stage.log, stage.log[-4000:]


def report(line):
    print(line, flush=True)  # noqa: T201


if __name__ == "__main__":
    asyncio.run({"messages": messages, "kills": kills}[sys.argv[1]](*map(int, sys.argv[2:])))
