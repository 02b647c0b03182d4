"""What `/scene new` and `/scene undo` do where a story is going."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from bot.api import Caller, Hearth, VenueError
from bot.stories.log import Log
from bot.stories.rights import Rights
from bot.stories.stories import Stories

GLANCE = 20  # beats, which is more than any greeting takes


@dataclass
class Wipes:
    hearth: Hearth
    stories: Stories
    log: Log
    rights: Rights

    @asynccontextmanager
    async def new(self, caller: Caller) -> AsyncIterator[Caller]:
        if not self.stories.at(caller.room.id):
            yield caller
            return
        old = self.rights.run_by(caller)
        was_played = any(one.account for one in await self.log.beats(old, last=GLANCE))
        wiped = old.wiped if old.wiped and not was_played else old.key
        # First, so that a greeting opens the new story.
        await self.stories.start_afresh(old.room, self.hearth.scheduler.clock.now(), wiped=wiped)
        try:
            yield replace(caller, runs_scene=True)
        except VenueError:  # the wipe stands, though the room could not be told
            raise
        except Exception:
            await self.stories.go_back(old.room, old.key)
            raise

    @asynccontextmanager
    async def undo(self, caller: Caller) -> AsyncIterator[Caller]:
        story = self.stories.at(caller.room.id) and self.rights.run_by(caller)
        yield replace(caller, runs_scene=bool(story and story.wiped))
        if story and story.wiped:
            await self.log.flush()
            await self.stories.go_back(story.room, story.wiped)
