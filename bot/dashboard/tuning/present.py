"""The settings as they stand, in the shape that a change to them takes."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, Field

from bot.api import Hearth, Room
from bot.controls.rooms import AUTO
from bot.dashboard.tuning.changes import ChannelChanges, ServerChanges
from bot.personas.profiles import Profile
from bot.store import Chosen, Mode


class Tuning(BaseModel):
    channel: ChannelChanges = Field(description="What was chosen for this channel or thread itself")
    server: ServerChanges
    mode: Mode = Field(description="The one that holds here")
    personas: dict[str, Profile] = Field(description="By id, the values that hold for each persona that is here")
    profiles: list[Profile] = Field(description="Those that can be chosen")


def tuning_of(hearth: Hearth, room: Room) -> Tuning:
    cast, server = hearth.casts.at(room), hearth.choices.own(room.server)
    known = {one.id for one in hearth.casts.of(room.server)}
    host = server.host if server.host in known else ""
    return Tuning(
        channel=ChannelChanges(**_chosen(hearth.choices.own(room.server, room.id), known)),
        server=ServerChanges(**_chosen(server, known), pacing=server.pacing or "normal", host=host),
        mode=cast.mode,
        personas=dict(cast.profiles),
        profiles=list(hearth.casts.library.profiles.values()),
    )


def _chosen(chosen: Chosen, known: Collection[str]) -> dict[str, Any]:
    """A choice can outlast the persona that it was made for."""
    personas = {key: name for key, name in chosen.profiles.items() if key in known}
    return {"mode": chosen.mode or "inherit", "profile": chosen.profile or AUTO, "personas": personas}
