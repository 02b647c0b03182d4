"""Posting as a persona."""

from contextlib import AbstractAsyncContextManager

from bot.clock import Clock
from bot.events import Author, Event
from bot.personas import Persona
from bot.scenes import Scenes, Turn
from bot.speech.splitting import split
from bot.venue import Face, Post, Venue


class Voice:
    def __init__(self, venue: Venue, clock: Clock, scenes: Scenes) -> None:
        self._venue = venue
        self._clock = clock
        self._scenes = scenes

    def typing(self, turn: Turn) -> AbstractAsyncContextManager[object]:
        return self._venue.typing(turn.room)

    async def say(self, turn: Turn, persona: Persona, text: str) -> None:
        turn.is_committed = True
        scene, face = self._scenes[turn.room.id], Face(persona.name, persona.avatar)
        author = Author(id=persona.id, name=persona.name, persona=persona.id, is_bot=True)
        is_next_line = bool(turn.replies) or (bool(scene.events) and scene.events[-1].id == turn.event.id)
        reply_to = None if is_next_line else turn.event.id
        if turn.is_rejected:
            self._scenes.hide(turn.fragments)
        for part in split(text, self._venue.max_length):
            post_id = await self._venue.post(turn.room, Post(text=part, face=face, reply_to=reply_to))
            now, reply_to = self._clock.now(), None
            post = Event(id=post_id, room=turn.room, author=author, at=now, text=part, reply_to=turn.event.id)
            turn.replies.append(post)
            turn.trace.posts += (post_id,)
            scene.events.append(post)
        if turn.is_rejected:
            self._scenes.hide(turn.replies)  # or later prompts would show a refusal of nothing
