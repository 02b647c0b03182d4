"""The command that shows where the tokens went."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from bot.clock import DAY, Clock
from bot.controls.commands import Caller, command
from bot.controls.results import Result
from bot.llm.budget import PICTURES, SPEECH_CHARACTERS, TRANSCRIBED_SECONDS, Budget
from bot.llm.prices import Prices
from bot.personas import Casts
from bot.settings import Settings
from bot.store import Database
from bot.store.usage import Spending, UsageRow

DAYS, TOP = 30, 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Spent:
    tokens: int
    pictures: int
    speech_characters: int
    cost: float | None  # None if none of it has a price
    currency: str
    is_partly_priced: bool
    transcribed_seconds: int = 0
    cached_tokens: int = 0  # of the tokens, as are the next
    cache_write_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Share:
    name: str  # a member's id, a persona's name or a purpose; empty for what was nobody's
    spent: Spent


@dataclass(frozen=True, slots=True)
class Ranking:
    top: tuple[Share, ...]
    others: int
    rest: Spent | None  # of the others together


@dataclass(frozen=True, slots=True)
class Period:
    days: int  # the last of which is today
    spent: Spent


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerPeriod(Period):
    by_member: Ranking
    by_persona: Ranking
    by_purpose: Ranking


@dataclass(frozen=True, slots=True)
class Day:
    date: date  # in UTC
    spent: Spent


@dataclass(frozen=True, kw_only=True)
class UsageReport(Result):
    code: str = "usage.report"
    own: tuple[Period, ...]
    member_allowance: int
    server: tuple[ServerPeriod, ...] = ()  # for a manager only, as is the server's allowance
    server_allowance: int | None = None
    member_money: float | None = None  # a day's, where there is such a limit
    server_money: float | None = None
    currency: str = ""
    operators_allowance: int | None = None  # for a server, where its managers have set a lower one
    own_days: tuple[Day, ...] = ()  # each of the longer period, oldest first
    server_days: tuple[Day, ...] = ()


@dataclass
class UsageCommands:
    settings: Settings
    prices: Prices
    database: Database
    casts: Casts
    clock: Clock
    budget: Budget | None = None

    @command("usage")
    async def usage(self, caller: Caller) -> UsageReport:
        """Show how much of the model's daily allowance you have used. A manager sees the server's too."""
        today, server, limits = int(self.clock.now() // DAY), caller.room.server, self.settings
        spending = Spending(self.database)
        periods = {days: today - days + 1 for days in (1, DAYS)}
        own = [
            Period(days, self._sum(await spending.between(since, today, member=caller.author.id)))
            for days, since in periods.items()
        ]
        report = UsageReport(
            own=tuple(own),
            own_days=self._series(await spending.by_day(periods[DAYS], today, member=caller.author.id)),
            member_allowance=limits.daily_tokens_per_member,
            member_money=limits.daily_cost_per_member,
            currency=self.prices.currency,
        )
        if not caller.is_manager or caller.room.is_dm:
            return report
        names = {persona.id: persona.name for persona in self.casts.of(server)}
        servers = [
            self._broken_down(days, await spending.between(since, today, server=server), names)
            for days, since in periods.items()
        ]
        most = limits.daily_tokens_per_server
        allowance = self.budget.tokens_for(server) if self.budget else most
        return replace(
            report,
            server=tuple(servers),
            server_days=self._series(await spending.by_day(periods[DAYS], today, server=server)),
            server_allowance=allowance,
            operators_allowance=most if allowance < most else None,
            server_money=limits.daily_cost_per_server,
        )

    def _series(self, days: Mapping[int, Sequence[UsageRow]]) -> tuple[Day, ...]:
        return tuple(Day(datetime.fromtimestamp(day * DAY, UTC).date(), self._sum(rows)) for day, rows in days.items())

    def _broken_down(self, days: int, rows: Sequence[UsageRow], names: Mapping[str, str]) -> ServerPeriod:
        return ServerPeriod(
            days,
            self._sum(rows),
            by_member=self._ranking(rows, lambda row: row.member),
            by_persona=self._ranking(rows, lambda row: names.get(row.persona, row.persona)),
            by_purpose=self._ranking(rows, lambda row: row.purpose.replace("_", " ")),
        )

    def _ranking(self, rows: Sequence[UsageRow], name: Callable[[UsageRow], str]) -> Ranking:
        groups = defaultdict(list)
        for row in rows:
            groups[name(row)].append(row)
        ranked = sorted(groups.items(), key=lambda group: -_tokens(group[1]))
        top = tuple(Share(label, self._sum(some)) for label, some in ranked[:TOP])
        rest = [row for _, some in ranked[TOP:] for row in some]
        return Ranking(top, len(ranked[TOP:]), self._sum(rest) if rest else None)

    def _sum(self, rows: Sequence[UsageRow]) -> Spent:
        costs = [cost for row in rows if (cost := self.prices.cost_of(row)) is not None]
        return Spent(
            tokens=_tokens(rows),
            cached_tokens=sum(row.cached_tokens for row in rows),
            cache_write_tokens=sum(row.cache_write_tokens for row in rows),
            pictures=sum(row.calls for row in rows if row.purpose == PICTURES),
            speech_characters=sum(row.calls for row in rows if row.purpose == SPEECH_CHARACTERS),
            transcribed_seconds=sum(row.calls for row in rows if row.purpose == TRANSCRIBED_SECONDS),
            cost=sum(costs) if costs else None,
            currency=self.prices.currency,
            is_partly_priced=0 < len(costs) < len(rows),
        )


def _tokens(rows: Sequence[UsageRow]) -> int:
    return sum(row.input_tokens + row.output_tokens for row in rows)
