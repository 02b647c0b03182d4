"""A chat with a persona that is not saved. It takes place in a window of its own, which nothing else can read."""

from collections.abc import Sequence
from dataclasses import replace

from bot.api import Author, Caller, Event, Hearth, Persona, Reply, Scenes, Turn
from bot.memory.lore import Lore
from bot.memory.moments import Moments
from bot.memory.zones import Zones
from bot.routing import Router
from bot.routing.surroundings import Surroundings
from bot.tools import Toolbox
from bot.turns import Trace


async def answer(hearth: Hearth, caller: Caller, draft: Persona, lines: Sequence[tuple[bool, str]]) -> Reply:
    """Each line says whether it is the persona's, and the last is the caller's. Raises ModelError."""
    hearth.gateway.budget.check(caller.room.server, caller.author.id)
    clock, now = hearth.scheduler.clock, hearth.scheduler.clock.now()
    authors = {False: caller.author, True: Author(id="trial", name=draft.name, persona=draft.id, is_bot=True)}
    events = [
        Event(id=f"trial-{number}", room=caller.room, author=authors[is_its_own], at=now, text=text)
        for number, (is_its_own, text) in enumerate(lines)
    ]
    scenes = Scenes(hearth.venue, hearth.engine.scenes.admission, hearth.scheduler, hearth.records.retracted, ())
    scenes[caller.room.id].events.extend(events)
    turn = Turn(events[-1:], Trace((events[-1].id,), now, ()))
    async with turn.life.alone(clock, "a trial"):
        return await _router(hearth, scenes).in_private(turn, draft)


def _router(hearth: Hearth, scenes: Scenes) -> Router:
    """The real one, over these windows, and with only those sources of context that hold nothing of anybody's."""
    gateway, clock, casts, real = hearth.gateway, hearth.scheduler.clock, hearth.casts, hearth.engine.router
    zones = Zones(hearth.records, hearth.choices)
    moments = Moments(zones, scenes, clock)
    sources = (
        Lore(casts, scenes, moments=moments).brief,
        Surroundings(gateway, clock, casts, scenes, zones, Toolbox()).brief,
        moments.brief,
    )
    return replace(
        real, classifier=real.classifier.over(scenes), briefing=real.briefing.over(scenes, sources), scenes=scenes
    )
