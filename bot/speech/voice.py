"""Posting as a persona: all at once or, if the reply is slow, as its sentences finish."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bot.clock import Cancel
from bot.events import Author, Event
from bot.personas import Persona
from bot.scenes import Scenes, Turn
from bot.scheduler import Scheduler
from bot.speech.splitting import split
from bot.speech.status import status_line
from bot.venue import Face, Post, Venue, VenueError

PATIENCE_SECONDS = 1.5
LOOK_SECONDS = 0.25

_FINISHED = re.compile(r""".*(?:[^\d\s][.!?…]["'”’)*]*(?=\s)|[。！？\n])""", re.DOTALL)


@dataclass
class Voice:
    venue: Venue
    scheduler: Scheduler
    scenes: Scenes

    @asynccontextmanager
    async def speaking(self, turn: Turn, persona: Persona) -> AsyncIterator["Speech"]:
        """Unless the speech is finished inside the block, whatever was shown of it is taken down."""
        speech = Speech(self, turn, persona)
        try:
            with status_line(turn, persona, self.venue, self.scheduler):
                async with self.venue.typing(turn.room):
                    yield speech
        finally:
            speech.close()


class Speech:
    def __init__(self, voice: Voice, turn: Turn, persona: Persona) -> None:
        self._venue, self._scheduler, self._scenes = voice.venue, voice.scheduler, voice.scenes
        self._turn = turn
        self._persona = persona
        self._shown: list[tuple[str, Post]] = []
        self._posting = asyncio.Lock()
        self._is_over = self._is_whole = False
        self._stop_looking: Cancel = lambda: None
        turn.draft = None
        if self._venue.seconds_between_edits and turn.origin != "errand":  # an edit would not ping
            self._look_in(PATIENCE_SECONDS)

    async def finish(self, text: str) -> None:
        turn, room = self._turn, self._turn.room
        turn.is_committed = self._is_over = True
        if turn.is_hidden:
            self._scenes.hide(room.server, room.id, [fragment.id for fragment in turn.fragments])
        posts = self._posts(text, " · ".join(dict.fromkeys(turn.footnotes)))
        posts[-1] = replace(posts[-1], files=tuple(turn.files))
        await self._show(posts)
        self._is_whole, turn.files, turn.footnotes, turn.doing = True, [], [], ""
        turn.replies += [self._event(*shown) for shown in self._shown]
        turn.trace.posts += tuple(post_id for post_id, _ in self._shown)
        if turn.is_hidden:  # or later prompts would show an answer to nothing
            self._scenes.hide(room.server, room.id, turn.trace.posts)

    def close(self) -> None:
        self._is_over = True
        self._stop_looking()
        if not self._is_whole and (self._shown or self._posting.locked()):
            self._scheduler.soon(self._take_down())

    def _look_in(self, seconds: float) -> None:
        self._stop_looking = self._scheduler.at(self._scheduler.clock.now() + seconds, self._preview)

    async def _preview(self) -> None:
        turn = self._turn
        if self._is_over:
            return
        finished = _FINISHED.match(turn.draft()) if turn.draft and turn.is_cleared else None
        if text := finished[0].strip() if finished else "":
            turn.is_committed = True
            with suppress(VenueError):  # if it lasts, the whole reply will meet it too
                await self._show(self._posts(text))
        if not self._is_over:
            self._look_in(self._venue.seconds_between_edits if text else LOOK_SECONDS)

    async def _take_down(self) -> None:
        with suppress(VenueError):
            await self._show([])

    async def _show(self, posts: list[Post]) -> None:
        """Post, edit and delete until the room shows just these."""
        room, shown = self._turn.room, self._shown
        async with self._posting:
            for index, post in enumerate(posts):
                if index == len(shown):
                    post = post if index else replace(post, reply_to=self._pointer())
                    shown.append((await self._venue.post(room, post), post))
                elif (post := replace(post, reply_to=shown[index][1].reply_to)) != shown[index][1]:
                    await self._venue.edit(room, shown[index][0], post)
                    shown[index] = shown[index][0], post
                self._scenes[room.id].put(self._event(*shown[index]))  # people may answer it while it grows
            while len(shown) > len(posts):
                self._scenes[room.id].remove([post_id := shown.pop()[0]])
                await self._venue.delete(room, post_id)

    def _event(self, post_id: str, post: Post) -> Event:
        persona, turn, now = self._persona, self._turn, self._scheduler.clock.now()
        author = Author(id=persona.id, name=persona.name, persona=persona.id, is_bot=True)
        reply_to = None if turn.script else turn.event.id  # a greeting is for the whole room
        return Event(id=post_id, room=turn.room, author=author, at=now, text=post.text, reply_to=reply_to)

    def _posts(self, text: str, footnote: str = "") -> list[Post]:
        face = Face(self._persona.name, self._persona.avatar)
        posts = [Post(text=part, face=face) for part in split(text, self._venue.max_length - len(footnote))]
        if self._turn.origin == "errand":
            posts[0] = replace(posts[0], ping=self._turn.event.author.id)
        return [*posts[:-1], replace(posts[-1], footnote=footnote)]

    def _pointer(self) -> str | None:
        """The question, where readers could not otherwise tell what is being answered."""
        turn, events = self._turn, self._scenes[self._turn.room.id].events
        is_plain = turn.replies or turn.script or (events and events[-1].id == turn.event.id)
        return None if is_plain else turn.event.id
