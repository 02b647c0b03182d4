"""The bot at its limits: `python -m tests.benchmarks.load WHAT`.

WHAT is `turn FILE`, `burst [ROOMS]`, `pictures`, `windows [PERSONAS [ROOMS]]` or `card`. ROOMS is a multiple of 50.
FILE is a conversation, as for `tests.benchmarks.conversation`.
"""

import asyncio
import io
import json
import re
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
from PIL import Image

from bot.personas.cards import CardError, read_card
from tests.benchmarks.conversation import BACKSTORY, TURNS, WARM_UP, exchanges
from tests.benchmarks.soak import BATCH, add_rooms, new_stage, report
from tests.e2e.payloads import user

PLENTY = {f"DAILY_TOKENS_{name}": "1000000000" for name in ("PER_MEMBER", "PER_SERVER", "TOTAL")}
COUNTING_COMMITS = """
import runpy, sqlalchemy
sqlalchemy.event.listen(sqlalchemy.Engine, "commit", lambda _: print("COMMIT", flush=True))
runpy.run_module("bot", run_name="__main__")
"""


async def turn(file):
    pairs = exchanges(Path(file))[: WARM_UP + TURNS]
    floor, _ = await converse(pairs, sys.executable, Path(__file__).with_name("bare_bot.py"))
    cpu, commits = await converse(pairs, sys.executable, "-c", COUNTING_COMMITS, "run")
    report(f"{commits:.2f} commits and {cpu * 1000:.0f} ms of CPU a turn, {cpu / floor:.1f} times the bare bot's")


async def converse(pairs, *command):
    async with new_stage() as stage:
        stage.command, stage.personas["mira"] = command, f"name: Mira\ndescription: {BACKSTORY}\n"
        stage.env |= PLENTY
        await stage.start()
        await stage.ask("hello Mira")
        stage.quiet_s, process, spent = 0.25, psutil.Process(stage.process.pid), []
        for some in (pairs[:WARM_UP], pairs[WARM_UP:]):
            for line, reply in some:
                stage.model.reply = lambda call, reply=reply: reply
                await stage.ask(f"Mira, {line}")
            await stage.settle(2)
            spent.append((sum(process.cpu_times()[:2]), stage.log.count("COMMIT")))
        return [(after - before) / TURNS for before, after in zip(*spent, strict=True)]


async def burst(count="1000"):
    async with new_stage() as stage:
        rooms = add_rooms(stage, int(count))
        stage.env |= PLENTY
        await stage.start()
        await stage.ask("hello Mira")
        began = time.monotonic()
        for n, room in enumerate(rooms):
            await stage.discord.say(room, user(f"guest{n}"), f"Mira, where is parcel {n}?")
        await stage.until(lambda: len(stage.discord.posts) > len(rooms), "every answer", 300)
        seconds = time.monotonic() - began
        await stage.stop()
        with closing(sqlite3.connect(stage.database)) as database:
            asked = "kind = 'line' AND text LIKE '%where is parcel%'"
            (kept,) = database.execute(f"SELECT count(DISTINCT room) FROM records WHERE {asked}")
        report(f"{stage.log.count('turn.answered') - 1} answered in {seconds:.0f} s, and {kept[0]} stored")


async def pictures():
    Image.new("RGBA", (7000, 7000), (20, 40, 90, 200)).save(png := io.BytesIO(), "PNG")
    async with new_stage() as stage:
        files = [await stage.file(f"{n}.png", png.getvalue(), "image/png") for n in range(4)]
        await stage.start()
        await stage.ask("hello Mira")
        before = peak_mb(stage)
        await stage.ask("Mira, look at my maps", attachments=files)
        assert "attachment.unread" not in stage.log
        report(f"the peak rose by {peak_mb(stage) - before} MB")


async def windows(personas="5", count="5000"):
    """Fifty lines in each room, where four people talk."""
    async with new_stage() as stage:
        stage.personas |= {f"p{n}": f"name: Extra{n}\ndescription: A regular.\n" for n in range(int(personas) - 2)}
        discord, rooms = stage.discord, add_rooms(stage, int(count))
        people = [user(f"member{n}") for n in range(4 * len(rooms))]
        stage.env |= PLENTY | {"GATE_CALLS_PER_HOUR": "0"}
        await stage.start()
        await stage.ask("hello Mira")
        process = psutil.Process(stage.process.pid)
        before = process.memory_info().rss
        for n in range(50 * len(rooms)):
            text = f"that was round {n}, and I think it went fine"
            discord.messages.pop((await discord.say(rooms[n % len(rooms)], people[n % len(people)], text))["id"])
            if n % (5 * BATCH) == 5 * BATCH - 1:  # the answer shows that the bot has caught up
                seen = len(discord.posts)
                await discord.say(stage.general, stage.ana, f"Mira, how was round {n}?")
                await stage.until(lambda seen=seen: discord.posts[seen:], "an answer", 120)
        report(f"{before / 1e6:.0f} MB became {process.memory_info().rss / 1e6:.0f} MB")


async def card():
    shapes = {
        "one long text": {"description": "On and on. " * 2_180_000},
        "many entries": {"character_book": {"entries": [{"keys": ["a"], "content": "b" * 4700}] * 5000}},
        "many values": {"tags": ["a"] * 4_800_000},
    }
    for shape, fields in shapes.items():
        data, began = json.dumps({"name": "Long", **fields}).encode(), time.process_time()
        with suppress(CardError):
            read_card(data, "long.json")
            raise AssertionError(f"{shape} was read")
        report(f"{shape}: {len(data) / 1e6:.0f} MB refused in {time.process_time() - began:.2f} s")


def peak_mb(stage):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{stage.process.pid}/status").read_text())[1]) // 1000


if __name__ == "__main__":
    benchmarks = {one.__name__: one for one in (turn, burst, pictures, windows, card)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    asyncio.run(benchmarks[sys.argv[1]](*sys.argv[2:]))
