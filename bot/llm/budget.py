"""The daily limits. Counted in memory, so that a check is free, and written behind."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import astuple
from functools import cached_property
from typing import Literal, NamedTuple

from bot.agents import answerable_for
from bot.clock import DAY, Cancel
from bot.errors import ConfigError
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, OverRationError, RefusedError
from bot.llm.messages import Bill, Tag, Usage
from bot.llm.models import Model
from bot.llm.prices import Prices, load_prices
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.store import Choices, Database
from bot.store.usage import Spending, UsageRow, masked

Limit = Literal["member", "server", "total"]
Unit = Literal["tokens", "money"]

# Purposes that are rationed per server. Their rows count these units as `calls`, and so add nothing to any token total.
PICTURES, SPEECH_CHARACTERS = "pictures", "speech_characters"
TRANSCRIBED_SECONDS = "transcribed_seconds"

OPTIONAL_SHARE = 0.8  # of a limit; the rest is kept for people who ask
TRAITS_SHARE = 0.95  # the very last tokens go to answers
BESIDES_THE_PROMPT = 2000  # tokens of a usual turn: its classifier, and the reply itself
REFRESH_SECONDS = 30
UNWRITTEN_SECONDS = 5  # a turn's calls are stored with its exchange, or after this long
COINS = 10**9  # to one of the currency; whole numbers add up and cancel exactly


class Purse(NamedTuple):
    limit: Limit
    unit: Unit
    whose: str


class _Held(Counter[Purse]):
    """What is set aside. Each sort wakes only its own waiters, of which a burst has hundreds."""

    def __init__(self) -> None:
        super().__init__()
        self.released = asyncio.Event()

    @contextmanager
    def holding(self, amounts: Counter[Purse]) -> Iterator[None]:
        self.update(amounts)
        try:
            yield
        finally:
            for purse, amount in amounts.items():
                self[purse] -= amount
                if not self[purse]:
                    del self[purse]
            self.released.set()
            self.released.clear()


class Budget:
    def __init__(
        self, settings: Settings, database: Database, scheduler: Scheduler, choices: Choices | None = None
    ) -> None:
        self._limits = dict(_limits(settings))
        self._choices = choices  # a server's managers may set a lower limit
        self._data_dir = settings.data_dir
        self._prices = self.prices if settings.limits_cost else None  # those that a limit counts by
        self._rations = {
            PICTURES: settings.daily_pictures_per_server,
            SPEECH_CHARACTERS: settings.daily_speech_characters_per_server,
            TRANSCRIBED_SECONDS: settings.daily_transcribed_seconds_per_server,
        }
        self._turn_tokens = settings.prompt_tokens + BESIDES_THE_PROMPT
        self._database, self._spending = database, Spending(database)
        self._scheduler = scheduler
        self._is_shared = bool(settings.shard_ids)
        self._refresh_at = 0.0
        self._cancel_write: Cancel | None = None
        self._day = self._unmasked_day = 0
        self._spent: Counter[Purse] = Counter()
        self._reserved, self._promised = _Held(), _Held()  # for the calls in flight, and to the turns under way
        self._ahead: Counter[Purse] = Counter()  # stored for the calls in flight, but not yet spent
        self._taken: Counter[tuple[str, str]] = Counter()  # of the rations, by server and purpose
        self._calling: Counter[str] = Counter()  # by member, the calls that are under way
        self._disowned: set[str] = set()  # those of them who have meanwhile erased their data

    @cached_property
    def prices(self) -> Prices:
        """Read when first needed, so that a broken file does not keep the doctor from trying the models."""
        return load_prices(self._data_dir)

    async def load(self) -> None:
        """Take up what earlier runs, and other processes, spent today."""
        self._turn_day()
        day = self._day
        spent: Counter[Purse] = Counter()
        taken: Counter[tuple[str, str]] = Counter()
        ahead = self._ahead.copy()  # a call may end while the rows are read
        for row in await self._spending.between(day, day, masks=True):
            spent.update(self._charges_for(row))
            if row.purpose in self._rations:
                taken[row.server, row.purpose] += row.calls
        if day == self._day:  # the larger of each, since our own latest calls may not be written yet
            self._spent |= spent - (ahead | self._ahead)
            self._taken |= taken

    def tokens_for(self, server: str) -> int:
        """A day's. The operator may since have lowered theirs below the one that the server chose."""
        most = self._limits["server", "tokens"]
        chosen = self._choices.own(server).daily_tokens if self._choices else None
        return most if chosen is None else min(most, chosen)

    def check(self, server: str, member: str) -> None:
        """Raise OverBudgetError if a limit is reached."""
        self._turn_day()
        if self._is_shared and (now := self._scheduler.clock.now()) >= self._refresh_at:
            self._refresh_at = now + REFRESH_SECONDS
            self._scheduler.soon(self.load())
        for purse, most in self._purses(server, member):
            if self._spent[purse] >= most:
                raise OverBudgetError(purse.limit)

    def cost_of(self, model: Model, usage: Usage) -> float:
        """Of one call, if money is limited. A model that the limit could not count raises ModelError."""
        if not self._prices:
            return 0
        try:
            self._prices.require([model])
        except ConfigError as error:  # a persona has named it since the start
            raise ModelError(str(error)) from None
        price = self._prices.models.get(str(model))
        return price.of(1, usage.input_tokens, usage.output_tokens) if price else 0

    async def disown(self, member: str) -> None:
        """Take their name off what they spent, and off what the calls that are under way for them will yet store."""
        with self.calling_for(member):
            self._disowned.add(member)
            await self._spending.disown(member)

    @contextmanager
    def calling_for(self, member: str) -> Iterator[None]:
        """An erasure that falls within this holds until it ends."""
        self._calling[member] += 1
        try:
            yield
        finally:
            self._calling[member] -= 1
            if not self._calling[member]:
                del self._calling[member]
                self._disowned.discard(member)

    @asynccontextmanager
    async def reserve(self, tag: Tag, tokens: int, cost: float = 0) -> AsyncIterator[None]:
        """Check the limits, then hold these against them while a call runs."""
        with self.calling_for(tag.member):
            while self._must_wait(tag):
                await self._reserved.released.wait()  # the calls in flight will probably cost less than is held
            with self._reserved.holding(self._charges(tag.server, tag.member, tokens, cost)):
                yield

    @asynccontextmanager
    async def admit(self, tag: Tag) -> AsyncIterator[None]:
        """Let no more turns run than what is left can answer, or their classifiers would spend it all."""
        purses = dict(self._purses(tag.server, tag.member))
        while any(0 < most - self._spent[purse] <= self._promised[purse] for purse, most in purses.items()):
            await self._promised.released.wait()
        prices = self._prices.models.values() if self._prices else ()
        cost = max((price.of(1, self._turn_tokens, 0) for price in prices), default=0)
        with self._promised.holding(self._charges(tag.server, tag.member, self._turn_tokens, cost)):
            yield

    @contextmanager
    def in_flight(self, tag: Tag, model: Model, most: Usage) -> Iterator[None]:
        """Store a call ahead of its count, which a kill would lose.

        Near a limit that is the `most` that it may cost, at once. Otherwise it is the prompt of a turn's slow call.
        """
        is_near, day, clock = self._is_near_a_limit(tag), self._day, self._scheduler.clock
        read, written = most.input_tokens, most.output_tokens if is_near else 0
        row, is_stored, cancel = UsageRow(*_whose(tag, model), 0, read, written), False, None

        def store() -> None:
            nonlocal is_stored
            is_stored = True
            self._ahead.update(self._charges_for(row))
            self._store(day, row, at_once=True)

        if is_near:
            store()
        elif tag.deadline:
            cancel = clock.call_at(clock.now() + UNWRITTEN_SECONDS, store)
        try:
            yield
        finally:
            if cancel:
                cancel()
            if is_stored:
                self._ahead -= self._charges_for(row)
                self._store(day, row._replace(input_tokens=-read, output_tokens=-written), at_once=is_near)

    def _is_near_a_limit(self, tag: Tag) -> bool:
        """Whether the calls and turns that are under way may use one up."""
        purses = self._purses(tag.server, tag.member)
        return any(self._spent[one] + self._reserved[one] + self._promised[one] >= most for one, most in purses)

    def _must_wait(self, tag: Tag) -> bool:
        self.check(tag.server, tag.member)
        share = OPTIONAL_SHARE if tag.is_optional else TRAITS_SHARE if tag.purpose == "traits" else 1
        for purse, most in self._purses(tag.server, tag.member):
            is_full = self._spent[purse] + self._reserved[purse] >= most * share
            if (is_full and tag.is_optional) or self._spent[purse] >= most * share:
                raise OverBudgetError(purse.limit, nearly=True)
            if is_full:
                return True
        return False

    def spend(self, tag: Tag, model: Model, usage: Usage) -> None:
        self._turn_day()
        if tag.tally is not None:
            tag.tally.add(usage)
        if isinstance(tag.tally, Bill) and (price := self.prices.models.get(str(model))):
            tag.tally.cost += price.of(1, *astuple(usage))
            tag.tally.priced_tokens += usage.total
        self._record(tag, model, 1, usage)

    @contextmanager
    def ration(self, tag: Tag, model: Model, units: int) -> Iterator[None]:
        """Take units of the tag's purpose before a call runs. They come back only if it was turned away."""
        self._turn_day()
        taken, whose = self._taken, (tag.server, tag.purpose)
        if taken[whose] + units > self._rations[tag.purpose]:
            raise OverRationError(f"the daily limit on {tag.purpose} is reached")
        price = self._prices.models.get(str(model)) if self._prices else None
        cost = self._charges(tag.server, tag.member, 0, price.each * units if price else 0)
        for purse, most in self._purses(tag.server, tag.member):
            if cost[purse] and self._spent[purse] + cost[purse] > most:
                raise OverRationError(f"the daily {purse.limit} limit on money leaves too little for {tag.purpose}")
        taken[whose] += units
        is_paid = True
        with self.calling_for(tag.member):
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
        spent = UsageRow(*_whose(tag, model), calls, *astuple(usage))
        self._spent.update(self._charges_for(spent))
        if self._unmasked_day != self._day:
            self._unmasked_day = self._day
            self._spending.unmask_later(self._day)
        is_used_up = any(self._spent[purse] >= most for purse, most in self._purses(tag.server, tag.member))
        self._store(self._day, spent, at_once=is_used_up or not tag.deadline)

    def _store(self, day: int, spent: UsageRow, *, at_once: bool) -> None:
        if spent.member in self._disowned:
            spent = spent._replace(member=masked(spent.member) if day >= self._day else "")
        is_first = self._spending.is_written
        self._spending.add_later(day, spent)
        if at_once:
            self._scheduler.soon(self._write())
        elif is_first or not self._cancel_write:  # else an earlier call's alarm is set
            if self._cancel_write:
                self._cancel_write()
            self._cancel_write = self._scheduler.at(self._scheduler.clock.now() + UNWRITTEN_SECONDS, self._write)

    async def _write(self) -> None:
        if self._cancel_write:
            self._cancel_write()
            self._cancel_write = None
        await self._database.flush()

    def _charges_for(self, row: UsageRow) -> Counter[Purse]:
        cost = self._prices.cost_of(row) if self._prices else None
        return self._charges(row.server, row.member, row.input_tokens + row.output_tokens, cost or 0)

    def _charges(self, server: str, member: str, tokens: int, cost: float) -> Counter[Purse]:
        amounts = {"tokens": tokens, "money": round(cost * COINS)}
        return Counter({purse: amounts[purse.unit] for purse, _ in self._purses(server, member)})

    def _purses(self, server: str, member: str) -> Iterator[tuple[Purse, int]]:
        """Each with the most that it allows. Some calls are for no member."""
        owners = {"total": "", "server": server, "member": masked(answerable_for(member))}
        for (limit, unit), most in self._limits.items():
            if member or limit != "member":
                is_servers_own = limit == "server" and unit == "tokens"
                yield Purse(limit, unit, owners[limit]), self.tokens_for(server) if is_servers_own else most

    def _turn_day(self) -> None:
        if (today := int(self._scheduler.clock.now() // DAY)) != self._day:
            if today < self._day:  # the clock was put back, to a day that may have had spending
                self._scheduler.soon(self.load())
            self._day = today
            self._spent.clear()
            self._taken = Counter()


def _whose(tag: Tag, model: Model) -> tuple[str, str, str, str, str]:
    return tag.server, answerable_for(tag.member), tag.persona, tag.purpose, str(model)


def _limits(settings: Settings) -> Iterator[tuple[tuple[Limit, Unit], int]]:
    """Widest first, so that an error names the limit that stops the most people."""
    limits: dict[Limit, tuple[int, float | None]] = {
        "total": (settings.daily_tokens_total, settings.daily_cost_total),
        "server": (settings.daily_tokens_per_server, settings.daily_cost_per_server),
        "member": (settings.daily_tokens_per_member, settings.daily_cost_per_member),
    }
    for limit, (tokens, money) in limits.items():
        yield (limit, "tokens"), tokens
        if money is not None:
            yield (limit, "money"), round(money * COINS)
