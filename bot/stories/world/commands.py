"""Showing a story's world and summary, and putting them right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from bot.api import Caller, Done, Hearth, Option, Reading, RefusalError, Result, command, where
from bot.stories.kinds import Story
from bot.stories.rights import Rights, sight_of
from bot.stories.stories import Stories
from bot.stories.words import WORDS, Worded
from bot.stories.world.chronicle import Chronicle, Seen, position_of
from bot.stories.world.chronicler import Chronicler
from bot.stories.world.kinds import Correction, Topic
from bot.stories.world.outline import SINGLE, Outline, key_of

NAME_LENGTH, STATE_LENGTH, SUMMARY_LENGTH = 60, 200, 2000
MOST_CORRECTIONS = 500


@dataclass(frozen=True, slots=True)
class ItemShown:
    topic: Topic
    name: str
    state: str
    is_corrected: bool


@dataclass(frozen=True, kw_only=True)
class WorldShown(Worded):
    code: str = "world.shown"
    items: tuple[ItemShown, ...]
    summary: tuple[str, ...]
    untold: int  # messages that neither takes in yet
    is_kept_up: bool  # False where no model is trusted to

    @classmethod
    def of(cls, seen: Seen, hearth: Hearth, **more: Any) -> Self:
        outline = seen.outline
        return cls(
            items=tuple(ItemShown(x.topic, x.name, x.state, isinstance(x.origin, Correction)) for x in outline.items),
            summary=tuple(part.text for part in outline.summary),
            untold=len(seen.loose),
            is_kept_up=not hearth.gateway.models.is_cautious,
            **more,
        )


@dataclass
class WorldCommands:
    hearth: Hearth
    stories: Stories
    rights: Rights
    chronicle: Chronicle
    chronicler: Chronicler

    @command("scene world")
    async def world(self, caller: Caller) -> Result:
        """Show this scene's world and summary."""
        seen = await self.chronicle.seen_by(caller, story := self.rights.going(caller))
        self.chronicler.wake(story)
        return WorldShown.of(seen, self.hearth)

    @command("scene correct", needs="consent")
    async def correct(
        self,
        caller: Caller,
        what: Annotated[Literal["place", "time", "person", "thing", "thread", "summary"], Option("What to put right")],
        text: Annotated[str, Option("What is true now. Leave this out to remove the item", most=SUMMARY_LENGTH)] = "",
        name: Annotated[str, Option("Which person, thing or thread", suggest="names", most=NAME_LENGTH)] = "",
    ) -> Result:
        """Put right this scene's world or summary."""
        whole = await self.chronicle.seen_by(caller, story := self.rights.run_by(caller))
        outline, text = whole.outline, " ".join(text.split())
        name = "" if what in (*SINGLE, "summary") else " ".join(name.split())
        if not self.hearth.choices.remembers(story.server):
            raise RefusalError.because("world.memory_off", WORDS)
        if len(outline.corrections) >= MOST_CORRECTIONS:
            raise RefusalError.because("world.too_many", WORDS, most=MOST_CORRECTIONS)
        new = Correction(
            server=story.server,
            room=story.room,
            account=caller.author.id,
            at=0,
            last=0,
            text=text,
            topic=what,
            name=name,
            story=story.key,
            seen_by=self._present(caller, story),
            missed_by=story.away,
        )
        new = await (self._of_summary(new, story, whole) if what == "summary" else self._of_item(new, story, outline))
        await self.hearth.records.keep(new)
        if old := [one.id for one in outline.corrections if _subject(one) == _subject(new)]:
            await self.hearth.records.erase(where.one_of("id", old))
        knowers = [one.name for one in self.hearth.casts.at(caller.room) if new.is_known_to(one.id)]
        return Done("world.corrected", {"topic": what, "name": name, "text": text, "knowers": knowers}, catalogue=WORDS)

    async def names(self, caller: Caller, values: Mapping[str, Any]) -> Sequence[str]:
        if not (story := self.stories.at(caller.room.id)) or not caller.may_read_back:
            return []
        items = (await self.chronicle.outline(story)).only(sight_of(caller, story)).items
        return [item.name for item in items if item.name and values.get("what") in (None, item.topic)]

    def _present(self, caller: Caller, story: Story) -> list[str]:
        here = self.hearth.casts.at(caller.room).personas if story.present is None else story.present
        return story.with_narrator(here)

    async def _of_item(self, new: Correction, story: Story, outline: Outline) -> Correction:
        """It is known to those who knew the item, or if that is new to those who are present."""
        if not new.name and new.topic not in SINGLE:
            raise RefusalError.because("world.needs_name", WORDS, option="name", topic=new.topic)
        if len(new.text) > STATE_LENGTH:
            raise RefusalError.because("world.too_long", WORDS, option="text", most=STATE_LENGTH)
        key = key_of(new.topic, new.name)
        if old := next((one for one in outline.items if key_of(one.topic, one.name) == key), None):
            if new.topic not in SINGLE:  # whoever is here knows where and when it is
                new = replace(new, seen_by=story.with_narrator(old.origin.seen_by), missed_by=old.origin.missed_by)
        elif not new.text:
            raise RefusalError.because("world.no_such_item", WORDS, option="text")
        latest = map(position_of, await self.chronicle.beats(story, limit=1))
        at, last = max([(0.0, 0), *latest, *outline.marks])
        return replace(new, at=at, last=last)

    async def _of_summary(self, new: Correction, story: Story, whole: Seen) -> Correction:
        """It may tell of anything so far, so it is known only to those who missed nothing."""
        if not new.text:
            raise RefusalError.because("world.needs_summary", WORDS, option="text")
        parts, reading = whole.outline.summary, Reading(self.hearth.records.retracted)
        told = [*parts, *whole.loose]
        await reading.add_records(self.hearth.records, told)
        seen_by = set(new.seen_by).intersection(*(part.seen_by for part in told))
        at, last = max((part.position for part in parts), default=(0.0, 0))
        return replace(
            new,
            at=at,
            last=last,
            seen_by=story.with_narrator(seen_by),
            missed_by=sorted(set(new.missed_by).union(*(part.missed_by for part in told))),
            echoes=reading.echoes_in(new.text),  # players' words in it still go when they are taken back
        )


def _subject(one: Correction) -> object:
    return key_of(one.topic, one.name), {*one.seen_by}, {*one.missed_by}
