"""The daily limits. Counted in memory, so that a check is free, and written behind."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Literal

from bot.clock import DAY
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, OverRationError, RefusedError
from bot.llm.messages import Tag, Usage
from bot.llm.models import Model
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Database
from bot.store.usage import Spending, UsageRow

Limit = Literal["member", "server", "total"]
Purse = tuple[Limit, str]

# Purposes that are rationed per server. Their rows count these units as `calls`, and so add nothing to any token total.
PICTURES, SPEECH_CHARACTERS = "pictures", "speech_characters"
TRANSCRIBED_SECONDS = "transcribed_seconds"

OPTIONAL_SHARE = 0.8  # of a limit; the rest is kept for people who ask
REFRESH_SECONDS = 30


class Budget:
    def __init__(self, settings: Settings, database: Database, scheduler: Scheduler) -> None:
        self._limits: dict[Limit, int] = {
            "member": settings.daily_tokens_per_member,
            "server": settings.daily_tokens_per_server,
            "total": settings.daily_tokens_total,
        }
        self._rations = {
            PICTURES: settings.daily_pictures_per_server,
            SPEECH_CHARACTERS: settings.daily_speech_characters_per_server,
            TRANSCRIBED_SECONDS: settings.daily_transcribed_seconds_per_server,
        }
        self._spending = Spending(database)
        self._scheduler = scheduler
        self._is_shared = bool(settings.shard_ids)
        self._refresh_at = 0.0
        self._settled = asyncio.Event()
        self._day = 0
        self._spent: Counter[Purse] = Counter()
        self._reserved: Counter[Purse] = Counter()
        self._taken: Counter[tuple[str, str]] = Counter()  # of the rations, by server and purpose

    async def load(self) -> None:
        """Take up what earlier runs, and other processes, spent today."""
        self._turn_day()
        day = self._day
        spent: Counter[Purse] = Counter()
        taken: Counter[tuple[str, str]] = Counter()
        for row in await self._spending.between(day, day):
            spent.update(dict.fromkeys(_purses(row.server, row.member), row.input_tokens + row.output_tokens))
            if row.purpose in self._rations:
                taken[row.server, row.purpose] += row.calls
        if day == self._day:  # the larger of each, since our own latest calls may not be written yet
            self._spent |= spent
            self._taken |= taken

    def check(self, server: str, member: str) -> None:
        """Raise OverBudgetError if a limit is reached."""
        self._turn_day()
        if self._is_shared and (now := self._scheduler.clock.now()) >= self._refresh_at:
            self._refresh_at = now + REFRESH_SECONDS
            self._scheduler.soon(self.load())
        for purse in _purses(server, member):
            if self._spent[purse] >= self._limits[purse[0]]:
                raise OverBudgetError(purse[0])

    @asynccontextmanager
    async def reserve(self, tag: Tag, tokens: int) -> AsyncIterator[None]:
        """Check the limits, then hold tokens against them while a call runs."""
        while limit := self._limit_in_reach(tag):
            if tag.is_optional:
                raise OverBudgetError(limit, nearly=True)
            await self._settled.wait()  # the calls in flight will probably cost less than is held for them
        purses = _purses(tag.server, tag.member)
        self._reserved.update(dict.fromkeys(purses, tokens))
        try:
            yield
        finally:
            for purse in purses:
                self._reserved[purse] -= tokens
                if not self._reserved[purse]:
                    del self._reserved[purse]
            self._settled.set()
            self._settled.clear()

    def _limit_in_reach(self, tag: Tag) -> Limit | None:
        self.check(tag.server, tag.member)
        share = OPTIONAL_SHARE if tag.is_optional else 1
        for purse in _purses(tag.server, tag.member):
            if self._spent[purse] + self._reserved[purse] >= self._limits[purse[0]] * share:
                return purse[0]
        return None

    def spend(self, tag: Tag, model: Model, usage: Usage) -> None:
        self._turn_day()
        self._spent.update(dict.fromkeys(_purses(tag.server, tag.member), usage.total))
        if tag.tally is not None:
            tag.tally.input_tokens += usage.input_tokens
            tag.tally.output_tokens += usage.output_tokens
        self._record(tag, model, 1, usage)

    @contextmanager
    def ration(self, tag: Tag, model: Model, units: int) -> Iterator[None]:
        """Take units of the tag's purpose before a call runs. They come back only if it was turned away."""
        self._turn_day()
        taken, whose = self._taken, (tag.server, tag.purpose)
        if taken[whose] + units > self._rations[tag.purpose]:
            raise OverRationError(f"the daily limit on {tag.purpose} is reached")
        taken[whose] += units
        is_paid = True
        try:
            yield
        except ModelError as error:
            is_paid = isinstance(error, RefusedError | MalformedError)
            raise
        finally:
            if not is_paid:
                taken[whose] -= units
            elif taken is self._taken:  # else it belongs to a day that has ended meanwhile
                self._record(tag, model, units, Usage())

    def _record(self, tag: Tag, model: Model, calls: int, usage: Usage) -> None:
        whose = (tag.server, tag.member, tag.persona, tag.purpose, str(model))
        spent = UsageRow(*whose, calls, usage.input_tokens, usage.output_tokens)
        self._scheduler.soon(self._spending.add(self._day, spent))

    def _turn_day(self) -> None:
        if (today := int(self._scheduler.clock.now() // DAY)) > self._day:
            self._day = today
            self._spent.clear()
            self._taken = Counter()


def _purses(server: str, member: str) -> list[Purse]:
    """Widest first, so that an error names the limit that stops the most people. Some calls are for no member."""
    shared: list[Purse] = [("total", ""), ("server", server)]
    return [*shared, ("member", member)] if member else shared
