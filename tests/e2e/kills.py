"""Killing the bot at seeded moments, and checking what it leaves behind."""

import asyncio
import random
import shutil
import signal
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Self

import psutil

from tests.e2e import forking
from tests.e2e.promises import Promises
from tests.e2e.stage import READY, Stage

MOST_STEPS = 10  # about what a round's work takes
IDLE_SECONDS = 0.25
PLENTY = {f"DAILY_TOKENS_{name}": "1000000000" for name in ("PER_MEMBER", "PER_SERVER", "TOTAL")}


class Kills:
    """Each run is forked from one warm process, since importing would otherwise be most of the work."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self.tally: Counter[str] = Counter()
        self._stage = stage
        self._random = random.Random(seed)
        self._bot: psutil.Process | None = None
        stage.env |= {"EMBEDDING_MODEL": "none", **PLENTY}
        stage.command, stage.is_piped = (sys.executable, forking.__file__), True

    async def __aenter__(self) -> Self:
        stage, promises = self._stage, Promises(self._stage)
        await stage.start()
        await promises.remind()
        await promises.defer()
        await stage.until(lambda: stage.log.count("turn.answered") >= 3, "the warm-up", 90)
        stage.process.terminate()  # that ends the run, and not the process
        await stage.until(lambda: not stage.discord.gateway.connections, "the gateway to close")
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._bot:
            with suppress(psutil.NoSuchProcess):
                self._bot.kill()

    async def run(self, kills: int) -> None:
        """On a new database, which a last run is then left to put in order."""
        stage, promises = self._stage, Promises(self._stage)
        await self._fork()  # so that the warm-up has certainly let go of its files
        await self._kill_within(0, None)
        shutil.rmtree(stage.database.parent)
        await self._fork()
        await stage.until(stage.database.exists, "the database to be made", 90)
        await self._kill_within(0.1, "migrating")
        await self._start()
        await promises.lay_ground()
        with closing(sqlite3.connect(stage.database)) as database:
            promises.look(database)
        await self._kill_within(0, None)
        for n in range(1, kills):
            if n % 10 == 0:
                await self._fork()
                await self._kill_within(0.1, "starting")
            else:
                await self._start()
                for ask in self._random.sample([promises.remind, promises.defer, promises.erase, promises.mute], 2):
                    await ask()
                await self._let_work(self._random.randrange(MOST_STEPS))
                await self._kill_within(0.05, "serving")
            with self._copy() as database:
                promises.look(database)
                self.tally["kills with queued work due"] += bool(_due(database))
        await self._start()
        await self._finish()
        await self._kill_within(0, None)
        with self._copy() as database:
            self.tally += promises.verify(database)
        assert "Traceback" not in stage.log

    async def _fork(self) -> None:
        assert "Traceback" not in self._stage.log
        (self._stage.home / "log").write_text("")
        self._stage.process.stdin.write(b"\n")
        self._bot = psutil.Process(int(await self._stage.process.stdout.readline()))

    async def _start(self) -> None:
        await self._fork()
        await self._stage.until(lambda: READY in self._stage.log, "a login", 90)

    async def _finish(self) -> None:
        for _ in range(2):
            await self._stage.settle()
            with closing(sqlite3.connect(self._stage.database, timeout=20)) as database:
                await self._stage.until(lambda: not _due(database), "the queue to empty", 90)

    async def _let_work(self, steps: int) -> None:
        """A step is a model call, a post, or an answer to a command."""

        def taken() -> int:
            discord = self._stage.discord
            return len(self._stage.model.calls) + len(discord.posts) + sum(map(len, discord.replies.values()))

        goal = taken() + steps
        await self._while_busy(lambda: taken() < goal)

    async def _while_busy(self, goes_on: Callable[[], bool]) -> None:
        """The bot may run out of work first."""
        used, since = None, 0.0
        while goes_on():
            if (now_used := self._bot.cpu_times()) != used:
                used, since = now_used, time.monotonic()
            elif time.monotonic() - since > IDLE_SECONDS:
                return
            await asyncio.sleep(0.005)

    async def _kill_within(self, seconds: float, doing: str | None) -> None:
        """Seconds of the bot's own CPU time, so that the moments are much the same on a busy machine."""
        bot = self._bot
        moment = sum(bot.cpu_times()[:2]) + self._random.uniform(0, seconds)
        await self._while_busy(lambda: sum(bot.cpu_times()[:2]) < moment)
        bot.kill()
        assert int(await self._stage.process.stdout.readline()) == -signal.SIGKILL, "the bot had ended by itself"
        await self._stage.until(lambda: not self._stage.discord.gateway.connections, "the gateway to close")
        if doing:
            self.tally[f"kills while {doing}"] += 1

    @contextmanager
    def _copy(self) -> Iterator[sqlite3.Connection]:
        """So that recovering the original is left to the bot's next start."""
        stage, copy = self._stage, self._stage.home / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(stage.database.parent, copy)
        with closing(sqlite3.connect(copy / stage.database.name)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
            yield database


def _due(database: sqlite3.Connection) -> list[object]:
    return database.execute("SELECT 1 FROM timers JOIN records ON id = record WHERE kind != 'deferral'").fetchall()
