"""Commands by which a manager sets the server's host, pacing and budget."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bot.controls.arguments import MAX_NUMBER
from bot.controls.commands import Caller, Option, command
from bot.controls.personas import Who
from bot.controls.results import RefusalError, Result
from bot.llm.budget import Budget
from bot.personas import Casts
from bot.settings import Settings
from bot.store import WHOLE_SERVER, Choices

_FIELDS = {"host": "host", "pacing": "pacing", "budget": "daily_tokens"}


@dataclass(frozen=True, kw_only=True)
class ServerSettings(Result):
    code: str = "server.settings"
    host: str | None  # None where every persona is disabled
    is_host_chosen: bool
    pacing: str
    daily_tokens: int
    operators_tokens: int
    remembers: bool = True
    allows_member_traits: bool = True
    deferral_room: str | None = None


@dataclass
class ServerCommands:
    settings: Settings
    casts: Casts
    choices: Choices
    budget: Budget

    @command("server show", rank="manager")
    async def show(self, caller: Caller) -> ServerSettings:
        """Show this server's host persona, pacing and daily budget."""
        chosen = self.choices.own(server := caller.room.server)
        enabled = {one.id: one.name for one in self.casts.of(server) if chosen.enabled.get(one.id, True)}
        return ServerSettings(
            host=enabled.get(chosen.host or "") or next(iter(enabled.values()), None),
            is_host_chosen=chosen.host in enabled,
            pacing=chosen.pacing or "normal",
            daily_tokens=self.budget.tokens_for(server),
            operators_tokens=self.settings.daily_tokens_per_server,
            remembers=self.choices.remembers(server),
            allows_member_traits=chosen.member_traits is not False,
            deferral_room=chosen.deferral_room,
        )

    @command("server host", rank="manager")
    async def host(self, caller: Caller, persona: Who) -> ServerSettings:
        """Choose who answers a ping that names nobody, unless the member last spoke with another persona."""
        if not self.choices.own(caller.room.server).enabled.get(persona.id, True):
            raise RefusalError.because("server.host_disabled", persona=persona.name)
        return await self._set(caller, host=persona.id)

    @command("server pacing", rank="manager")
    async def pacing(
        self, caller: Caller, pacing: Annotated[Literal["quiet", "normal", "lively"], Option("How often they join in")]
    ) -> ServerSettings:
        """Set how often personas may speak when nobody has called on them."""
        return await self._set(caller, pacing=None if pacing == "normal" else pacing)

    @command("server budget", rank="manager")
    async def limit(
        self, caller: Caller, tokens: Annotated[int, Option("The most tokens in a day", least=0, most=MAX_NUMBER)]
    ) -> ServerSettings:
        """Limit the tokens that this server uses in a day, up to the limit set by whoever runs the bot."""
        if tokens > (most := self.settings.daily_tokens_per_server):
            raise RefusalError.because("server.over_the_operators", most=most, option="tokens")
        return await self._set(caller, daily_tokens=tokens)

    @command("server reset", rank="manager")
    async def reset(
        self, caller: Caller, setting: Annotated[Literal["host", "pacing", "budget"], Option("Which one")]
    ) -> ServerSettings:
        """Put the host, the pacing or the budget back to its default."""
        return await self._set(caller, **{_FIELDS[setting]: None})

    async def _set(self, caller: Caller, **changes: object) -> ServerSettings:
        await self.choices.change(caller.room.server, WHOLE_SERVER, lambda _: changes)
        return await self.show(caller)
