"""Parts that say who speaks in some rooms, ahead of every persona's chain."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import structlog

from bot.attention.adapters import Cue, Opinion
from bot.events import Event, Room
from bot.personas import Persona
from bot.turns import Turn

log = structlog.get_logger()


class Direction(NamedTuple):
    """A director's word on who answers a message."""

    opinions: Mapping[str, Opinion]  # by persona id; whoever has none goes by their own chain
    is_addressed: bool = True  # False where the author did not turn to the cast, and so gets no notice of a failure
    is_fiction: bool = False  # the message is a part of a story, so it asks for no change of trait


class Settlement(NamedTuple):
    """A director's choice of one speaker or none, with its reason."""

    speaker: str | None  # a persona's id
    reason: str


class Director:
    """Decides who speaks in a room, ahead of the personas' adapters.

    A closed room and a persona's own rules come first. The post of a speaker that it chose calls on nobody, unless
    `called_by` says so. Its opinions are free of heat and of the limits on joining in, and the author's allowance pays.
    """

    name: str  # which /why gives in place of an adapter's

    def direct(self, cue: Cue) -> Direction | None:
        """None where it has no say. This runs for every message, so it must not wait."""
        return None

    async def settle(self, turn: Turn, candidates: Sequence[Persona]) -> Settlement:
        """In place of the gate, for its own `ask`s. Any others go to the gate first, and come here if it picks none."""
        return Settlement(None, "nothing settled whether to speak")

    def objection(self, room: Room, persona: str) -> str | None:
        """Why the persona with this id may not speak here, whatever its own rules say. Reminders still come."""
        return None

    def called_by(self, post: Event) -> Sequence[str] | None:
        """The ids of the personas that are to answer this post of another's. None where it has no say."""
        return None

    async def caveat(self, room: Room) -> str:
        """What a manager who has just set this room's mode should know, if anything."""
        return ""


def first_direction(directors: Sequence[Director], cue: Cue) -> tuple[str, Direction] | None:
    """With its director's name."""
    for director in () if cue.closed else directors:
        try:
            if direction := director.direct(cue):
                return director.name, direction
        except Exception:
            log.exception("director.failed", director=director.name)
    return None
