"""Reading what is stored of a story's course."""

from typing import NamedTuple

from cachetools import LRUCache

from bot.api import Caller, Records, where
from bot.stories.kinds import Beat, Story
from bot.stories.log import CACHED_STORIES, Log
from bot.stories.rights import sight_of
from bot.stories.world.kinds import Chapter, Correction, Position
from bot.stories.world.outline import Outline

MOST_LOOSE = 1000  # beats that are read for one prompt, where no model has made chapters of them


class Seen(NamedTuple):
    """As much of a story as one member may see."""

    outline: Outline
    loose: list[Beat]  # the latest that are in no chapter, oldest first


class _Read(NamedTuple):
    edition: object = None
    ids: frozenset[int] = frozenset()  # of all the server's chapters
    outline: Outline = Outline((), ())


class Chronicle:
    def __init__(self, records: Records, log: Log) -> None:
        self._log = log
        self._records = records
        self._read: LRUCache[str, _Read] = LRUCache(CACHED_STORIES)

    async def outline(self, story: Story) -> Outline:
        """The same object for as long as nothing changes, so that what is worked out from it is kept."""
        records, cache = self._records, self._read  # what is read across a `forget` goes into the old cache
        edition, (cached, ids, outline) = await records.tally(Chapter, story.server), cache.get(story.key, _Read())
        chapters, its = outline.chapters, where.detail("story", story.key)
        if cached != edition:
            old = ids
            ids = frozenset(await records.ids(where.equal(server=story.server, persona=""), where.of_kind(Chapter)))
            new = await records.picked(Chapter, where.one_of("id", ids - old), its)
            chapters = [*new, *(one for one in chapters if one.id in ids)]
        corrections = (await records.of(Correction, its, server=story.server, persona=""))[::-1]
        if (chapters, corrections) != (outline.chapters, outline.corrections):
            outline = Outline(chapters, corrections)
        cache[story.key] = _Read(edition, ids, outline)
        return outline

    async def seen_by(self, caller: Caller, story: Story) -> Seen:
        """Raises RefusalError if they may see none of it."""
        may_see, outline = sight_of(caller, story), await self.outline(story)
        loose = await self.beats(story, outside=outline, limit=MOST_LOOSE)
        return Seen(outline.only(may_see), [*filter(may_see, loose)])

    async def beats(self, story: Story, *, limit: int | None = None, outside: Outline | None = None) -> list[Beat]:
        """The latest, oldest first."""
        return sorted(
            await self._log.beats(story, last=limit, outside=outside.told if outside else ()), key=position_of
        )

    def forget(self) -> None:
        self._read = LRUCache(CACHED_STORIES)


def position_of(beat: Beat) -> Position:
    return beat.at, beat.id
