"""What a persona is told of the story so far. It calls no model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from bot.api import Persona, Prelude, Records, Turn
from bot.stories.kinds import Beat, Story, Witnessed
from bot.stories.stories import Stories
from bot.stories.words import prompt
from bot.stories.world.chronicle import MOST_LOOSE, Chronicle, position_of
from bot.stories.world.fitting import chosen, cost, foremost, line_of
from bot.stories.world.outline import Outline

RECENT = 8  # beats that are shown word for word even if a chapter has them, as after a move
HEADING_TOKENS = 25


@dataclass
class Recollection:
    records: Records
    stories: Stories
    chronicle: Chronicle

    async def brief(self, turn: Turn, persona: Persona, tokens: int) -> str:
        if not (story := self.stories.at(turn.room.id)):
            return ""
        outline = await self.chronicle.outline(story)
        if turn.retake:  # the reply that is to be replaced is still in the log
            outline = outline.before((turn.said.at, 0))
        loose, recent = await self._beats(turn, story, outline, persona)
        if loose or recent:
            room = min(tokens, HEADING_TOKENS + cost(*map(line_of, (*loose, *recent))))
            turn.outbox.preludes.append(
                Prelude(room, partial(self._bridge, turn, loose, recent, room - HEADING_TOKENS))
            )

        outline = outline.known_to(persona.id)
        items = foremost(outline.items, tokens * 2 // 5 - HEADING_TOKENS // 2, turn.said.text)
        spare = tokens - cost(*(item.line for item in items)) - HEADING_TOKENS
        parts = chosen(outline.summary, lambda part: part.text, spare, turn.said.text)
        read: dict[int, Witnessed] = {one.id: one for one in (*(i.origin for i in items), *(p for p, _ in parts))}
        shown = {one.id for one in await turn.reading.add_records(self.records, list(read.values()))}
        return prompt(
            "world",
            summary=[text for part, text in parts if part.id in shown],
            items=[item.line for item in items if item.origin.id in shown],
        )

    async def _beats(
        self, turn: Turn, story: Story, outline: Outline, persona: Persona
    ) -> tuple[list[Beat], list[Beat]]:
        """Those that no chapter tells of, and the latest that one does."""
        own = {one.id for one in turn.fragments}

        def is_known(beat: Beat) -> bool:
            is_later = turn.retake and beat.at >= turn.said.at
            return beat.is_known_to(persona.id) and beat.event not in own and not is_later

        loose = await self.chronicle.beats(story, outside=outline, limit=MOST_LOOSE)
        untold = {beat.id for beat in loose}
        recent = [beat for beat in await self.chronicle.beats(story, limit=RECENT) if beat.id not in untold]
        return [*filter(is_known, loose)], [*filter(is_known, recent)]

    async def _bridge(
        self, turn: Turn, loose: Sequence[Beat], recent: Sequence[Beat], tokens: int, in_sight: Collection[str]
    ) -> str:
        """Whatever lies between the summary and the messages that fitted."""
        unseen = [beat for beat in loose if beat.event not in in_sight]
        lines = chosen(unseen, line_of, tokens, turn.said.text)
        is_partial, spare = len(lines) < len(unseen), tokens - cost(*(text for _, text in lines))
        lines += chosen([beat for beat in recent if beat.event not in in_sight], line_of, spare)
        shown = {one.id for one in await turn.reading.add_records(self.records, [beat for beat, _ in lines])}
        texts = [text for beat, text in sorted(lines, key=lambda pair: position_of(pair[0])) if beat.id in shown]
        return prompt("earlier_beats", lines=texts, is_partial=is_partial) if texts else ""
