"""Choosing a character, and letting the cast see a dice bot."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any

from bot.api import Caller, Done, Hearth, Option, Refusal, Result, Tag, command, label, plain_name
from bot.controls.rooms import Where, place_of
from bot.events import TERMINAL
from bot.prompts.speakers import MARK, NAMELESS, look_alike
from bot.routing.reflex.screen import LocalScreen
from bot.stories.players.characters import Character, Characters
from bot.stories.rights import is_game_master
from bot.stories.stories import Stories
from bot.stories.words import WORDS, Worded
from bot.traits.vetting import Screen, passes

MAX_NAME, MAX_SHEET = 40, 1000
MAX_BOTS = 10  # in one place

Whose = Annotated[str | None, Option("A character's name; by default your own", suggest="names", most=MAX_NAME)]


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    member: str
    description: str


@dataclass(frozen=True, kw_only=True)
class SheetShown(Worded):
    code: str = "players.shown"
    sheet: Sheet | None
    others: tuple[str, ...] = ()


@dataclass
class PlayerCommands:
    hearth: Hearth
    characters: Characters
    stories: Stories
    _naming: asyncio.Lock = field(default_factory=asyncio.Lock)

    @command("character set", needs="consent")
    async def set(
        self,
        caller: Caller,
        name: Annotated[str, Option("What the cast calls you here", most=MAX_NAME)],
        description: Annotated[
            str | None, Option("Who your character is. Everybody here can read it", most=MAX_SHEET)
        ] = None,
    ) -> Result:
        """Play a character in this channel and its threads."""
        room, author, old = caller.room, caller.author, self.characters.of(caller.author.id, caller.room)
        if label(replace(author, character=name), self.hearth.casts.of(room.server)).endswith(MARK):
            return Refusal("players.name_reserved", catalogue=WORDS)
        if (name := plain_name(name)) == NAMELESS:
            return Refusal("players.name_blank", catalogue=WORDS)
        sheet = " ".join(description.split()) if description else old.text if old and old.name == name else ""
        tag = Tag(server=room.server, member=author.id, persona="", purpose="screen")
        if not await passes(f"{name}: {sheet}", self._screen(), tag):
            return Refusal("players.screened_out", catalogue=WORDS)
        async with self._naming:
            if self.hearth.privacy.access.shuts_out(author):  # they may have opted out meanwhile
                return Refusal("commands.opted_out")
            if any(one.account != author.id and look_alike(name, one.name) for one in self.characters.met_from(room)):
                return Refusal("players.name_taken", catalogue=WORDS)
            new = await self.characters.set(
                room, author.id, author.name, name, sheet, self.hearth.scheduler.clock.now()
            )
        return SheetShown(code="players.set", sheet=_sheet(new))

    @command("character show")
    async def show(self, caller: Caller, name: Whose = None) -> Result:
        """See a character's sheet, and who else is played here."""
        if not (found := self._find(caller, name)) and name:
            return Refusal("players.no_such_character", catalogue=WORDS)
        others = tuple(one.name for one in self.characters.at(caller.room) if one != found)
        return SheetShown(sheet=_sheet(found) if found else None, others=others)

    @command("character clear")
    async def clear(self, caller: Caller, name: Whose = None) -> Result:
        """Stop playing your character here. The game master or a moderator may clear anybody's."""
        if not (found := self._find(caller, name)):
            return Refusal("players.no_such_character" if name else "players.not_playing", catalogue=WORDS)
        story = self.stories.at(caller.room.id)
        may_clear_any = is_game_master(caller, story) if story else caller.is_moderator
        if found.account != caller.author.id and not may_clear_any:
            return Refusal("players.not_yours", catalogue=WORDS)
        await self.characters.set(caller.room, found.account, found.member, "", "", self.hearth.scheduler.clock.now())
        return Done("players.cleared", {"name": found.name}, catalogue=WORDS)

    @command("channel dicebot", rank="manager")
    async def dice_bot(
        self,
        caller: Caller,
        bot: Annotated[str, Option("The bot's @mention or id", most=40, tidy=lambda text: text.strip("<@!> "))],
        seen: Annotated[bool, Option("Whether the cast sees it; by default it does")] = True,
        where: Where = "channel",
    ) -> Result:
        """Let the cast see a dice bot's messages. Personas never reply to them."""
        hearth, place = self.hearth, place_of(caller, where)
        if not (bot.isascii() and bot.isdecimal()) and caller.room.server != TERMINAL:
            return Refusal("players.not_an_id", catalogue=WORDS)
        if seen and bot in hearth.settings.blocked_members:
            return Refusal("players.bot_blocked", catalogue=WORDS)
        if seen and sum((hearth.choices.own(*place).bots | {bot: True}).values()) > MAX_BOTS:
            return Refusal("players.too_many_bots", {"most": MAX_BOTS}, catalogue=WORDS)
        await hearth.choices.change(*place, lambda old: {"bots": old.bots | {bot: seen}})
        hearth.engine.scenes.drop_unseen(bot)
        here = [key for key, is_seen in hearth.choices.at(caller.room).bots.items() if is_seen]
        return Done("players.bot_set", {"bot": bot, "seen": seen, "where": where, "here": here}, catalogue=WORDS)

    async def names(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        return [one.name for one in self.characters.at(caller.room)]

    def _screen(self) -> Screen:
        classifier = self.hearth.engine.router.classifier
        if self.hearth.gateway.models.is_cautious:
            return LocalScreen(classifier.reflex).accepts_fact
        return partial(classifier.accepts, kind="persona")

    def _find(self, caller: Caller, name: str | None) -> Character | None:
        if not name:
            return self.characters.of(caller.author.id, caller.room)
        return next((one for one in self.characters.at(caller.room) if look_alike(name, one.name)), None)


def _sheet(character: Character) -> Sheet:
    return Sheet(character.name, character.member, character.text)
