"""The way from a question to the passages that answer it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from bot.api import Reach, where
from bot.knowledge.finding.weighing import Evidence
from bot.knowledge.kinds import Document, Excerpt
from bot.knowledge.shelf import Shelf
from bot.store.record import record_in
from bot.store.vectors import with_vectors
from bot.text.words import terms

if TYPE_CHECKING:
    from bot.knowledge.finding.gathering import Meaning
    from bot.memory.search.meaning import Signs

RELATED, LIKELY = 0.2, 0.5  # confidence: worth showing to a model; more likely than not to answer
LONGEST, LONGEST_EARLIER = 2000, 400  # characters of a question, and of each line before it
EARLIER_LINES, MOST_TERMS = 3, 48


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    earlier: Sequence[str] = ()  # the lines that led up to it, oldest first
    title: str = ""  # of its thread


class Found(NamedTuple):
    excerpt: Excerpt
    document: Document
    confidence: float  # that it answers, from 0 to 1

    @property
    def is_trusted(self) -> bool:
        """It likely answers, and is no hearsay, which may be the same question from somebody else, or a lie."""
        return self.confidence >= LIKELY and self.excerpt.standing != "member"


@dataclass(frozen=True, slots=True)
class Finding:
    passages: Sequence[Found] = ()  # the best first
    confidence: float = 0  # that the documents answer, from 0 to 1


class Candidate(NamedTuple):
    excerpt: Excerpt
    document: Document
    evidence: Evidence


class Finder:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self._signs: Signs | None = None

    async def has_any(self, server: str) -> bool:
        """Cheap enough to ask for every reply."""
        return bool(await self.shelf.documents(server))

    async def find(self, query: Query, reach: Reach, limit: int = 5) -> Finding:
        """Among the documents of the rooms in reach that its persona knows. With no persona, among all of them."""
        candidates = await self.candidates(query, reach, limit)
        found = [Found(one.excerpt, one.document, one.evidence.confidence) for one in candidates]
        related = [one for one in found if one.confidence >= RELATED]
        first = [one for one in related if one.excerpt.standing == "moderator"]
        if any(one.excerpt.standing == "member" for one in found):  # however often it is said, it hides no document
            first += [one for one in related if one.excerpt.standing == "document"][:1]
        found = [*first, *(one for one in found if one not in first)]
        return Finding(found[:limit], max((one.confidence for one in found[:limit]), default=0))

    async def candidates(self, query: Query, reach: Reach, at_least: int) -> list[Candidate]:
        """The best first, whatever their standing."""
        question, context = _question_and_context(query)
        documents = {one.edition: one for one in await self.shelf.in_reach(reach)}
        if not documents or not (asked := _terms(question)):
            return []
        signs = await self._load_numpy()
        from bot.knowledge.finding.gathering import Gathering

        index, search = self.shelf.index(reach.server, frozenset(documents)), self.shelf.search
        gathering = Gathering(index, asked, _terms(context))
        meaning, _ = await asyncio.gather(self._meaning(question, context), gathering.read_words())
        held = search.vectors.held(index.scope) if search else {}
        await gathering.read_meaning(meaning, signs, held)

        # The index only proposes. What may be seen, and what still exists, is for this query to say.
        seen = replace(reach, persona="", account=None).condition & where.is_a(Excerpt)
        ids = await gathering.promising(at_least)
        rows = await with_vectors(self.shelf.records.database, ids, seen, meaning.model if meaning else "")
        rows = [row for row in rows if row.details["edition"] in documents]
        evidence = gathering.evidence({row.id: row.vector or held.get(row.id) for row in rows})
        excerpts = (cast(Excerpt, record_in(row)) for row in rows if row.id in evidence)
        found = [Candidate(one, documents[one.edition], evidence[one.id]) for one in excerpts]
        # While only some have vectors, their ranks are on two scales.
        is_mixed = len({one.evidence.alone is None for one in found}) > 1
        return sorted(found, key=lambda one: -(one.evidence.confidence if is_mixed else one.evidence.rank))

    async def _meaning(self, question: str, context: str) -> "Meaning | None":
        from bot.knowledge.finding.gathering import Meaning

        if not (search := self.shelf.search):
            return None
        # The question first, since the embedder reads only so far.
        vectors = await search.embedder.promptly([question, f"{question}\n{context}"] if context else [question])
        return None if vectors is None else Meaning(search.embedder.model, vectors[0], vectors[-1])

    async def _load_numpy(self) -> "Signs":
        """It should delay neither start-up nor the event loop."""
        if not self._signs:
            await asyncio.to_thread(import_module, "bot.knowledge.finding.gathering")
            from bot.memory.search.meaning import Signs

            self._signs = Signs()
        return self._signs


def _question_and_context(query: Query) -> tuple[str, str]:
    """A thread's title is a part of the question that opens it, and the background to later ones."""
    if not query.earlier:
        return f"{query.title}\n{query.text}".strip()[:LONGEST], ""
    lines = (line[:LONGEST_EARLIER] for line in (query.title, *query.earlier[-EARLIER_LINES:]))
    return query.text[:LONGEST], "\n".join(filter(None, lines))


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text)))[:MOST_TERMS]
