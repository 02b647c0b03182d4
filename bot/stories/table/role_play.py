"""What a persona is told when it writes in a story. It follows the history, so the cached prefix stays as it is."""

from dataclasses import dataclass
from itertools import takewhile

from bot.api import Author, Hearth, Persona, Turn, label
from bot.stories.kinds import Story
from bot.stories.log import Log
from bot.stories.stories import Stories
from bot.stories.words import prompt

MOST_NAMES = 12
RECENT_BEATS = 30  # in which players are looked for after a move


@dataclass
class RolePlay:
    hearth: Hearth
    stories: Stories
    log: Log

    async def brief(self, turn: Turn, persona: Persona, _tokens: int) -> str:
        if not (story := self.stories.at(turn.room.id)) or turn.origin == "errand":
            return ""
        scenes, cast = self.hearth.engine.scenes, self.hearth.casts.at(turn.room)
        note = await self.stories.note_of(story)
        notes = await turn.reading.add_records(self.hearth.records, [note] if note else [])
        seen = [*scenes.history(turn, persona.id), *(() if turn.origin == "cue" else turn.fragments)]
        people = [one.author for one in reversed(seen) if not one.author.is_bot]
        people += await self._yet_to_post(turn, story, persona, {one.id for one in people})
        waiting = [one.author for one in takewhile(lambda one: not one.author.persona, reversed(seen))]
        characters = [one for one in cast if one.id not in (persona.id, story.narrator)]
        company, is_narrator = [one.name for one in characters if story.has(one.id)], persona.id == story.narrator
        # A player's line is cut under any of their names. The cast's come last, as a namesake is labelled apart.
        theirs = {name: False for one in people for name in (one.name, one.label, label(one, cast))}
        turn.outbox.voices |= theirs | dict.fromkeys(company if is_narrator else (), True)
        turn.outbox.voices.pop(persona.name, None)
        is_tiny = self.hearth.gateway.has_weak_writer(persona.chat_model)
        return prompt(
            "role_play",
            is_narrator=is_narrator,
            may_hand_over=not is_tiny,
            waiting=[*dict.fromkeys(label(one, cast) for one in reversed(waiting) if not one.is_bot)][:MOST_NAMES],
            players=[*dict.fromkeys(label(one, cast) for one in people if one.id not in story.away)][:MOST_NAMES],
            company=company[:MOST_NAMES],
            absent=[one.name for one in characters if not story.has(one.id)][:MOST_NAMES],
            note=notes[0].text if notes else "",
        )

    async def _yet_to_post(self, turn: Turn, story: Story, persona: Persona, here: set[str]) -> list[Author]:
        """The players who wrote in a room that the story has moved from, and not in this one. Latest first."""
        hearth, found = self.hearth, dict[str, Author]()
        for beat in reversed(await self.log.beats(story, last=RECENT_BEATS)):
            is_theirs = beat.account and beat.account not in here and beat.room != turn.room.id
            if is_theirs and beat.is_known_to(persona.id):
                bots = hearth.choices.at(hearth.venue.room(beat.room) or turn.room).bots
                if beat.account not in bots:
                    found.setdefault(beat.account, Author(id=beat.account, name=beat.speaker))
        return list(found.values())
