"""What a large server does to a reply: `python -m tests.benchmarks.audiences`."""

import asyncio
import random
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import discord

from bot.events import Room
from bot.memory import Visibility
from bot.operations.logs import configure_logs
from bot.store import open_database, tables
from cogs.rooms import Rooms
from tests.benchmarks.age import reply_ms, world_in
from tests.world import ASIDE, GENERAL

CHANNELS, ROLES, OVERWRITES, THREADS = 500, 250, 100, 5000
VIEW = discord.Permissions.view_channel.flag


def large_server():
    """No two channels have the same audience, and none is known yet, as after a change to a role."""
    chance, roles, client = random.Random(1), range(1, ROLES + 1), discord.Client(intents=discord.Intents.default())

    def channel(number):
        views = {role: chance.random() < 0.8 for role in sorted(chance.sample(roles, OVERWRITES))}
        listed = [{"id": role, "type": 0, "allow": VIEW * on, "deny": VIEW * (not on)} for role, on in views.items()]
        return {"id": 1000 + number, "type": 0, "name": "", "position": 0, "permission_overwrites": listed}

    me, state = {"id": 9999, "username": "bot", "discriminator": "0", "avatar": None}, client._connection
    state.user = discord.ClientUser(state=state, data=me)
    data = {
        "id": 1,
        "roles": [{"id": role, "name": "", "permissions": VIEW * (role > 1)} for role in roles],
        "channels": list(map(channel, range(CHANNELS))),
        "members": [{"user": me, "roles": [2], "flags": 0}],
    }
    return state._add_guild_from_data(data), Rooms(client)


async def longest_block_ms(home):
    guild, rooms = large_server()
    async with open_database(None, home) as database:
        visibility = Visibility(database, SimpleNamespace(room=lambda room_id: rooms.get(int(room_id))))
        for channel in guild.channels:
            await visibility.note(Room(id=str(channel.id), server="1"))
        judging, longest = asyncio.create_task(visibility.reach(rooms.get(1000), "mira")), 0
        while not judging.done():
            began = time.thread_time()
            await asyncio.sleep(0)
            longest = max(longest, time.thread_time() - began)
        await judging
        return 1000 * longest


async def replies_ms(home):
    """With no threads and with many, of which half are private. They take turns, so that noise falls on both."""
    worlds, spent = [], ([], [])
    for count in (1, THREADS):
        (home / str(count)).mkdir()
        await (world := world_in(home / str(count))).restart()
        places = [
            {"room": room, "server": GENERAL.server, "parent": ASIDE.id, "judged_by": (ASIDE.id, room)[n % 2]}
            for n in range(count)
            for room in [str(10**18 + n)]
        ]
        await world.hearth.records.database.write(tables.places.insert().values(places))
        await world.say("Mira, my kite is red", where=ASIDE)
        worlds.append(world)
    for n in range(20):
        for world, own in zip(worlds, spent, strict=True):
            own.append(await reply_ms(world, f"where is kite number {n}?"))
    for world in worlds:
        await world.stop()
    return map(median, spent)


async def main(home):
    block, (few, many) = await longest_block_ms(home), await replies_ms(home)
    return (
        f"Longest block of the event loop, {CHANNELS} channels and {ROLES} roles: {block:.0f} ms of CPU\n"
        f"A reply: {few:.0f} ms of CPU, and {many:.0f} with {THREADS} old threads ({many / few:.2f} times)"
    )


if __name__ == "__main__":
    configure_logs("warning")
    with TemporaryDirectory() as scratch:
        print(asyncio.run(main(Path(scratch))))  # noqa: T201
