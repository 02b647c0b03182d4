"""Having a persona speak with no message to answer."""

import secrets
from typing import Annotated

from cachetools import TTLCache

from bot.api import Caller, Done, Event, Hearth, Option, Persona, Posted, RefusalError, command, redact
from bot.attention.adapters import is_barred
from bot.clock import MINUTE
from bot.controls.rerolls import CUE
from bot.personas import MAX_ROOMS
from bot.stories.rights import is_game_master
from bot.stories.stories import Stories
from bot.stories.table.director import StoryDirector
from bot.stories.table.screening import screen
from bot.stories.words import WORDS, prompt

MAX_DIRECTION = 500
CUES_A_MINUTE = 4  # a cue is unseen, so the channel's slow mode does not hold it back


class CueCommands:
    def __init__(self, hearth: Hearth, stories: Stories) -> None:
        self._hearth = hearth
        self._stories = stories
        self._lately: TTLCache[str, list[float]] = TTLCache(MAX_ROOMS, MINUTE, hearth.scheduler.clock.now)

    @command("speak", needs="consent")
    async def speak(
        self,
        caller: Caller,
        persona: Annotated[Persona, Option("Who speaks next")],
        direction: Annotated[str | None, Option("What to say or do; nobody else sees it", most=MAX_DIRECTION)] = None,
    ) -> Done:
        """Have a persona speak now."""
        story, direction = self._stories.at(caller.room.id), (direction or "").strip()
        if direction and story and not is_game_master(caller, story):
            raise RefusalError.because("table.direction_is_game_masters", WORDS)
        if direction and persona.deliberation == "always" and not (caller.may_moderate or caller.author.is_manager):
            raise RefusalError.because("table.direction_needs_moderator", WORDS, persona=persona.name)
        return await self._cue(caller, persona, direction)

    @command("continue", needs="consent")
    async def go_on(self, caller: Caller) -> Done:
        """Have the persona that wrote last carry on."""
        scenes, cast = self._hearth.engine.scenes, self._hearth.casts.at(caller.room)
        if self._hearth.engine.attention.why_closed(cast):
            raise RefusalError.because("conversation.may_not_speak")
        await scenes.fill(caller.room)
        posters = [one.author.persona for one in scenes[caller.room.id].events if one.author.persona]
        if not posters:
            raise RefusalError.because("table.nothing_to_continue", WORDS)
        if not (persona := cast.personas.get(posters[-1])):
            raise RefusalError.because("conversation.may_not_speak")
        return await self._cue(caller, persona, goes_on=True)

    async def _cue(self, caller: Caller, persona: Persona, direction: str = "", *, goes_on: bool = False) -> Done:
        engine, event = self._hearth.engine, _cue_for(self._hearth, persona, caller, goes_on=goes_on)
        self._check(caller, persona, event)
        self._count(caller)
        if direction:
            await screen(self._hearth, caller, direction, option="direction")
            self._check(caller, persona, event)  # that took a while
        guidance = prompt("direction", direction=redact(direction)) if direction else ""
        why = "a member asked it to go on" if goes_on else "a member called on it with /speak"
        engine.turns.add(engine.attention.summon(persona.id, [event], "cue", why, guidance=guidance))
        return Done("table.cued", {"persona": persona.name}, catalogue=WORDS)

    def _check(self, caller: Caller, persona: Persona, event: Event) -> None:
        engine, room = self._hearth.engine, caller.room
        cast, story = self._hearth.casts.at(room), self._stories.at(room.id)
        if engine.attention.why_closed(cast) or persona.id not in cast.personas or is_barred(persona, event):
            raise RefusalError.because("conversation.may_not_speak")
        if story and not story.has(persona.id):
            raise RefusalError.because("table.not_here", WORDS, persona=persona.name)
        if any(one.origin == "cue" and one.said.author.id == caller.author.id for one in engine.turns.of(room.id)):
            raise RefusalError.because("table.already_cued", WORDS)
        self._hearth.gateway.budget.check(room.server, caller.author.id)

    def _count(self, caller: Caller) -> None:
        if caller.is_moderator:
            return
        now = self._hearth.scheduler.clock.now()
        times = [at for at in self._lately.get(caller.author.id, ()) if now - at < MINUTE]
        if len(times) >= CUES_A_MINUTE:
            raise RefusalError.because("table.too_many_cues", WORDS, most=CUES_A_MINUTE)
        self._lately[caller.author.id] = [*times, now]


def hand_over(hearth: Hearth, director: StoryDirector, posted: Posted) -> None:
    """Bring in whoever a narrator's cued or rerolled post calls on. Each has a turn apart, which holds no direction."""
    engine, said = hearth.engine, posted.event
    story, cast = director.stories.at(said.room.id), hearth.casts.at(said.room)
    if not story or not posted.posts or posted.reply.is_hidden or posted.posts[-1].author.persona != story.narrator:
        return
    if not any(one.said.id == said.id and (one.retake or one.origin == "cue") for one in engine.turns.of(said.room.id)):
        return  # an answer to a message brings others in within its own turn
    if [one.id for one in engine.scenes[said.room.id].events][-1:] != [posted.posts[-1].id]:
        return  # the story has gone on since the post that was rerolled
    called = dict.fromkeys(key for post in posted.posts for key in director.called_by(post) or ())
    due = [cast.personas[key] for key in called if key != story.narrator and not is_barred(cast.personas[key], said)]
    for persona in due[: hearth.settings.posts_per_message - 1]:
        why = f"brought in by {posted.posts[-1].author.name}"
        engine.turns.add(engine.attention.summon(persona.id, [_cue_for(hearth, persona, said)], "cue", why))


def _cue_for(hearth: Hearth, persona: Persona, asker: Caller | Event, *, goes_on: bool = False) -> Event:
    return Event(
        id=f"cue:{secrets.token_hex(8)}",
        room=asker.room,
        author=asker.author,
        at=hearth.scheduler.clock.now(),
        text=prompt("cue", persona=persona.name, goes_on=goes_on),
        kind=CUE,
    )
