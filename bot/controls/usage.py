"""The command that shows where the tokens went."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, func, select

from bot.clock import DAY, Clock
from bot.controls.commands import Answer, Caller, command
from bot.llm.budget import PICTURES, SPEECH_CHARACTERS
from bot.llm.prices import Prices
from bot.personas import Casts
from bot.settings import Settings
from bot.store import Database, tables

DAYS, TOP = 30, 8

_ROW = tables.usage.c
_UNITS = {PICTURES: "pictures", SPEECH_CHARACTERS: "characters of speech"}


@dataclass
class UsageCommands:
    settings: Settings
    prices: Prices
    database: Database
    casts: Casts
    clock: Clock

    @command("usage")
    async def usage(self, caller: Caller) -> Answer:
        """Show the tokens that you have used and, for a manager, where this server's went."""
        today, server, limits = int(self.clock.now() // DAY), caller.room.server, self.settings
        periods = {"today": today, f"in the last {DAYS} days": today - DAYS + 1}
        lines = [
            f"**You, {period}:** {self._sum(await self._rows(_ROW.member == caller.author.id, since))}"
            for period, since in periods.items()
        ]
        allowances = f"{limits.daily_tokens_per_member:,} tokens for you, over all servers"
        if caller.is_manager and not caller.room.is_dm:
            allowances += f", and {limits.daily_tokens_per_server:,} for this server"
            names = {"": "shared"} | {persona.id: persona.name for persona in self.casts.of(server)}
            for period, since in periods.items():
                rows = await self._rows(_ROW.server == server, since)
                lines.append(f"\n**This server, {period}:** {self._sum(rows)}")
                lines += self._by("member", rows, lambda member: f"<@{member}>" if member else "nobody")
                lines += self._by("persona", rows, lambda persona: names.get(persona, persona))
                lines += self._by("purpose", rows, lambda purpose: purpose.replace("_", " "))
        return Answer("\n".join([*lines, f"\nA day allows {allowances}. It ends at midnight UTC."]))

    async def _rows(self, whose: ColumnElement[bool], since: int) -> Sequence[Any]:
        keys = (_ROW.member, _ROW.persona, _ROW.purpose, _ROW.model)
        sums = (func.sum(one).label(one.name) for one in (_ROW.calls, _ROW.input_tokens, _ROW.output_tokens))
        return await self.database.read(select(*keys, *sums).where(whose, _ROW.day >= since).group_by(*keys))

    def _by(self, column: str, rows: Sequence[Any], name: Callable[[str], str]) -> list[str]:
        groups = defaultdict(list)
        for row in rows:
            groups[name(getattr(row, column))].append(row)
        ranked = sorted(groups.items(), key=lambda group: -_tokens(group[1]))
        if rest := ranked[TOP:]:
            ranked[TOP:] = [(f"{len(rest)} more", [row for _, some in rest for row in some])]
        return [f"By {column}:", *(f"- {label}: {self._sum(some)}" for label, some in ranked)] if rows else []

    def _sum(self, rows: Sequence[Any]) -> str:
        counts = {"tokens": _tokens(rows)}
        counts |= {unit: sum(row.calls for row in rows if row.purpose == purpose) for purpose, unit in _UNITS.items()}
        text = ", ".join(f"{count:,} {unit}" for unit, count in counts.items() if count) or "nothing"
        costs = [
            price.of(int(row.calls), int(row.input_tokens), int(row.output_tokens))
            for row in rows
            if (price := self.prices.models.get(row.model))
        ]
        if not costs:
            return text
        money = f"{sum(costs):,.{2 if sum(costs) >= 0.1 else 4}f} {self.prices.currency}"
        return f"{text} ({money}{'' if len(costs) == len(rows) else ', and some with no price'})"


def _tokens(rows: Sequence[Any]) -> int:
    return int(sum(row.input_tokens + row.output_tokens for row in rows))
