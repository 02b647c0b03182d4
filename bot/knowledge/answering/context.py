"""The documents as a source of context: finding passages for a reply, and citing those that it drew on."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from bot.api import DISTRESS, Echo, Hearth, Persona, Reach, Reply, Source, Style, Turn
from bot.events import ANY_WORD
from bot.knowledge.answering.asking import STALE_SECONDS, query_of
from bot.knowledge.answering.citing import citation, drawn_on, without_mark
from bot.knowledge.answering.leads import Leads
from bot.knowledge.answering.quoting import quote
from bot.knowledge.finding.finder import LIKELY, RELATED, Finder, Finding, Found
from bot.knowledge.words import WORDS
from bot.text.echoes import Passage
from bot.text.words import terms

EXCHANGES_KEPT = 1000
EXACT = Style(temperature=0.3)  # at 1, a small model makes up commands and prices


@dataclass
class Answering:
    hearth: Hearth
    finder: Finder
    leads: Leads
    # By room, asker and persona: when they last spoke, and what was cited.
    _cited: LRUCache[tuple[str, str, str], tuple[float, Sequence[Found]]] = field(
        default_factory=lambda: LRUCache(EXCHANGES_KEPT)
    )

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        if not turn.answers_a_message or DISTRESS in turn.intents or not await self.finder.has_any(turn.room.server):
            return ""
        reach = await self.hearth.memory.visibility.reach(turn.room, persona.id)
        finding, exchange = await self._search(turn, reach), (turn.room.id, turn.said.author.id, persona.id)
        related = [one for one in finding.passages if one.confidence >= RELATED]
        if lead := await self._standing(self.leads.get((turn.said.id, persona.id), ()), reach):
            led = {one.excerpt.id for one in lead}
            related = [*lead, *(one for one in related if one.excerpt.id not in led)]
            finding = replace(finding, confidence=max(one.confidence for one in related))
        if not related:  # "and who do I write to?" finds nothing, though the passage just cited may say
            related = [one._replace(confidence=0) for one in await self._just_cited(exchange, turn.said.at, reach)]
        is_tiny = self.hearth.gateway.has_weak_writer(persona.chat_model)
        paragraph, shown = quote(await self._read(turn, related), tokens, is_tiny=is_tiny)
        if finding.confidence >= LIKELY and persona.style.temperature is None:
            turn.outbox.styles.insert(0, EXACT)  # first, so that a scene's own wins

        is_verbatim = is_tiny and self.hearth.casts.at(turn.room).mode == "help"
        consulted = _Consulted(turn, persona, replace(finding, passages=shown), is_verbatim)

        def finish(reply: Reply) -> Reply:
            reply, cited = consulted.finish(reply)
            self._cited[exchange] = turn.said.at, cited
            return reply

        turn.outbox.finishers.append(finish)
        turn.outbox.screens.add(without_mark)
        return paragraph

    async def _just_cited(self, exchange: tuple[str, str, str], now: float, reach: Reach) -> list[Found]:
        at, cited = self._cited.get(exchange, (now, ()))
        return await self._standing(cited, reach) if now - at < STALE_SECONDS else []

    async def _standing(self, found: Sequence[Found], reach: Reach) -> list[Found]:
        """Those that still stand, and may still be seen here."""
        if not found:
            return []
        standing = await self.finder.shelf.in_reach(reach)
        return [one for one in found if one.document in standing]

    async def _search(self, turn: Turn, reach: Reach) -> Finding:
        """With a search query, the member's own words are tried too: some documents may be in their language."""
        queries = dict.fromkeys(query_of(one, self.hearth) for one in (turn, replace(turn, route=None)))
        findings = await asyncio.gather(*(self.finder.find(query, reach) for query in queries))
        return max(findings, key=lambda one: one.confidence)

    async def _read(self, turn: Turn, passages: Sequence[Found]) -> list[Found]:
        """Those that may still be shown. The turn learns whose messages they are made of."""
        records, chatted = self.hearth.records, [one for one in passages if not one.document.is_written]
        said = [_as_from(one, await records.sources_of(one.excerpt.id), one.excerpt.at) for one in chatted]
        current = await turn.reading.add_records(records, [one.excerpt for one in passages])
        # Last, since a word is put down to the last passage that holds it, and these name the document too.
        turn.reading.add(*(words for one, words in zip(chatted, said, strict=True) if one.excerpt in current))
        return [one for one in passages if one.excerpt in current]


@dataclass
class _Consulted:
    """What one prompt was shown."""

    turn: Turn
    persona: Persona
    finding: Finding
    is_verbatim: bool  # a tiny model's wrong answer would look checked with a citation under it

    def finish(self, reply: Reply) -> tuple[Reply, list[Found]]:
        """The reply with its citations, and the passages that they name."""
        text = without_mark(reply.text)
        cited = self._drawn_on(text) if text == reply.text and reply.outcome == "answered" else []
        if self.is_verbatim and reply.outcome == "answered" and not reply.has_acted and (best := self._best()):
            text, cited = WORDS.say("answering.verbatim", lines=best.excerpt.text.splitlines()), [best]
        self.turn.reading.add(*map(_as_from, cited))  # not all that were shown, or role-play would go with a document
        self.turn.trace.add(notes=(self._note(cited),))
        return replace(reply, text=text or WORDS.say("answering.no_answer")).citing(*map(citation, cited)), cited

    def _best(self) -> Found | None:
        """Of those that likely answer. A moderator's word outranks the documents."""
        trusted = [one for one in self.finding.passages if one.is_trusted and self._has_a_subject()]
        return min(trusted, key=lambda one: one.excerpt.standing != "moderator", default=None)

    def _drawn_on(self, text: str) -> list[Found]:
        is_likely = self.finding.confidence >= LIKELY and self._has_a_subject()
        return drawn_on(text, self.turn.said.text, self.finding.passages, is_likely=is_likely)

    def _has_a_subject(self) -> bool:
        """A bare "thanks" finds whatever the question before it found."""
        return bool(set(terms(self.turn.said.text)) - set(terms(" ".join(self.persona.names))))

    def _note(self, cited: Sequence[Found]) -> str:
        passages = [
            {
                # A thread's title is a member's words, which the stored note would outlast.
                "citation": citation(one, with_link=False, with_heading=one.document.is_written),
                "confidence": one.confidence,
                "is_cited": one in cited,
            }
            for one in self.finding.passages
        ]
        confidence = self.finding.confidence
        return WORDS.say("answering.searched", persona=self.persona.name, confidence=confidence, passages=passages)


def _as_from(found: Found, sources: Sequence[Source] = (), at: float = 0) -> Passage:
    """A reply that repeats its words goes with its document, and with any of these."""
    origins = (Source(found.document.reference, None), *sources)
    return Passage(found.excerpt.words, tuple(Echo(ANY_WORD, *one) for one in origins), at)
