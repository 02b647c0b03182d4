"""Beginning to follow a channel, and telling members which ones are followed."""

from dataclasses import dataclass, replace

from bot.api import Caller, RefusalError, Room, VenueDownError, VenueError
from bot.knowledge.audiences import Audiences
from bot.knowledge.kinds import Document
from bot.knowledge.shelf import NotKept
from bot.knowledge.sources.following import FOLLOWED, Following
from bot.knowledge.sources.mirror import MAX_IN_THREAD, MAX_MESSAGES, MAX_THREADS, Tally
from bot.knowledge.sources.results import Added
from bot.knowledge.words import WORDS

MAX_CHANNELS = 20  # of one server, since each is read again at every start

_LIMITS = {"earlier": MAX_MESSAGES, "threads": MAX_THREADS, "long_threads": MAX_IN_THREAD}


@dataclass
class Channels:
    following: Following
    audiences: Audiences

    def __post_init__(self) -> None:
        self._archive, self._shelf = self.following.mirror.archive, self.following.mirror.shelf

    async def readable(self, caller: Caller, room_id: str) -> Room:
        """Raise RefusalError unless both the caller and the bot can read its past."""
        try:
            room = await self._archive.look_up(caller.room.server, room_id)
            if room and caller.may_read(room) and await self._archive.may_read_back(room, caller.author.id):
                return room
        except VenueDownError:
            raise
        except VenueError:
            raise RefusalError.because("sources.shut_out", WORDS) from None
        raise RefusalError.because("sources.cannot_read", WORDS)

    async def follow(self, caller: Caller, blank: Document, room: Room, *, only_pins: bool) -> Added:
        """A channel is followed in one way at a time, so this replaces any earlier way."""
        shelved = await self._shelf.documents(room.server)
        old = [one for one in shelved if one.origin in FOLLOWED and one.address == room.id]
        others = [one for one in shelved if one not in old]
        if sum(one.origin in FOLLOWED for one in others) >= MAX_CHANNELS:
            raise RefusalError.because("sources.too_many_channels", WORDS, most=MAX_CHANNELS)
        name = WORDS.say("sources.channel_name", name=room.name, only_pins=only_pins)
        if any((one.name, one.room) == (name, blank.room) for one in others):  # two threads may share a title
            name = f"{name} {room.id}"
        document = replace(blank, text=name, origin="pins" if only_pins else "channel", address=room.id)
        document = await self._shelf.put(document, [])
        for one in old:
            await self._shelf.remove(one)
        try:
            tally = await self.following.begin(
                document, room, lambda read: caller.progress(WORDS.say("sources.reading_channel", count=read.messages))
            )
        except NotKept:  # the shelf is full
            await self._shelf.remove(document)
            raise
        return Added(
            origin=document.origin,
            names=(name,),
            passages=await self._shelf.size_of(document),
            readers=await self.audiences.of(document),
            replaced=tuple(one.name for one in old),
            left_out=_left_out(tally),
        )

    async def disclose(self, caller: Caller) -> str:
        """For `/privacy`: the followed channels that this member can read."""
        shown = []
        for document in await self._shelf.documents(server := caller.room.server):
            if document.origin in FOLLOWED and document.address:
                is_here = document.address == caller.room.id
                if is_here or caller.may_read(await self.audiences.visibility.judge_of(server, document.address)):
                    shown.append({"name": document.name, "is_widened": document.room != document.address})
        return WORDS.say("sources.privacy", channels=shown) if shown else ""


def _left_out(tally: Tally) -> tuple[str, ...]:
    causes = [*(+tally.left_out).items(), *[("cut_off", 1)] * tally.is_cut_off]
    return tuple(WORDS.say("sources.left_out", cause=cause, count=n, limit=_LIMITS.get(cause)) for cause, n in causes)
