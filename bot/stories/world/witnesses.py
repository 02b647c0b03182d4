"""Showing who was there for each part of a story. Whispers are no part of it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from bot.api import Caller, Hearth, KnowsMembers, Room, VenueError, command, where
from bot.clock import HOUR
from bot.stories.kinds import Beat, Story, Witnessed
from bot.stories.log import Log
from bot.stories.rights import Rights
from bot.stories.world.chronicle import Chronicle, Seen
from bot.stories.world.commands import WorldShown
from bot.stories.world.kinds import Chapter, Correction
from bot.stories.world.outline import Outline


@dataclass(frozen=True, slots=True, kw_only=True)
class Witness:
    id: str  # a persona's, or a player's account
    name: str  # empty for a player who has not written lately, and whom the venue cannot name
    is_player: bool
    is_narrator: bool
    is_here: bool
    chapters: tuple[int, ...]  # places in the summary, from 1
    chapters_in_part: tuple[int, ...]
    chapters_before: tuple[int, ...]  # from before a player joined. They can catch up on these
    items: tuple[int, ...]  # places among the items, from 1
    items_before: tuple[int, ...]
    untold: int  # how many of those messages they saw


@dataclass(frozen=True, kw_only=True)
class Witnesses(WorldShown):
    """Of what the caller may see, so that it does not even count what they missed."""

    code: str = "world.witnesses"
    witnesses: tuple[Witness, ...]


@dataclass
class WitnessCommands:
    hearth: Hearth
    log: Log
    rights: Rights
    chronicle: Chronicle

    @command("scene who")
    async def who(self, caller: Caller) -> Witnesses:
        """Show who witnessed which parts of this scene."""
        seen = await self.chronicle.seen_by(caller, story := self.rights.going(caller))
        in_sight = seen.outline.told | {beat.id for beat in seen.loose}
        witnesses = [_witness(story, seen, one.id, one.name) for one in self.hearth.casts.at(caller.room)]
        for account, name in await self._players(caller, story, in_sight):
            joined = await self._joined(story, account, in_sight)
            witnesses.append(_witness(story, seen, account, name, is_player=True, joined=joined))
        return Witnesses.of(seen, self.hearth, witnesses=tuple(witnesses))

    async def _players(self, caller: Caller, story: Story, in_sight: Collection[int]) -> list[tuple[str, str]]:
        """Whoever has written lately, is away or runs it. By account, so that nobody's place changes."""
        names = {one.account: one.speaker for one in await self.log.by_players(story) if one.id in in_sight}
        for account in {story.game_master, *story.away} - {"", *names}:
            is_caller = account == caller.author.id
            names[account] = caller.author.label if is_caller else await self._name_of(account, caller.room)
        return sorted(names.items())

    async def _name_of(self, account: str, room: Room) -> str:
        """As Discord would show a mention."""
        venue = self.hearth.venue
        with suppress(VenueError):
            member = await venue.member(room.server, account, max_age=HOUR) if isinstance(venue, KnowsMembers) else None
            if member and (caller := member.caller_in(room.id)):
                return caller.author.name
        return ""

    async def _joined(self, story: Story, account: str, in_sight: Collection[int]) -> float:
        """The id of their first beat, since nothing tells who was only reading. A game master counts from the start."""
        if account == story.game_master:
            return 0
        theirs = await self.hearth.records.ids(where.equal(server=story.server, account=account), where.of_kind(Beat))
        return next((one for one in theirs if one in in_sight), inf)


def _witness(story: Story, seen: Seen, key: str, name: str, *, is_player: bool = False, joined: float = 0) -> Witness:
    def may_know(part: Witnessed) -> bool:
        return part.is_shown_to(key) if is_player else part.is_known_to(key)

    def saw(part: Chapter | Correction) -> bool:
        return may_know(part) and (part.last >= joined or not part.last)  # nobody is late for what was set before play

    whole, in_part, before = list[int](), list[int](), list[int]()
    for number, part in enumerate(seen.outline.summary, 1):
        pieces = _told_in(part, seen.outline)
        if saw(part) and all(one.last >= joined for one in pieces):
            whole.append(number)
        elif any(map(saw, pieces)):
            in_part.append(number)
        elif may_know(part):
            before.append(number)
    origins = [*enumerate((item.origin for item in seen.outline.items), 1)]
    return Witness(
        id=key,
        name=name,
        is_player=is_player,
        is_narrator=not is_player and key == story.narrator,
        is_here=key not in story.away if is_player else story.has(key),
        chapters=tuple(whole),
        chapters_in_part=tuple(in_part),
        chapters_before=tuple(before),
        items=tuple(number for number, origin in origins if saw(origin)),
        items_before=tuple(number for number, origin in origins if may_know(origin) and not saw(origin)),
        untold=sum(may_know(beat) and beat.id >= joined for beat in seen.loose),
    )


def _told_in(part: Chapter | Correction, outline: Outline) -> Sequence[Chapter]:
    """A fold, or a summary that was rewritten, may join chapters that had different witnesses."""
    if isinstance(part, Correction):
        return [one for one in outline.leaves if one.position <= part.position]
    covered = set(part.covers)
    return [one for one in outline.leaves if one.id in covered]
