"""Killing the bot at seeded moments, and checking what it leaves behind."""

import asyncio
import random
import shutil
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import cycle, islice

import psutil

from bot.store import Choices, open_database
from tests.e2e.post import Post
from tests.e2e.stage import Stage

AT_ONCE, MAX_BATCHES = 4, 200
_ALEMBIC = asyncio.Lock()  # it keeps its connection in a global, so two migrations in one process would cross


class Kills:
    def __init__(self, stage: Stage, seed: int) -> None:
        self.tally: Counter[str] = Counter()
        self._stage = stage
        self._random = random.Random(seed)
        self._commands: dict[str, list[Post]] = {}  # the answers to /mute, by the room that it was run in
        self._checked = 0
        stage.env["EMBEDDING_MODEL"] = "none"

    async def run(self, rounds: int) -> None:
        moments = (self._migrating, self._serving, self._starting, self._serving, self._serving)
        for kill in islice(cycle(moments), rounds):
            await kill()
            await self._check()
            self.tally[f"kills while {kill.__name__.lstrip('_')}"] += 1

    async def _migrating(self) -> None:
        """Only a new database has anything to migrate."""
        stage = self._stage
        shutil.rmtree(stage.database.parent, ignore_errors=True)
        self._commands.clear()
        await stage.launch()
        await stage.until(stage.database.exists, "the database to be made", 90)
        await self._kill_within(0.25)

    async def _starting(self) -> None:
        await self._stage.launch()
        await self._kill_within(1.2)

    async def _serving(self) -> None:
        stage = self._stage
        await stage.launch()
        await stage.until(lambda: stage.discord.gateway.connections and stage.discord.command("mute"), "a login", 90)
        await self._give_work()
        working = asyncio.create_task(self._keep_busy())
        await self._kill_within(0.3)
        working.cancel()
        await asyncio.gather(working, return_exceptions=True)
        self.tally["commands acknowledged"] += len(self._acknowledged()) - self._checked

    async def _keep_busy(self) -> None:
        for _ in range(MAX_BATCHES):
            await self._give_work()

    async def _give_work(self) -> None:
        stage, discord = self._stage, self._stage.discord
        await discord.say(stage.general, self._random.choice([stage.ana, stage.ben]), "Mira, what news?")
        rooms = [discord.add_channel(stage.guild, "room") for _ in range(AT_ONCE)]
        for room in rooms:
            self._commands[room] = await discord.slash(room, stage.owner, "mute")
        await stage.until(lambda: all(self._commands[room] for room in rooms), "answers to /mute", 60)

    async def _kill_within(self, seconds: float) -> None:
        """Seconds of the bot's own CPU time, so that the moments are the same on a busy machine."""
        assert self._stage.process
        process = psutil.Process(self._stage.process.pid)
        moment = sum(process.cpu_times()[:2]) + self._random.uniform(0, seconds)
        await self._stage.until(lambda: sum(process.cpu_times()[:2]) >= moment, "the moment to kill", 90)
        assert await self._stage.stop(signal.SIGKILL) == -signal.SIGKILL, "the bot had ended by itself"

    def _acknowledged(self) -> list[str]:
        return [room for room, answers in self._commands.items() if answers]

    async def _check(self) -> None:
        """On a copy, so that recovering the original is left to the bot's next start."""
        stage, copy = self._stage, self._stage.home / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(stage.database.parent, copy)
        with closing(sqlite3.connect(copy / stage.database.name)) as connection:
            self.tally["migrations cut short"] += not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        async with _ALEMBIC, open_database(None, copy) as database:
            await (choices := Choices(database)).load()
        with closing(sqlite3.connect(copy / stage.database.name)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        lost = [room for room in self._acknowledged() if not choices.own(stage.guild, room).muted_until]
        assert not lost, f"{len(lost)} acknowledged changes are gone"
        self._checked = len(self._acknowledged())
