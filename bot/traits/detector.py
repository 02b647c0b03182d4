"""After-work: listening to an answered turn for a request to behave differently."""

from contextlib import suppress
from dataclasses import dataclass, replace

import structlog

from bot.events import MESSAGE
from bot.llm import ModelError
from bot.personas import Casts, Persona
from bot.scenes import Scenes
from bot.traits.changes import ALL_MEMBERS, Asker, Change, Character, Learned, TraitError
from bot.traits.guards import own_words
from bot.traits.ledger import Ledger
from bot.traits.telling import note, undo_button
from bot.traits.tiers import NoRequestError, Tiers
from bot.turns import Turn
from bot.venue import Button, Post, Venue, VenueError
from bot.wording import say

log = structlog.get_logger()


@dataclass
class Detector:
    tiers: Tiers
    ledger: Ledger
    casts: Casts
    scenes: Scenes
    venue: Venue

    async def listen(self, turn: Turn) -> None:
        replies = [spoken.reply for spoken in turn.life.spoken]
        if any(reply.outcome != "answered" or (reply.route and reply.route.is_small_talk) for reply in replies):
            return  # what a persona turned down, or passed on, is no more to be had as a trait
        turn.reading.add_events(turn.fragments)
        author = turn.event.author
        is_in_person = not (author.is_bot or author.persona or author.character)
        asker, text = Asker(author, turn.room, messages=turn.fragments), own_words(turn.said.text)
        if not (turn.is_prompted and is_in_person and turn.event.kind == MESSAGE and self.ledger.is_open_to(asker)):
            return
        for persona in self._addressed(turn, text):
            character = await self.ledger.character(asker, persona, turn.reading)
            try:
                trait = await self.tiers.read(text, character, self._others(turn), turn.tag("traits", persona))
                if change := await self._apply(asker, character, trait):
                    await self._say(turn, note(persona.name, change, turn.room), undo_button(change))
            except NoRequestError as reason:
                log.debug("trait.dismissed", persona=persona.id, reason=str(reason))
                continue
            except TraitError as refusal:
                await self._say(turn, say("traits.not_changed", persona=persona.name, why=str(refusal)))
            except ModelError as error:
                log.warning("trait.unread", persona=persona.id, cause=repr(error))
            return  # one request touches one trait

    def _addressed(self, turn: Turn, text: str) -> list[Persona]:
        """Those who answered the human, and not those who then answered a persona."""
        cast = self.casts.at(turn.room)
        speakers = list(dict.fromkeys(reply.author.persona for reply in turn.replies))
        named = cast.named_in(replace(turn.said, text=text))
        only_quoted = set(cast.named_in(turn.said)) - set(named)
        keys = [key for key in speakers if key in named or (key == speakers[0] and key not in only_quoted)]
        return [cast.personas[key] for key in keys if key in cast.personas]

    def _others(self, turn: Turn) -> set[str]:
        people = (event.author.label for event in self.scenes[turn.room.id].events)
        personas = (name for persona in self.casts.at(turn.room) for name in persona.names)
        return {*people, *personas, *turn.event.pinged} - {turn.event.author.label}

    async def _apply(self, asker: Asker, character: Character, trait: Learned) -> Change | None:
        if trait.key in character.own:  # a manager's own trait would hide a change to the server's from them
            asker = replace(asker, just_me=True)
        is_shared = asker.member == ALL_MEMBERS
        old = (character.shared if is_shared else character.own).get(trait.key)
        has_another_beneath = character.is_core(trait.name) or (not is_shared and trait.key in character.shared)
        if old and old.strength and not trait.strength and not has_another_beneath:
            return await self.ledger.remove(asker, character.persona, trait.name)
        return await self.ledger.set(asker, character.persona, replace(trait, masks=bool(old and old.masks)))

    async def _say(self, turn: Turn, text: str, *buttons: Button) -> None:
        with suppress(VenueError):  # the change stands, and /trait history shows it
            await self.venue.post(turn.room, Post(text=text, buttons=buttons, is_small_print=True))
