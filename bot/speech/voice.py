"""Posting as a persona."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from bot.events import Author, Event
from bot.personas import Persona
from bot.scenes import Scenes, Turn
from bot.scheduler import Scheduler
from bot.speech.splitting import split
from bot.speech.status import status_line
from bot.venue import Face, Post, Venue


class Voice:
    def __init__(self, venue: Venue, scheduler: Scheduler, scenes: Scenes) -> None:
        self._venue = venue
        self._scheduler = scheduler
        self._scenes = scenes

    @asynccontextmanager
    async def thinking(self, turn: Turn, persona: Persona) -> AsyncIterator[None]:
        with status_line(turn, persona, self._venue, self._scheduler):
            async with self._venue.typing(turn.room):
                yield

    async def say(self, turn: Turn, persona: Persona, text: str) -> None:
        turn.is_committed = True
        room, scene = turn.room, self._scenes[turn.room.id]
        author = Author(id=persona.id, name=persona.name, persona=persona.id, is_bot=True)
        if turn.is_hidden:
            self._scenes.hide(room.server, room.id, [fragment.id for fragment in turn.fragments])
        for post in self._posts(turn, persona, text):
            post_id, now = await self._venue.post(room, post), self._scheduler.clock.now()
            event = Event(id=post_id, room=room, author=author, at=now, text=post.text, reply_to=turn.event.id)
            turn.replies.append(event)
            turn.trace.posts += (post_id,)
            scene.events.append(event)
        if turn.is_hidden:
            self._scenes.hide(
                room.server, room.id, turn.trace.posts
            )  # or later prompts would show an answer to nothing

    def _posts(self, turn: Turn, persona: Persona, text: str) -> list[Post]:
        """The first part points at the question where that is needed, and the last carries what tools made."""
        footnote = " · ".join(dict.fromkeys(turn.footnotes))
        face = Face(persona.name, persona.avatar)
        posts = [Post(text=part, face=face) for part in split(text, self._venue.max_length - len(footnote))]
        events = self._scenes[turn.room.id].events
        if not turn.replies and not (events and events[-1].id == turn.event.id):
            posts[0] = replace(posts[0], reply_to=turn.event.id)
        if turn.origin == "errand":
            posts[0] = replace(posts[0], ping=turn.event.author.id)
        posts[-1] = replace(posts[-1], files=tuple(turn.files), footnote=footnote)
        turn.files, turn.footnotes, turn.doing = [], [], ""
        return posts
