"""Taking a story to another room."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated

from bot.api import (
    Caller,
    Done,
    Failure,
    Hearth,
    Option,
    Post,
    RefusalError,
    Result,
    Room,
    RoomId,
    VenueError,
    command,
    where,
)
from bot.stories.kinds import Beat, Story
from bot.stories.players.characters import Characters
from bot.stories.rights import Rights, check_may_read_back
from bot.stories.stories import Stories
from bot.stories.words import WORDS


@dataclass
class Moves:
    hearth: Hearth
    stories: Stories
    rights: Rights
    characters: Characters

    @command("scene move")
    async def move(
        self,
        caller: Caller,
        channel: Annotated[RoomId, Option("A thread or channel with no readers that this one lacks")],
    ) -> Result:
        """Carry this scene on in another thread or channel."""
        story = self.rights.run_by(caller)
        check_may_read_back(caller)
        venue = self.hearth.venue
        here, there = venue.room(caller.room.id) or caller.room, await self._fit_for(story, caller, venue.room(channel))
        names = {"by": caller.author.name, "old": here.name, "new": there.name}
        remembers = self.hearth.choices.remembers(story.server)
        try:  # first, since those who are there must be told that their words are now kept
            await venue.post(there, Post(text=WORDS.say("world.arrived", **names, remembers=remembers)))
        except VenueError:
            return Failure("world.cannot_post", catalogue=WORDS)
        if self.stories.at(there.id):  # somebody was quicker
            raise RefusalError.because("world.taken", WORDS)
        await self.stories.change(self.rights.run_by(caller).room, room=there.id)
        self.hearth.engine.turns.cancel_all(here.id, "the scene moved")
        with suppress(VenueError):
            await venue.post(here, Post(text=WORDS.fill("world.left", names)))
        return Done("world.moved", names, catalogue=WORDS)

    async def follow(self, old: Story, new: Story) -> None:
        """All that names the story goes along, but a beat stays with its message, and goes if that room is deleted."""
        if old.room == new.room:
            return
        hearth = self.hearth
        if (source := hearth.venue.room(old.room)) and (target := hearth.venue.room(new.room)):
            await self.characters.carry(source, target, hearth.scheduler.clock.now())
        goes = where.equal(server=old.server, room=old.room) & where.detail("story", old.key) & ~where.is_a(Beat)
        await hearth.records.alter(goes, lambda one: replace(one, room=new.room))

    async def _fit_for(self, story: Story, caller: Caller, there: Room | None) -> Room:
        """The rooms' readers are compared only here, and not again if they change later."""
        here = self.hearth.venue.room(caller.room.id) or caller.room
        if not there or there.server != here.server or not caller.may_write(there):
            raise RefusalError.because("world.not_yours", WORDS)
        if self.stories.at(there.id):
            raise RefusalError.because("world.taken", WORDS)
        if not there.audience.is_within(here.audience):
            raise RefusalError.because("world.wider", WORDS)
        if here.is_adult and not there.is_adult:
            raise RefusalError.because("world.adult", WORDS)
        if not there.can_post:
            raise RefusalError.because("world.cannot_post", WORDS)
        if story.narrator and story.narrator not in self.hearth.casts.at(there).personas:
            raise RefusalError.because("world.no_narrator", WORDS)
        # Moving must not be a way around the rules on who may have a room's messages stored.
        await self.rights.check_may_begin(replace(caller, room=there, may_moderate=caller.moderates(there)))
        return there
