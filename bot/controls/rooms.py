"""Commands that set how the cast behaves in a channel or a server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bot.attention.directors import Director
from bot.clock import MINUTE, Clock
from bot.controls.commands import Caller, Option, command
from bot.controls.results import Done, RefusalError
from bot.personas import Casts
from bot.personas.cast import LARGE_SERVER
from bot.scenes import Turns
from bot.store import WHOLE_SERVER, Choices
from bot.wording import say

Where = Annotated[Literal["channel", "server"], Option("This channel, or the whole server")]
ProfileName = Annotated[str, Option("How readily to join in: a profile's name, or auto", suggest="profile_names")]

AUTO = "auto"


def place_of(caller: Caller, where: str) -> tuple[str, str]:
    return caller.room.server, WHOLE_SERVER if where == "server" else caller.room.id


def profile_named(casts: Casts, name: str) -> str | None:
    """None stands for auto."""
    profiles = casts.library.profiles
    if found := next((key for key in profiles if key.casefold() == name.casefold()), None):
        return found
    if name.casefold() == AUTO:
        return None
    raise RefusalError.because("rooms.no_such_profile", profiles=list(profiles))


def welcome(casts: Casts, server: str, server_size: int) -> str:
    """The one note that a server gets when the bot joins."""
    names = [persona.name for persona in casts.of(server)]
    return say("notices.welcome", names=names, is_large=server_size > LARGE_SERVER)


@dataclass
class RoomCommands:
    casts: Casts
    choices: Choices
    turns: Turns
    clock: Clock
    directors: Sequence[Director] = ()

    @command("channel mode", rank="manager")
    async def mode(
        self,
        caller: Caller,
        mode: Annotated[
            Literal["off", "mention", "normal", "always", "help", "inherit"], Option("When personas speak")
        ],
        where: Where = "channel",
    ) -> Done:
        """Set when personas speak in this channel and its threads, or the server's default."""
        await self.choices.change(*place_of(caller, where), lambda _: {"mode": None if mode == "inherit" else mode})
        here = self.casts.at(caller.room).mode
        if here == "off":
            self.turns.cancel_all(caller.room.id, "the channel was switched off")
        default = mode if where == "server" and mode != "inherit" else None
        caveats = [caveat for one in self.directors if (caveat := await one.caveat(caller.room))]
        return Done("rooms.mode_set", {"default": default, "here": here, "caveats": caveats})

    @command("channel profile", rank="manager")
    async def profile(self, caller: Caller, profile: ProfileName, where: Where = "channel") -> Done:
        """Set how readily personas join in here. Auto goes by the server's profile, or the channel's name."""
        name = profile_named(self.casts, profile)
        await self.choices.change(*place_of(caller, where), lambda _: {"profile": name})
        if name:
            return Done("rooms.profile_set", {"where": where, "profile": name})
        return Done("rooms.profile_cleared", {"where": where, "inherited": self.choices.at(caller.room).profile})

    @command("mute", rank="moderator")
    async def mute(
        self,
        caller: Caller,
        minutes: Annotated[int, Option("For how many minutes; 0 ends a mute", least=0, most=7 * 24 * 60)] = 30,
    ) -> Done:
        """Silence the whole cast in this channel for a while."""
        until = self.clock.now() + minutes * MINUTE if minutes else None
        await self.choices.change(*place_of(caller, "channel"), lambda _: {"muted_until": until})
        if minutes:
            self.turns.cancel_all(caller.room.id, "the channel was muted")
            return Done("rooms.muted", {"minutes": minutes})
        if self.casts.at(caller.room).muted_until > self.clock.now():
            return Done("rooms.still_muted")
        return Done("rooms.unmuted")

    async def profile_names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [*self.casts.library.profiles, AUTO]
