"""A few words of the documents in reach, from which a model can tell their language."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex

from bot.api import Casts, Turn, Visibility, where
from bot.judgements.search_query import MOST_SAMPLES, SAMPLE_CHARACTERS
from bot.knowledge.kinds import Document, Excerpt, edition_token
from bot.knowledge.shelf import Shelf

LOOKED_AT = 4  # passages of each document, since some are all code or figures
LOOKED_AT_IN_CHAT = 40  # since most may be members', which are never shown

_PROSE = regex.compile(r"\p{L}[\p{L}\p{M} ,'’、，]*")


@dataclass
class Samples:
    shelf: Shelf
    visibility: Visibility
    casts: Casts

    async def of(self, turn: Turn) -> list[str]:
        shelf = self.shelf
        if not (documents := await self._in_reach(turn)):
            return []
        depths = {one.edition: LOOKED_AT if one.is_written else LOOKED_AT_IN_CHAT for one in _spread(documents)}
        editions = frozenset(depths)
        index = shelf.index(turn.room.server, editions)
        ids = [one for edition in editions for one in await index.some(edition_token(edition), depths[edition])]
        excerpts = await shelf.records.picked(Excerpt, where.one_of("id", ids))
        excerpts = [one for one in excerpts if one.standing != "member"]  # they could steer how others are classified
        # One of each document: the last, which has the most prose.
        best = {one.edition: one for one in sorted(excerpts, key=lambda one: len(_prose(one.text)))}
        shown = await turn.reading.add_records(shelf.records, [best[one] for one in sorted(editions) if one in best])
        return list(filter(None, (_prose(one.text) for one in shown)))

    async def _in_reach(self, turn: Turn) -> list[Document]:
        if not await self.shelf.documents(turn.room.server):
            return []
        reach = await self.visibility.reach(turn.room, "")
        cast = {persona.id for persona in self.casts.at(turn.room)}
        return [one for one in await self.shelf.in_reach(reach) if not one.personas or cast & {*one.personas}]


def _spread(documents: list[Document]) -> Iterable[Document]:
    """Files and pages where there are any, since a channel may be in whatever its last writer spoke."""
    documents = [one for one in documents if one.is_written] or documents
    return documents[:: -(-len(documents) // MOST_SAMPLES)]


def _prose(text: str) -> str:
    """Its longest stretch of plain words, so with no markup, code or figures."""
    longest: str = max(_PROSE.findall(text), key=len, default="")
    return (longest if len(longest) <= SAMPLE_CHARACTERS else longest[:SAMPLE_CHARACTERS].rsplit(" ", 1)[0]).strip()
