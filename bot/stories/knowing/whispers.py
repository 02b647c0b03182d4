"""What members have told one persona in confidence: keeping it, and bringing it to that persona's mind."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from bot.api import Hearth, Kind, Persona, Room, Turn, clip, plain_name, where
from bot.prompts import fitting
from bot.stories.kinds import Story
from bot.stories.words import prompt

ANSWER_TOKENS = 100  # of each in a prompt
FRAME_TOKENS = 70


@dataclass(frozen=True, kw_only=True)
class Whisper(Kind):
    """It is no `Remembered` and no beat, so no search, summary or recap can come upon it."""

    kind: str = "whisper"
    event: str  # no message has this id, but whatever repeats the whisper is tied to it
    speaker: str
    answer: str

    @property
    def words(self) -> str:
        return f"{self.text}\n{self.answer}"

    def without(self, words: Collection[str]) -> Self:
        """Only the answer can have borrowed them."""
        return replace(self, answer="")


class Whispers:
    def __init__(self, hearth: Hearth) -> None:
        self._hearth = hearth
        self._records = hearth.records
        self._rooms: set[str] = set()  # that may hold any, so that the rest cost no query

    async def load(self) -> None:
        self._rooms = {one.room for one in await self._records.of(Whisper)}

    async def keep(self, whisper: Whisper) -> None:
        self._rooms.add(whisper.room)
        await self._records.keep(whisper)

    async def by(self, account: str, room: Room) -> list[Whisper]:
        """Newest first, with those that a wipe has put out of mind."""
        return await self._records.of(Whisper, server=room.server, room=room.id, account=account)

    def wiped_at(self, server: str, room_id: str) -> float:
        return self._hearth.choices.own(server, room_id).scene_began or 0

    async def take_back(self, whispers: Collection[Whisper]) -> None:
        """With whatever repeats them."""
        await self._hearth.engine.retractions.erase([key for one in whispers for key in (one.event, one.reference)])

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        room = turn.room
        if room.id not in self._rooms or not self._hearth.choices.remembers(room.server):
            return ""
        since = where.since(self.wiped_at(room.server, room.id))
        found = _in_fair_order(
            await self._records.of(Whisper, since, server=room.server, room=room.id, persona=persona.id)
        )
        lines = fitting(map(_line, found), tokens - FRAME_TOKENS)
        if not (shown := await turn.reading.add_records(self._records, found[: len(lines)])):
            return ""
        turn.outbox.confided.update(key for one in shown for key in (one.event, one.reference))
        return prompt("whispers", lines=[_line(one) for one in sorted(shown, key=lambda one: one.id)])

    async def follow(self, old: Story, new: Story) -> None:
        """They move with their story, whose new audience is no wider."""
        if old.room == new.room or old.room not in self._rooms:
            return
        left, entered = (self.wiped_at(one.server, one.room) for one in (old, new))
        in_mind = where.equal(server=old.server, room=old.room) & where.of_kind(Whisper) & where.since(left)
        self._rooms.add(new.room)
        await self._records.alter(in_mind, lambda one: replace(one, room=new.room, at=max(one.at, entered)))


def _line(whisper: Whisper) -> str:
    answer = clip(whisper.answer, ANSWER_TOKENS)
    return prompt("whisper_line", who=plain_name(whisper.speaker), text=whisper.text, answer=answer)


def _in_fair_order(newest_first: list[Whisper]) -> list[Whisper]:
    """Everybody's latest comes before anybody's second, so that nobody can whisper another's secret out of mind."""
    counts, rounds = Counter[str](), {}
    for one in newest_first:
        counts[one.account] += 1
        rounds[one.id] = counts[one.account]
    return sorted(newest_first, key=lambda one: rounds[one.id])
