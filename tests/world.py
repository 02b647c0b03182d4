"""The real engine and a real SQLite file, between a fake venue and a fake model, on a clock that tests move."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace

from bot.app import load_config, open_hearth
from bot.audience import PRIVATE
from bot.clock import ManualClock
from bot.controls import Caller
from bot.events import Author, Event, Room
from tests.fakes import NOON, FakeModel, FakeVenue

ANA, BEN = Author(id="1", name="ana"), Author(id="2", name="ben")
OWNER = Author(id="9", name="owner", is_manager=True)
GENERAL = Room(id="10", server="tavern", name="general")
ASIDE = Room(id="11", server="tavern", name="aside")
ELSEWHERE = Room(id="20", server="elsewhere", name="general")
ANAS_DM = Room(id="30", server="dm:1", audience=PRIVATE, is_dm=True)


def speakers(posts):
    return [post.author.name for post in posts]


class World:
    def __init__(self, settings):
        self.settings = settings
        self.clock = ManualClock(NOON)
        self.model, self.venue = FakeModel(), FakeVenue(self.clock)
        self.venue.rooms = {room.id: room for room in (GENERAL, ASIDE, ELSEWHERE, ANAS_DM)}
        self.hearth, self.extensions = None, []
        self._stack = AsyncExitStack()

    async def restart(self, **changed_settings):
        await self.stop()
        self.settings = self.settings.model_copy(update=changed_settings)
        config, providers = load_config(self.settings), {"openai": self.model}
        opening = open_hearth(config, self.venue, self.clock, providers, extensions=self.extensions)
        self.hearth = await self._stack.enter_async_context(opening)
        await self.hearth.start()
        await self.hearth.idle()

    async def stop(self):
        await self._stack.aclose()

    async def extend(self, persona, yaml):
        """Add lines to a persona's file, or start a new file, and restart."""
        with (self.settings.personas_dir / f"{persona}.yaml").open("a", encoding="utf-8") as file:
            file.write(yaml)
        await self.restart()

    async def send(self, text, *, by=ANA, where=GENERAL, reply_to=None, **fields):
        """Say something, without waiting for what follows."""
        if reply_to:
            fields |= {"reply_to": reply_to.id, "quote": reply_to}
        event = Event(id=self.venue.new_id(), room=where, author=by, at=self.clock.now(), text=text, **fields)
        self.venue.rooms.setdefault(where.id, where)
        self.venue.events.append(event)
        await self.hearth.engine.hear(event)
        return event

    async def say(self, text, **how):
        """Say something, and return what the bot then posts."""
        return await self.posts_after(await self.send(text, **how))

    async def say_in_fragments(self, first, last, **how):
        """The second message comes while the first, to which `how` applies, is being answered."""
        finish = self.model.hold("reply")
        await self.send(first, **how)
        event = await self.send(last)
        finish.set()
        return await self.posts_after(event)

    async def posts_after(self, event):
        await self.hearth.idle()
        return [post for post in self.venue.events if post.id in self.venue.posts and int(post.id) > int(event.id)]

    async def chatter(self, lines, **how):
        """Two people talk among themselves. Return what the bot posts meanwhile."""
        return [
            post
            for n in range(lines)
            for post in await self.say(f"camp {n} by the night road", by=(ANA, BEN)[n % 2], **how)
        ]

    async def command(self, line, *, by=OWNER, where=GENERAL, wait=True, **rights):
        """Type a command, and return its answer's text."""
        command, values = self.hearth.controls.parse(line)
        self.answer = await self.hearth.controls.run(Caller(author=by, room=where, **rights), command.path, values)
        if wait:
            await self.hearth.idle()
        return self.answer.text

    async def edit(self, event, text):
        self.venue.events[self.venue.events.index(event)] = edited = replace(event, text=text)
        await self.hearth.engine.edited(edited)

    async def delete(self, event):
        await self.venue.delete(event.room, event.id)
        await self.hearth.engine.deleted(event.room.id, [event.id])

    async def wait(self, seconds):
        self.clock.advance(seconds)
        await self.hearth.idle()

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.001)
