"""The daily limits. Counted in memory, so that a check is free, and written behind."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from sqlalchemy import select

from bot.clock import DAY
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, OverRationError, RefusedError
from bot.llm.messages import Tag, Usage
from bot.llm.models import Model
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Database, tables

Limit = Literal["member", "server", "total"]
Purse = tuple[Limit, str]

# Purposes that are rationed per server. Their rows count these units as `calls`, and so add nothing to any token total.
PICTURES, SPEECH_CHARACTERS = "pictures", "speech_characters"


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
        }
        self._database = database
        self._scheduler = scheduler
        self._day = 0
        self._spent: Counter[Purse] = Counter()
        self._reserved: Counter[Purse] = Counter()
        self._taken: Counter[tuple[str, str]] = Counter()  # of the rations, by server and purpose

    async def load(self) -> None:
        """Take up what earlier runs spent today."""
        self._turn_day()
        row = tables.usage.c
        spending = select(row.server, row.member, row.purpose, row.calls, row.input_tokens + row.output_tokens)
        for server, member, purpose, calls, tokens in await self._database.read(spending.where(row.day == self._day)):
            self._spent.update(dict.fromkeys(_purses(server, member), tokens))
            if purpose in self._rations:
                self._taken[server, purpose] += calls

    def check(self, server: str, member: str) -> None:
        """Raise OverBudgetError if a limit is reached, counting the calls in flight."""
        self._turn_day()
        for purse in _purses(server, member):
            if self._spent[purse] + self._reserved[purse] >= self._limits[purse[0]]:
                raise OverBudgetError(purse[0])

    @contextmanager
    def reserve(self, tag: Tag, tokens: int) -> Iterator[None]:
        """Check the limits, then hold tokens against them while a call runs."""
        self.check(tag.server, tag.member)
        held = Counter(dict.fromkeys(_purses(tag.server, tag.member), tokens))
        self._reserved += held
        try:
            yield
        finally:
            self._reserved -= held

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
        whose = {"server": tag.server, "member": tag.member, "persona": tag.persona, "purpose": tag.purpose}
        counts = {"calls": calls, "input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        row = {"day": self._day, "model": str(model), **whose, **counts}
        self._scheduler.soon(self._database.upsert(tables.usage, row, add=tuple(counts)))

    def _turn_day(self) -> None:
        if (today := int(self._scheduler.clock.now() // DAY)) > self._day:
            self._day = today
            self._spent.clear()
            self._taken = Counter()


def _purses(server: str, member: str) -> list[Purse]:
    """Widest first, so that an error names the limit that stops the most people. Some calls are for no member."""
    shared: list[Purse] = [("total", ""), ("server", server)]
    return [*shared, ("member", member)] if member else shared
