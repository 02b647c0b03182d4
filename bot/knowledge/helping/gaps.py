"""The questions that a help channel could not answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self
from zlib import crc32

from bot.api import Event, Hearth, Kind, Room, Settings, Source, where
from bot.clock import DAY
from bot.knowledge.finding.finder import Finder, Found, Query
from bot.knowledge.helping.likeness import group_alike

DAYS_KEPT = 30
MOST_PER_SERVER = 300
MOST_PER_MEMBER = 20  # so that one member cannot push out everybody else's


@dataclass(frozen=True, kw_only=True)
class Gap(Kind):
    """Its text is the question, and its account the asker."""

    kind: str = "gap"
    persona: str = ""
    events: Sequence[str]
    title: str = ""  # of the thread that it opened
    channel: str  # whose audience it has: an open thread cannot be looked up once it is archived
    tried: Sequence[int] = ()  # checksums of the passages that were found for it, and did not answer

    @property
    def words(self) -> str:
        return "\n".join(filter(None, [self.title, self.text]))

    @classmethod
    def seconds_kept(cls, settings: Settings) -> float:
        return DAYS_KEPT * DAY

    def after_edit(self, text: str, *, has_lost_words: bool) -> Self | None:
        """Of several messages, it cannot tell which lines were the edited one's."""
        return replace(self, text=text) if len(self.events) == 1 else None


@dataclass(frozen=True, slots=True)
class Group:
    gaps: Sequence[Gap]  # oldest first; the first stands for them all

    @property
    def askers(self) -> int:
        return len({one.account for one in self.gaps})

    @property
    def firsts(self) -> list[Gap]:
        """The oldest of each channel."""
        return list({one.channel: one for one in reversed(self.gaps)}.values())


@dataclass
class Gaps:
    hearth: Hearth
    finder: Finder

    async def keep(self, lines: Sequence[Event], tried: Sequence[Found]) -> bool:
        """In place of any made of the same lines. False where the server has memory off."""
        room, account = lines[-1].room, lines[-1].author.id
        if not self.hearth.choices.remembers(room.server):
            return False
        gap = Gap(
            server=room.server,
            room=room.id,
            account=account,
            at=lines[-1].at,
            text="\n".join(one.text for one in lines),
            events=[one.id for one in lines],
            title=room.name if lines[0].id == room.id else "",
            channel=room.parent if room.parent and not room.audience.sealed else room.id,
            tried=[_checksum(one) for one in tried],
            sources=[Source(one.id, one.author.id) for one in lines],
        )
        await self.hearth.memory.visibility.note(room)  # so that a thread's gaps go with its channel
        await self.withdraw(lines)
        await self.hearth.records.keep(gap)
        kept = await self.hearth.records.of(Gap, server=room.server)
        own = [one for one in kept if one.account == account]
        await self.drop(own[MOST_PER_MEMBER:] or kept[MOST_PER_SERVER:])
        return True

    async def withdraw(self, lines: Sequence[Event]) -> None:
        await self.drop(await self.hearth.records.picked(Gap, where.drawn_from(events=[one.id for one in lines])))

    async def drop(self, gaps: Sequence[Gap]) -> None:
        if gaps:
            await self.hearth.records.erase(where.one_of("id", {one.id for one in gaps}))

    async def groups(self, server: str, may_read: Callable[[Room | None], bool]) -> list[Group]:
        """Those that most members asked come first, and then the latest."""
        kept = await self.hearth.records.of(Gap, server=server) if self.hearth.choices.remembers(server) else []
        gaps = [one for one in reversed(kept) if may_read(self.room_of(one))]
        alike = await group_alike([one.words for one in gaps], self.hearth.memory.search.embedder.local)
        groups = [Group([gaps[index] for index in indices]) for indices in alike]
        return sorted(groups, key=lambda one: (-one.askers, -one.gaps[-1].id))

    async def is_filled(self, group: Group) -> bool:
        """Whether, in each of its channels, a passage that was not tried at the time now seems to answer it.

        Hearsay does not count, or anybody could take a question off the moderators' list by asking it again.
        """
        for gap in group.firsts:
            if not (room := self.room_of(gap)) or not await self.finder.has_any(gap.server):
                return False
            reach = await self.hearth.memory.visibility.reach(room, "")
            finding = await self.finder.find(Query(gap.text, title=gap.title), reach)
            if not any(one.is_trusted and _checksum(one) not in gap.tried for one in finding.passages):
                return False
        return True

    def room_of(self, gap: Gap) -> Room | None:
        return self.hearth.venue.room(gap.channel)


def is_its_own_echo(found: Found, question: str) -> bool:
    """Where a help channel is also followed as a document, a question finds itself."""
    return found.excerpt.standing == "member" and bool(question) and found.excerpt.text.endswith(question)


def _checksum(found: Found) -> int:
    return crc32(found.excerpt.text.encode(errors="replace"))
