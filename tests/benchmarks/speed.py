"""Reply time, model calls, CPU, memory and start-up, beside a bare bot: `python -m tests.benchmarks.speed`.

The stand-in model takes 0.4 s to its first token and then writes 80 tokens a second.
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.e2e.model_server import SHORT_REPLY
from tests.e2e.payloads import user
from tests.e2e.stage import Stage

SMALL_TALK = [
    "hi Mira!", "Mira good morning", "how's your evening going Mira?", "thanks Mira, that made my day",
    "Mira lol same", "night night Mira", "Mira I had the worst commute today", "Mira do you like cats?",
    "yo Mira what's up", "Mira, tell me a joke", "back again Mira, miss me?", "Mira that's so true",
]  # fmt: skip
CHANNELS, AMBIENT = 1000, 10_000


async def measure(stage):
    discord, model = stage.discord, stage.model
    model.first_token_s, model.tokens_per_s = 0.4, 80
    stage.personas |= {n.lower(): f"name: {n}\ndescription: A regular at the inn.\n" for n in ("Tamsin", "Odo", "Wren")}
    guilds = [discord.add_guild(f"guild {n}") for n in range(CHANNELS // 10)]
    channels = [discord.add_channel(guild, f"room-{n}") for guild in guilds for n in range(10)]
    await stage.start()  # a first start compiles bytecode and fetches the embedder, so the second is timed
    await stage.settle(3)
    await stage.stop()
    began = time.monotonic()
    process = psutil.Process((await stage.launch()).pid)
    await stage.until(lambda: discord.gateway.connections, "a login")
    start_s = time.monotonic() - began
    await stage.settle(3)
    await stage.ask("hello Mira")

    seconds, before = [], len(model.calls)
    for number, (text, channel) in enumerate(zip(SMALL_TALK, channels[::10], strict=False)):
        seen, began = len(discord.posts), time.monotonic()
        await discord.say(channel, user(f"guest{number}"), text)
        await stage.until(lambda n=seen: any(SHORT_REPLY[-8:] in p.text for p in discord.posts[n:]), "a whole reply")
        seconds.append(discord.posts[-1].changed_at - began)
        await stage.settle(0.8)
    calls = model.calls[before:]

    people, cpu = [user(f"member{n}") for n in range(200)], sum(process.cpu_times()[:2])
    for n in range(AMBIENT):  # ten lines a channel: too few to warm anyone
        await discord.say(channels[n % CHANNELS], people[n % 199], f"that was round {n}, and I think it went fine")
        if n % 100 == 0:
            await asyncio.sleep(0.02)
    await stage.ask("still there Mira?")
    return {
        "median reply, s": statistics.median(seconds),
        "model calls a reply": len(calls) / len(SMALL_TALK),
        "prompt tokens a reply": sum(len(call.prompt) // 4 for call in calls) / len(SMALL_TALK),
        "CPU an ignored message, us": (sum(process.cpu_times()[:2]) - cpu) / AMBIENT * 1e6,
        "memory, MB": process.memory_info().rss / 1e6,
        "start, s": start_s,
    }


async def run(*command):
    with TemporaryDirectory() as home:
        async with Stage(Path(home)) as stage:
            stage.command = command or stage.command
            return await measure(stage)


if __name__ == "__main__":
    floor, ours = asyncio.run(run(sys.executable, Path(__file__).with_name("bare_bot.py"))), asyncio.run(run())
    print(f"{'':28}{'bare bot':>10}{'Hearthside':>12}{'ratio':>8}")  # noqa: T201
    for key in floor:
        print(f"{key:28}{floor[key]:10.3f}{ours[key]:12.3f}{ours[key] / floor[key]:8.2f}")  # noqa: T201
