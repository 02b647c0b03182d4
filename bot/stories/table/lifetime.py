"""Beginning a scene, and ending it."""

from dataclasses import dataclass
from typing import Annotated

from bot.api import WHOLE_SERVER, Button, Caller, Done, Hearth, Option, Question, RefusalError, command
from bot.scenes.window import WINDOW
from bot.stories.log import Log
from bot.stories.rights import Rights, check_game_master
from bot.stories.stories import DAYS_KEPT, Stories
from bot.stories.words import WORDS


@dataclass
class LifetimeCommands:
    hearth: Hearth
    stories: Stories
    log: Log
    rights: Rights

    @command("scene begin", needs="consent")
    async def begin(
        self, caller: Caller, resume: Annotated[bool, Option("Go on with the scene that last ended here")] = False
    ) -> Done:
        """Begin a scene here, as its game master. All that is written in it is stored."""
        if self.stories.at(caller.room.id):
            raise RefusalError.because("table.already_going", WORDS)
        if not resume:
            await self.rights.run_or_begin(caller)
            return Done("table.begun", catalogue=WORDS)
        if not (story := await self.stories.last_ended(caller.room)):
            raise RefusalError.because("table.none_ended", WORDS, days=DAYS_KEPT)
        check_game_master(caller, story)
        # A game master may steer all evening without a post, and is no passer-by to the scene's own players.
        players = {one.account for one in await self.log.beats(story, last=WINDOW)}
        await self.hearth.engine.scenes.fill(caller.room)
        talking = [one.author.id for one in self.hearth.engine.scenes[caller.room.id].events if not one.author.is_bot]
        await self.rights.check_may_begin(caller, is_expected=not players.isdisjoint(talking[-1:]))
        await self.rights.announce(caller, "resumed")
        await self.stories.resume(story)
        return Done("table.resumed", catalogue=WORDS)

    @command("scene end")
    async def end(
        self,
        caller: Caller,
        erase: Annotated[bool, Option("Erase all that is stored of it, even if it has already ended")] = False,
        sure: Annotated[bool, Option("Erase without being asked again")] = False,
    ) -> Done | Question:
        """End the scene. It is kept for a while, to be exported or resumed."""
        story = await self.rights.latest(caller) if erase else self.rights.going(caller)
        check_game_master(caller, story)
        if erase and not sure:
            button = Button(WORDS.say("table.erase_button"), "scene end erase=true sure=true")
            return Question("table.confirm_erase", buttons=(button,), catalogue=WORDS)
        if story.ended_at is None:
            story = await self.stories.change(story.room, ended_at=self.hearth.scheduler.clock.now())
            await self.rights.tell(caller.room, WORDS.say("table.end_announced", member=caller.author.label))
        if erase:
            await self.stories.erase(story)
            return Done("table.erased", catalogue=WORDS)
        return Done("table.ended", {"days": DAYS_KEPT}, catalogue=WORDS)

    @command("scene members", rank="manager")
    async def members(
        self,
        caller: Caller,
        allowed: Annotated[bool | None, Option("Whether they may; leave it out to allow all but busy channels")] = None,
        everywhere: Annotated[bool, Option("For the whole server, and not just this channel")] = False,
    ) -> Done:
        """Say whether members who are not moderators may begin a scene."""
        place = WHOLE_SERVER if everywhere else caller.room.id
        await self.hearth.choices.change(caller.room.server, place, lambda _: {"member_scenes": allowed})
        facts = {"allowed": allowed, "everywhere": everywhere}
        return Done("table.members_set", facts, catalogue=WORDS)

    async def disclose(self, caller: Caller) -> str:
        """Where a scene is going that they can read, since elsewhere none of this holds."""
        here = (one for one in self.stories.going if one.server == caller.room.server)
        if not any(one.room == caller.room.id or caller.may_read(self.hearth.venue.room(one.room)) for one in here):
            return ""
        remembers, is_here = self.hearth.choices.remembers(caller.room.server), bool(self.stories.at(caller.room.id))
        return WORDS.say("table.disclosure", is_here=is_here, remembers=remembers, days=DAYS_KEPT)
