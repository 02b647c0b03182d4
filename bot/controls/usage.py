"""The command that shows where the tokens went."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, func, select

from bot.clock import DAY, Clock
from bot.controls.commands import Caller, command
from bot.controls.results import Result
from bot.llm.budget import PICTURES, SPEECH_CHARACTERS
from bot.llm.prices import Prices
from bot.personas import Casts
from bot.settings import Settings
from bot.store import Database, tables

DAYS, TOP = 30, 8

_ROW = tables.usage.c


@dataclass(frozen=True, slots=True, kw_only=True)
class Spent:
    tokens: int
    pictures: int
    speech_characters: int
    cost: float | None  # None if none of it has a price
    currency: str
    is_partly_priced: bool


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


@dataclass(frozen=True, kw_only=True)
class UsageReport(Result):
    code: str = "usage.report"
    own: tuple[Period, ...]
    member_allowance: int
    server: tuple[ServerPeriod, ...] = ()  # for a manager only, as is the server's allowance
    server_allowance: int | None = None


@dataclass
class UsageCommands:
    settings: Settings
    prices: Prices
    database: Database
    casts: Casts
    clock: Clock

    @command("usage")
    async def usage(self, caller: Caller) -> UsageReport:
        """Show the tokens that you have used and, for a manager, where this server's went."""
        today, server, limits = int(self.clock.now() // DAY), caller.room.server, self.settings
        periods = {days: today - days + 1 for days in (1, DAYS)}
        own = [
            Period(days, self._sum(await self._rows(_ROW.member == caller.author.id, since)))
            for days, since in periods.items()
        ]
        report = UsageReport(own=tuple(own), member_allowance=limits.daily_tokens_per_member)
        if not caller.is_manager or caller.room.is_dm:
            return report
        names = {persona.id: persona.name for persona in self.casts.of(server)}
        servers = [
            self._broken_down(days, await self._rows(_ROW.server == server, since), names)
            for days, since in periods.items()
        ]
        return replace(report, server=tuple(servers), server_allowance=limits.daily_tokens_per_server)

    async def _rows(self, whose: ColumnElement[bool], since: int) -> Sequence[Any]:
        keys = (_ROW.member, _ROW.persona, _ROW.purpose, _ROW.model)
        sums = (func.sum(one).label(one.name) for one in (_ROW.calls, _ROW.input_tokens, _ROW.output_tokens))
        return await self.database.read(select(*keys, *sums).where(whose, _ROW.day >= since).group_by(*keys))

    def _broken_down(self, days: int, rows: Sequence[Any], names: Mapping[str, str]) -> ServerPeriod:
        return ServerPeriod(
            days,
            self._sum(rows),
            by_member=self._ranking(rows, lambda row: row.member),
            by_persona=self._ranking(rows, lambda row: names.get(row.persona, row.persona)),
            by_purpose=self._ranking(rows, lambda row: row.purpose.replace("_", " ")),
        )

    def _ranking(self, rows: Sequence[Any], name: Callable[[Any], str]) -> Ranking:
        groups = defaultdict(list)
        for row in rows:
            groups[name(row)].append(row)
        ranked = sorted(groups.items(), key=lambda group: -_tokens(group[1]))
        top = tuple(Share(label, self._sum(some)) for label, some in ranked[:TOP])
        rest = [row for _, some in ranked[TOP:] for row in some]
        return Ranking(top, len(ranked[TOP:]), self._sum(rest) if rest else None)

    def _sum(self, rows: Sequence[Any]) -> Spent:
        costs = [
            price.of(int(row.calls), int(row.input_tokens), int(row.output_tokens))
            for row in rows
            if (price := self.prices.models.get(row.model))
        ]
        return Spent(
            tokens=_tokens(rows),
            pictures=int(sum(row.calls for row in rows if row.purpose == PICTURES)),
            speech_characters=int(sum(row.calls for row in rows if row.purpose == SPEECH_CHARACTERS)),
            cost=sum(costs) if costs else None,
            currency=self.prices.currency,
            is_partly_priced=0 < len(costs) < len(rows),
        )


def _tokens(rows: Sequence[Any]) -> int:
    return int(sum(row.input_tokens + row.output_tokens for row in rows))
