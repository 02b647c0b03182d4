"""What a manager would change, as the commands that would do it and as the choices that would then hold."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from bot.api import Hearth, RefusalError, Room
from bot.controls.rooms import AUTO, profile_named
from bot.dashboard.denial import DeniedError
from bot.store import WHOLE_SERVER, Choices, Chosen, Mode


class ChannelChanges(BaseModel):
    """Whatever is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    mode: Mode | Literal["inherit"] | None = None
    profile: str | None = Field(None, description="A profile's name, or `auto`")
    personas: dict[str, str] = Field({}, description="By persona id, a profile's name or `auto`")


class ServerChanges(ChannelChanges):
    pacing: Literal["quiet", "normal", "lively"] | None = None
    host: str | None = Field(None, description="A persona's id, or empty for the default")


class Changes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    channel: ChannelChanges = ChannelChanges()
    server: ServerChanges = ServerChanges()


class Step(NamedTuple):
    command: str
    values: dict[str, str]
    place: str  # a room's id, or WHOLE_SERVER
    choice: str  # the field of `Chosen` that it sets
    value: str | None
    persona: str | None = None

    def taken(self, chosen: Chosen) -> Chosen:
        if not self.persona:
            return chosen.model_copy(update={self.choice: self.value})
        profiles = {key: name for key, name in (chosen.profiles | {self.persona: self.value}).items() if name}
        return chosen.model_copy(update={self.choice: profiles})


def steps_to(changes: Changes, hearth: Hearth, room: Room) -> list[Step]:
    """Only those that change something. It raises if one would be refused, so that none is taken."""
    steps = [
        *_in_server(changes.server, hearth, room.server),
        *_in_place(changes.server, hearth, "server", WHOLE_SERVER),
        *_in_place(changes.channel, hearth, "channel", room.id),
    ]
    known = {one.id for one in hearth.casts.of(room.server)}
    if not known.issuperset(filter(None, [*changes.channel.personas, *changes.server.personas, changes.server.host])):
        raise DeniedError(422, "tuning.no_such_persona")
    return [step for step in steps if step.taken(own := hearth.choices.own(room.server, step.place)) != own]


def supposing(steps: Sequence[Step], choices: Choices, room: Room) -> Choices:
    """A mute is left out: it says nothing about the settings, and would silence any log."""
    places = {place: choices.own(room.server, place) for place in (WHOLE_SERVER, room.parent or room.id, room.id)}
    for step in steps:
        places[step.place] = step.taken(places[step.place])
    unmuted = {place: chosen.model_copy(update={"muted_until": None}) for place, chosen in places.items()}
    return choices.supposing(room.server, unmuted)


def _in_place(changes: ChannelChanges, hearth: Hearth, where: str, place: str) -> Iterator[Step]:
    if mode := changes.mode:
        yield Step("channel mode", {"mode": mode, "where": where}, place, "mode", None if mode == "inherit" else mode)
    if changes.profile is not None:
        name = profile_named(hearth.casts, changes.profile)
        yield Step("channel profile", {"profile": name or AUTO, "where": where}, place, "profile", name)
    for persona, profile in changes.personas.items():
        name = profile_named(hearth.casts, profile)
        values = {"persona": persona, "profile": name or AUTO, "where": where}
        yield Step("persona profile", values, place, "profiles", name, persona)


def _in_server(changes: ServerChanges, hearth: Hearth, server: str) -> Iterator[Step]:
    if pacing := changes.pacing:
        yield Step("server pacing", {"pacing": pacing}, WHOLE_SERVER, "pacing", None if pacing == "normal" else pacing)
    if host := changes.host:
        if not hearth.choices.own(server).enabled.get(host, True):
            name = next((one.name for one in hearth.casts.of(server) if one.id == host), host)
            raise RefusalError.because("server.host_disabled", persona=name)
        yield Step("server host", {"persona": host}, WHOLE_SERVER, "host", host)
    elif host is not None:
        yield Step("server reset", {"setting": "host"}, WHOLE_SERVER, "host", None)
