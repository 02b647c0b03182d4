"""Commands that set how the cast behaves in a channel or a server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bot.clock import MINUTE, Clock
from bot.controls.commands import Answer, Caller, Option, RefusalError, command
from bot.personas import Casts
from bot.personas.cast import LARGE_SERVER
from bot.scenes import Turns
from bot.store import WHOLE_SERVER, Choices

Where = Annotated[Literal["channel", "server"], Option("This channel, or the whole server")]
ProfileName = Annotated[str, Option("A thermal profile, or auto", suggest="profile_names")]

AUTO = "auto"

_MODES = {
    "off": "nobody speaks",
    "mention": "personas answer their names and follow-ups",
    "normal": "personas answer their names, and sometimes join in",
    "always": "every message is answered",
}


def place_of(caller: Caller, where: str) -> tuple[str, str]:
    return caller.room.server, WHOLE_SERVER if where == "server" else caller.room.id


def profile_named(casts: Casts, name: str) -> str | None:
    """None stands for auto."""
    profiles = casts.library.profiles
    if found := next((key for key in profiles if key.casefold() == name.casefold()), None):
        return found
    if name.casefold() == AUTO:
        return None
    raise RefusalError(f"There is no such profile. There are: {', '.join(profiles)}, and {AUTO}.")


def welcome(casts: Casts, server: str, server_size: int) -> str:
    """The one note that a server gets when the bot joins."""
    names = ", ".join(persona.name for persona in casts.of(server))
    note = f"Thanks for having us. The cast here: {names}. Say a name to talk to one, or see /help."
    if server_size > LARGE_SERVER:
        note += " On a server this size they speak only when spoken to; `/channel mode normal` opens a channel to them."
    return note


@dataclass
class RoomCommands:
    casts: Casts
    choices: Choices
    turns: Turns
    clock: Clock

    @command("channel mode", rank="manager")
    async def mode(
        self,
        caller: Caller,
        mode: Annotated[Literal["off", "mention", "normal", "always", "inherit"], Option("When personas speak")],
        where: Where = "channel",
    ) -> Answer:
        """Set when personas speak in this channel and its threads, or the server's default."""
        await self.choices.change(*place_of(caller, where), lambda _: {"mode": None if mode == "inherit" else mode})
        here = self.casts.at(caller.room).mode
        if here == "off":
            self.turns.cancel_all(caller.room.id, "the channel was switched off")
        default = f"The server's default is now {mode}. " if where == "server" and mode != "inherit" else ""
        return Answer(f"{default}The mode here is {here}: {_MODES[here]}.")

    @command("channel profile", rank="manager")
    async def profile(self, caller: Caller, profile: ProfileName, where: Where = "channel") -> Answer:
        """Set how quickly personas warm to this channel. Auto leaves it to the server, or else the name."""
        name = profile_named(self.casts, profile)
        await self.choices.change(*place_of(caller, where), lambda _: {"profile": name})
        if name:
            return Answer(f"This {where} now uses the {name} profile.")
        inherited = self.choices.at(caller.room).profile
        here = f"Here the {inherited} profile still holds, as set elsewhere." if inherited else "Here the name decides."
        return Answer(f"This {where} has no profile of its own. {here}")

    @command("mute", rank="moderator")
    async def mute(
        self,
        caller: Caller,
        minutes: Annotated[int, Option("For how long; 0 ends a mute", least=0, most=7 * 24 * 60)] = 30,
    ) -> Answer:
        """Silence the whole cast in this channel for a while."""
        until = self.clock.now() + minutes * MINUTE if minutes else None
        await self.choices.change(*place_of(caller, "channel"), lambda _: {"muted_until": until})
        if minutes:
            self.turns.cancel_all(caller.room.id, "the channel was muted")
            return Answer(f"Muted here for {minutes} min. `/mute 0` ends that sooner.")
        if self.casts.at(caller.room).muted_until > self.clock.now():
            return Answer("This thread's channel is muted. End the mute there.")
        return Answer("The cast may speak here again.")

    async def profile_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [*self.casts.library.profiles, AUTO]
