"""Commands that steer the conversation under way."""

import random
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from bot.controls.commands import Caller, Option, command
from bot.controls.rerolls import OPENING, Rerolls
from bot.controls.results import Done, RefusalError
from bot.controls.wiping import Wiping, undo_button
from bot.engine import Engine
from bot.events import Event, Room
from bot.memory.moments import Moments
from bot.personas import Casts, Persona
from bot.personas.greetings import as_posted
from bot.scenes import Journal
from bot.scenes.journal import PostedReply
from bot.store import Choices
from bot.venue import FindsMessages, Post, Venue, VenueError
from bot.wording import say

Steward = Callable[[Caller, Event], Awaitable[bool]]
"""Whether this member may reroll and delete this post, though it answered somebody else."""

MessageLink = Annotated[str | None, Option("A message's link or id; by default the latest")]


def message_id(link: str) -> str:
    """The id in a link to a message. A bare id is returned as it is."""
    return re.split("[/-]", link.rstrip("/"))[-1]


@dataclass
class ConversationCommands:
    engine: Engine
    journal: Journal
    casts: Casts
    choices: Choices
    venue: Venue
    moments: Moments | None = field(default=None, kw_only=True)
    stewards: Sequence[Steward] = ()

    def __post_init__(self) -> None:
        self._rerolls = Rerolls(self.engine, self.journal, self.casts, self.choices, self.venue, self.moments)

    @command("stop")
    async def stop(self, caller: Caller) -> Done:
        """Cancel the reply that is being written for you."""
        if not (turns := self.engine.turns.of(caller.room.id)):
            raise RefusalError.because("conversation.nobody_writing")
        own = [one for one in turns if caller.is_moderator or one.event.author.id == caller.author.id]
        if not own:
            raise RefusalError.because("conversation.not_yours_to_stop")
        for turn in own:
            self.engine.turns.cancel(turn, "it was stopped")
        return Done("conversation.stopped")

    @command("reroll", menu="Reroll")
    async def reroll(self, caller: Caller, message: MessageLink = None) -> Done:
        """Replace a persona's reply to you with a fresh one."""
        await self._rerolls.afresh(caller.room, await self._own_reply(caller, message), caller.author)
        return Done("conversation.rerolling")

    @command("version", menu="Previous version")
    async def version(
        self,
        caller: Caller,
        message: MessageLink = None,
        to: Annotated[Literal["previous", "next"], Option("Which version to show")] = "previous",
    ) -> Done:
        """Show an earlier or later version of a reply that was rerolled."""
        post_id = message and await self._rerolls.versions.present_post(caller.room.server, message_id(message))
        reply = await self._own_reply(caller, post_id)
        number, count = await self._rerolls.step(caller.room, reply, caller.author, 1 if to == "next" else -1)
        return Done("conversation.stepped", {"number": number, "count": count})

    @command("delete", menu="Delete persona post")
    async def delete(self, caller: Caller, message: MessageLink = None) -> Done:
        """Delete a persona's reply to you, and its memory of that reply."""
        await self._rerolls.remove(caller.room, (await self._own_reply(caller, message)).posts)
        return Done("conversation.deleted")

    @command("scene new")
    async def new_scene(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("Who opens it, with a greeting")] = None,
        greeting: Annotated[str | None, Option("Which one, by number; by default any", suggest="greetings")] = None,
    ) -> Done:
        """Start this channel's conversation afresh: personas no longer see the messages above."""
        room, now = caller.room, self.engine.clock.now()
        is_open = not self.engine.attention.why_closed(cast := self.casts.at(room))
        if persona and not (is_open and persona.id in cast.personas):
            raise RefusalError.because("conversation.may_not_speak")
        if persona and not persona.greetings:
            raise RefusalError.because("conversation.no_greeting", persona=persona.name)
        said = list(self.engine.scenes[room.id].events)
        moment = await self.moments.at(room, caller.author, said) if self.moments else None
        chosen = _chosen_greeting(persona, greeting)
        await Wiping(self.engine, self.choices, self.venue).wipe(caller, now)
        if is_open:
            # Everybody here shares the context, so everybody is told.
            note = say("conversation.scene_announced", member=caller.author.label)
            await self.venue.post(room, Post(text=note, is_small_print=True, buttons=(undo_button(),)))
        if persona:
            opening = Event(id=f"scene:{now}", room=room, author=caller.author, at=now, text="", kind=OPENING)
            script, why = as_posted(chosen, persona, caller.author.label, moment), "it was asked to open the scene"
            self.engine.turns.add(self.engine.attention.summon(persona.id, [opening], "greeting", why, script=script))
        return Done("conversation.scene_begun", buttons=(undo_button(),))

    async def greetings(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        named = (one for one in self.casts.at(caller.room) if one.is_called(str(values.get("persona"))))
        if not (persona := next(named, None)):
            return []
        openings = (" ".join(as_posted(one, persona, caller.author.label).split())[:90] for one in persona.greetings)
        return [f"{number}. {opening}" for number, opening in enumerate(openings, 1)]

    async def _own_reply(self, caller: Caller, link: str | None) -> PostedReply:
        await self.engine.scenes.fill(caller.room)
        await self.engine.afterwork.store_waiting()
        is_anothers = False
        for post_id in [message_id(link)] if link else self._latest_posts(caller.room):
            if reply := await self.journal.reply_with(caller.room, post_id):
                if caller.is_moderator or reply.account == caller.author.id or await self._is_steward(caller, post_id):
                    return reply
                is_anothers = True
        raise RefusalError.because("conversation.not_yours" if is_anothers else "conversation.not_a_post")

    async def _is_steward(self, caller: Caller, post_id: str) -> bool:
        try:
            post = await self._post(caller.room, post_id)
        except VenueError:
            return False
        return post is not None and any([await may(caller, post) for may in self.stewards])

    async def _post(self, room: Room, post_id: str) -> Event | None:
        if post := self.engine.scenes[room.id].find(post_id):
            return post
        return await self.venue.message(room, post_id) if isinstance(self.venue, FindsMessages) else None

    def _latest_posts(self, room: Room) -> list[str]:
        scene = self.engine.scenes[room.id]
        seen = [event.id for event in scene.events if event.author.persona]
        made = [one.post for one in scene.posts]  # a rejection is in no window
        return list(dict.fromkeys(reversed([*seen, *made])))


def _chosen_greeting(persona: Persona | None, choice: str | None) -> str:
    """A choice is a number, or a suggestion that opens with one."""
    if not choice:
        return random.choice(persona.greetings) if persona else ""
    if not persona:
        raise RefusalError.because("conversation.whose_greeting")
    if not (number := re.match(r"\s*(\d{1,4})\b", choice)) or not 0 < int(number[1]) <= len(persona.greetings):
        raise RefusalError.because("conversation.no_such_greeting", persona=persona.name, count=len(persona.greetings))
    return persona.greetings[int(number[1]) - 1]
