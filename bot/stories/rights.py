"""Who may begin a story, who may run one, and what a member may see of one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from bot.agents import is_agent
from bot.api import Caller, Hearth, Post, RefusalError, Room, VenueError
from bot.attention.exchange import CROWD
from bot.personas.cast import LARGE_SERVER
from bot.scenes.window import WINDOW
from bot.stories.kinds import Story, Witnessed
from bot.stories.stories import DAYS_KEPT, Stories
from bot.stories.words import WORDS


def is_game_master(caller: Caller, story: Story) -> bool:
    return caller.is_moderator or caller.author.id == story.game_master


def check_game_master(caller: Caller, story: Story) -> None:
    if not is_game_master(caller, story):
        raise RefusalError.because("table.not_game_master", WORDS)


def check_may_read_back(caller: Caller) -> None:
    if not caller.may_read_back:
        raise RefusalError.because("world.no_history", WORDS)


def sight_of(caller: Caller, story: Story) -> Callable[[Witnessed], bool]:
    """All but what they were away for. That includes what came before they joined, which they could scroll up to.

    Raises RefusalError if they may see none of it.
    """
    check_may_read_back(caller)
    sees_all = is_game_master(caller, story)
    return lambda part: sees_all or part.is_shown_to(caller.author.id)


@dataclass
class Rights:
    """Each method gives a command its story, or raises a RefusalError that says why not."""

    hearth: Hearth
    stories: Stories

    def going(self, caller: Caller) -> Story:
        if not (story := self.stories.at(caller.room.id)):
            raise RefusalError.because("table.no_scene", WORDS)
        return story

    def run_by(self, caller: Caller) -> Story:
        """The one that is going, for its game master."""
        check_game_master(caller, story := self.going(caller))
        return story

    async def latest(self, caller: Caller) -> Story:
        """The one that is going, or else the last that ended here and is still kept."""
        return self.stories.at(caller.room.id) or await self.stories.last_ended(caller.room) or self.going(caller)

    async def run_or_begin(self, caller: Caller) -> Story:
        """As `run_by`, but where there is none it begins one."""
        if not self.stories.at(caller.room.id):
            await self.check_may_begin(caller)
        if not self.stories.at(caller.room.id):  # somebody may have been quicker
            await self.announce(caller, "began")  # first, so that nothing is stored unless the room was told
            master = "" if is_agent(caller.author.id) else caller.author.id  # a program leaves it to the moderators
            await self.stories.begin(caller.room, master, self.hearth.scheduler.clock.now())
        return self.run_by(caller)

    async def check_may_begin(self, caller: Caller, *, is_expected: bool = False) -> None:
        hearth, room = self.hearth, caller.room
        cast = hearth.casts.at(room)
        if why := hearth.engine.attention.why_closed(cast):
            raise RefusalError.because("table.closed", WORDS, why=why)
        if cast.mode == "help":
            raise RefusalError.because("table.closed", WORDS, why=WORDS.say("table.is_help_channel"))
        if caller.author.id in hearth.privacy.access.opted_out:
            raise RefusalError.because("commands.opted_out")
        if caller.is_moderator:
            return
        if (may := hearth.choices.at(room).member_scenes) is False:
            raise RefusalError.because("table.moderators_only", WORDS)
        if not is_expected and await hearth.engine.scenes.is_passing_by(room, caller.author.id):
            raise RefusalError.because("table.passer_by", WORDS)
        if not may and await self._is_common_room(room):
            raise RefusalError.because("table.busy_channel", WORDS)

    async def announce(self, caller: Caller, what: str) -> None:
        """Tell the room that all which is written in it is stored from now on. May raise VenueError."""
        remembers = self.hearth.choices.remembers(caller.room.server)
        text = WORDS.say("table.announced", member=caller.author.label, what=what, remembers=remembers, days=DAYS_KEPT)
        await self.hearth.venue.post(caller.room, Post(text=text, is_small_print=True))

    async def tell(self, room: Room, text: str) -> None:
        """Of a change that stands whether or not the room can be told."""
        with suppress(VenueError):
            await self.hearth.venue.post(room, Post(text=text, is_small_print=True))

    async def _is_common_room(self, room: Room) -> bool:
        """A channel that moderators keep quiet, that all of a large server reads, or with more voices than a table."""
        if room.parent:
            return False
        is_large = room.server_size > LARGE_SERVER and room.audience.admits(set())
        if is_large or self.hearth.choices.at(room).mode == "mention":
            return True
        events = list(self.hearth.engine.scenes[room.id].events)
        with suppress(VenueError):  # the window alone would not do, since they could wipe it first
            events += await self.hearth.venue.history(room, limit=WINDOW)
        return len({one.author.id for one in events if not one.author.is_bot}) > CROWD
