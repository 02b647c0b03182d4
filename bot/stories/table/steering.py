"""The game master's settings."""

import re
from dataclasses import dataclass
from typing import Annotated

from bot.agents import is_agent
from bot.api import Caller, Done, Hearth, Option, Persona, RefusalError, command
from bot.stories.kinds import Story
from bot.stories.log import Log
from bot.stories.rights import Rights, is_game_master
from bot.stories.stories import Stories
from bot.stories.table.screening import screen
from bot.stories.words import WORDS, Worded

MAX_NOTE = 1000

Character = Annotated[Persona | None, Option("A character")]
Player = Annotated[str | None, Option("A player's name or @mention; with neither option, you", most=100)]


@dataclass(frozen=True, kw_only=True)
class Status(Worded):
    code: str = "table.status"
    game_master: str | None  # an account
    narrator: str | None
    has_lost_narrator: bool  # the persona was removed or disabled
    present: tuple[str, ...]
    absent: tuple[str, ...]
    away: tuple[str, ...]  # accounts
    names_summon: bool
    has_note: bool
    note: str | None  # for a game master only, since it may hold the plot
    remembers: bool
    may_steer: bool  # whether the caller has a game master's rights


@dataclass
class SteeringCommands:
    hearth: Hearth
    stories: Stories
    log: Log
    rights: Rights

    @command("scene narrator")
    async def narrator(
        self,
        caller: Caller,
        persona: Annotated[Persona | None, Option("Who narrates; leave it out for nobody")] = None,
        names_summon: Annotated[bool | None, Option("Whether a name in narration makes that character speak")] = None,
    ) -> Done:
        """Name the persona that answers actions which are addressed to nobody."""
        if persona and persona.id not in self.hearth.casts.at(caller.room).personas:
            raise RefusalError.because("conversation.may_not_speak")
        story = await self.rights.run_or_begin(caller) if persona else self.rights.run_by(caller)
        changes: dict[str, object] = {} if names_summon is None else {"names_summon": names_summon}
        if persona or not changes:
            changes["narrator"] = persona.id if persona else None
        story = await self.stories.change(story.room, **changes)
        narrator = self.hearth.casts.at(caller.room).personas.get(story.narrator or "")
        facts = {"narrator": narrator and narrator.name, "names_summon": story.names_summon}
        return Done("table.narrator_set", facts, catalogue=WORDS)

    @command("scene note", needs="consent")
    async def note(
        self,
        caller: Caller,
        text: Annotated[
            str | None, Option("What all the cast keeps in mind; leave it out to clear it", most=MAX_NOTE)
        ] = None,
    ) -> Done:
        """Set a note that every character in the scene keeps in mind. Players do not see it."""
        text = (text or "").strip()
        if text and not self.stories.at(caller.room.id):
            await self.rights.check_may_begin(caller)
        else:
            self.rights.run_by(caller)
        if text and not caller.author.is_manager:
            await screen(self.hearth, caller, text, option="text")
        story = await self.rights.run_or_begin(caller)
        await self.stories.set_note(story, text, caller.author.id, self.hearth.scheduler.clock.now())
        return Done("table.note_set" if text else "table.note_cleared", catalogue=WORDS)

    @command("scene present")
    async def present(
        self,
        caller: Caller,
        persona: Character = None,
        player: Player = None,
        only: Annotated[bool, Option("Send all other characters away")] = False,
    ) -> Status:
        """Bring a character or a player into the scene. They know what happens from now on."""
        return await self._move(caller, persona, player, is_here=True, only=only)

    @command("scene away")
    async def away(self, caller: Caller, persona: Character = None, player: Player = None) -> Status:
        """Take a character or a player out of the scene. They miss what happens until they are back."""
        return await self._move(caller, persona, player, is_here=False)

    @command("scene master")
    async def master(self, caller: Caller, player: Annotated[str, Option("Their name or @mention", most=100)]) -> Done:
        """Hand the scene over to another game master."""
        account, name = await self._player(story := self.rights.run_by(caller), player)
        await self.stories.change(story.room, game_master=account)
        await self.rights.tell(caller.room, WORDS.say("table.handed_over", member=name))
        return Done("table.handed_over", {"member": name}, catalogue=WORDS)

    @command("scene status")
    async def status(self, caller: Caller) -> Status:
        """Who runs the scene, who narrates it, and who is in it."""
        if not (story := self.stories.at(caller.room.id)):
            ended = await self.stories.last_ended(caller.room)
            may_resume = bool(ended and is_game_master(caller, ended))
            raise RefusalError.because("table.no_scene", WORDS, has_ended=bool(ended), may_resume=may_resume)
        cast, note = self.hearth.casts.at(caller.room), await self.stories.note_of(story)
        narrator = cast.personas.get(story.narrator or "")
        return Status(
            game_master=story.game_master or None,
            narrator=narrator.name if narrator else None,
            has_lost_narrator=bool(story.narrator and not narrator),
            present=tuple(one.name for one in cast if one is not narrator and story.has(one.id)),
            absent=tuple(one.name for one in cast if not story.has(one.id)),
            away=tuple(story.away),
            names_summon=story.names_summon,
            has_note=bool(note),
            note=note.text if note and is_game_master(caller, story) else None,
            remembers=self.hearth.choices.remembers(story.server),
            may_steer=is_game_master(caller, story),
        )

    async def _move(
        self, caller: Caller, persona: Persona | None, player: str | None, *, is_here: bool, only: bool = False
    ) -> Status:
        """A player may step out unasked, and back in. Anybody else is the game master's to move."""
        story = self.rights.run_by(caller) if persona or player or only else self.rights.going(caller)
        account = (await self._player(story, player))[0] if player else None
        if not (persona or player or only):
            account = caller.author.id
        if account and is_agent(account):
            raise RefusalError.because("table.program_is_no_player", WORDS)
        if account in self.hearth.privacy.access.opted_out:
            raise RefusalError.because("commands.opted_out")
        story, cast = self.rights.going(caller), self.hearth.casts.at(caller.room)  # as it is after that wait
        if persona and persona.id not in cast.personas:
            raise RefusalError.because("conversation.may_not_speak")
        if persona and persona.id == story.narrator and not is_here:
            raise RefusalError.because("table.narrator_stays", WORDS)
        changes: dict[str, object] = {}
        if persona or only:
            here = set() if only else set(cast.personas if story.present is None else story.present)
            moved = {persona.id} if persona else set()
            here = here | moved if is_here else here - moved
            changes["present"] = None if here >= cast.personas.keys() and not only else sorted(here)
        if account:
            changes["away"] = sorted({*story.away} - {account} if is_here else {*story.away, account})
        await self.stories.change(story.room, **changes)
        return await self.status(caller)

    async def _player(self, story: Story, who: str) -> tuple[str, str]:
        """The account and name of somebody who has written in the scene, is away or runs it."""
        who, known = who.strip(), [(one.account, one.speaker) for one in await self.log.by_players(story)]
        authors = [one.author for one in self.hearth.engine.scenes[story.room].events if not one.author.is_bot]
        known += [(one.id, name) for one in authors for name in (one.label, one.name)]
        wanted = mention[1] if (mention := re.fullmatch(r"<@!?(.+)>", who)) else who.removeprefix("@").casefold()
        found = {account: name for account, name in known if wanted in (account, name.casefold())}
        if not found and wanted and wanted in (story.game_master, *story.away):
            return wanted, who
        if len(found) != 1:
            raise RefusalError.because("table.several_players" if found else "table.no_such_player", WORDS)
        return found.popitem()
