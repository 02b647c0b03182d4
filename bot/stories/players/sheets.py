"""The players' sheets, as a paragraph of the prompt."""

from dataclasses import dataclass

from bot.api import Hearth, Persona, Turn, clip, estimate_tokens
from bot.personas.names import fold
from bot.stories.players.characters import Characters
from bot.stories.stories import Stories
from bot.stories.words import prompt

MOST_SHEETS = 8
LEAST_TOKENS = 20  # of one sheet


@dataclass
class Sheets:
    hearth: Hearth
    characters: Characters
    stories: Stories

    async def brief(self, turn: Turn, _persona: Persona, tokens: int) -> str:
        """Of whoever is being answered, and then of those who spoke last."""
        if not (playing := self.characters.at(turn.room)):
            return ""
        self._keep_voices(turn, [one.name for one in playing])
        story, scene = self.stories.at(turn.room.id), self.hearth.engine.scenes[turn.room.id]
        absent = {*(story.away if story else ()), *self.hearth.privacy.access.blocked}
        spoke = {one.author.id: index for index, one in enumerate([*scene.events, turn.said])}
        playing = sorted(
            (one for one in playing if one.account not in absent), key=lambda one: -spoke.get(one.account, -1)
        )
        while playing := playing[:MOST_SHEETS]:
            spare = tokens - estimate_tokens(_paragraph([(one.name, "…") for one in playing]))
            if (each := spare // len(playing)) >= LEAST_TOKENS:
                shown = await turn.reading.add_records(self.hearth.records, playing)
                return _paragraph([(one.name, clip(one.text, each)) for one in shown]) if shown else ""
            playing.pop()
        return ""

    def _keep_voices(self, turn: Turn, names: list[str]) -> None:
        """No reply has a line under a player's character, or under a part of its name, though they are yet to post."""
        cast = self.hearth.casts.at(turn.room)
        taken = {*cast.first_names, *(fold(name) for persona in cast for name in persona.names)}
        turn.outbox.voices |= {
            part: False for name in names for part in (name, *name.split()) if fold(part) not in taken
        }


def _paragraph(sheets: list[tuple[str, str]]) -> str:
    return prompt("sheets", sheets=sheets)
