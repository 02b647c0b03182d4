"""The commands by which a member tells one persona something, and takes it back."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from bot.api import (
    DISTRESS,
    Button,
    Caller,
    Done,
    Event,
    Hearth,
    Option,
    OutdatedError,
    Persona,
    Reading,
    RefusalError,
    Reply,
    Turn,
    command,
)
from bot.controls.arguments import MAX_NUMBER
from bot.stories.knowing.whispers import Whisper, Whispers
from bot.stories.words import WORDS, Worded, prompt
from bot.turns import Trace

MAX_LENGTH = 500
MAX_WHISPERS = 20  # of one member in one room
KIND = "whispering to you alone"


@dataclass(frozen=True, kw_only=True)
class WhisperAnswer(Worded):
    code: str = "whispers.answered"
    persona: str
    answer: str
    citations: tuple[str, ...]
    is_kept: bool


@dataclass(frozen=True, slots=True)
class ShownWhisper:
    number: int
    persona: str
    text: str
    is_wiped: bool


@dataclass(frozen=True, kw_only=True)
class OwnWhispers(Worded):
    code: str = "whispers.list"
    whispers: tuple[ShownWhisper, ...]


class WhisperCommands:
    def __init__(self, hearth: Hearth, whispers: Whispers) -> None:
        self._hearth = hearth
        self._whispers = whispers
        self._waiting: set[str] = set()  # the accounts whose whisper is being answered

    @command("whisper", needs="consent")
    async def whisper(
        self,
        caller: Caller,
        persona: Annotated[Persona, Option("Who is to hear it")],
        text: Annotated[str, Option("What you tell them", most=MAX_LENGTH)],
    ) -> WhisperAnswer:
        """Tell one character something in private."""
        hearth, account = self._hearth, caller.author.id
        cast = hearth.casts.at(caller.room)
        if persona.id not in cast.personas or hearth.engine.attention.why_closed(cast):
            raise RefusalError.because("conversation.may_not_speak")
        if account in self._waiting:
            raise RefusalError.because("whispers.one_at_a_time", WORDS)
        self._waiting.add(account)
        try:
            await self._make_room(caller)
            return await self._tell(self._turn(caller, text), persona)
        except OutdatedError:
            raise RefusalError.because("whispers.outdated", WORDS) from None
        finally:
            self._waiting.discard(account)

    @command("whispers", needs="nothing")
    async def own(
        self,
        caller: Caller,
        forget: Annotated[int | None, Option("The number of one to take back", least=1, most=MAX_NUMBER)] = None,
        forget_all: Annotated[bool, Option("Take back all of yours here")] = False,
    ) -> OwnWhispers | Done:
        """List or take back your whispers here."""
        own = await self._whispers.by(caller.author.id, caller.room)
        if forget or forget_all:
            if not (doomed := [one for one in own if forget_all or one.id == forget]):
                raise RefusalError.because("whispers.not_yours", WORDS)
            await self._whispers.take_back(doomed)
            return Done("whispers.taken_back", {"count": len(doomed)}, catalogue=WORDS)
        names = {one.id: one.name for one in self._hearth.casts.of(caller.room.server)}
        wiped_at = self._whispers.wiped_at(caller.room.server, caller.room.id)
        shown = (ShownWhisper(one.id, names.get(one.persona, one.persona), one.text, one.at < wiped_at) for one in own)
        buttons = (Button(WORDS.say("whispers.button", number=one.id), f"whispers forget={one.id}") for one in own[:5])
        return OwnWhispers(whispers=tuple(shown), buttons=tuple(buttons))

    async def disclose(self, caller: Caller) -> str:
        return WORDS.say("whispers.disclosure") if self._hearth.choices.remembers(caller.room.server) else ""

    async def _make_room(self, caller: Caller) -> None:
        own = await self._whispers.by(caller.author.id, caller.room)
        if len(own) >= MAX_WHISPERS:
            if own[-1].at >= self._whispers.wiped_at(caller.room.server, caller.room.id):
                raise RefusalError.because("whispers.too_many", WORDS, most=MAX_WHISPERS)
            await self._whispers.take_back(own[-1:])

    def _turn(self, caller: Caller, text: str) -> Turn:
        """Not summoned, since that would show in `/why`, and not queued, since a room's turns are posted."""
        key, now = f"whisper:{secrets.token_hex(8)}", self._hearth.scheduler.clock.now()
        event = Event(id=key, room=caller.room, author=caller.author, at=now, text=text, kind=KIND)
        if not (admission := self._hearth.engine.scenes.admission).admits(event):
            raise RefusalError.because("whispers.is_aside", WORDS)
        if not (event := admission.as_seen(event)).text:
            raise RefusalError.because("players.all_aside", WORDS)
        reading, guidance = Reading(self._hearth.records.retracted), prompt("whispered")
        return Turn([event], Trace((key,), now, ()), guidance=guidance, reading=reading)

    async def _tell(self, turn: Turn, persona: Persona) -> WhisperAnswer:
        reply, said = await self._answer(turn, persona), turn.said
        access = self._hearth.privacy.access
        if access.erased(said) or access.shuts_out(said.author) or turn.reading.has_lost(reply.text):
            raise OutdatedError
        # Distress is no part of a story, and must not come up in front of the table.
        is_distress = bool(reply.route and DISTRESS in reply.route.intents)
        if is_kept := not reply.is_hidden and not is_distress and self._hearth.choices.remembers(turn.room.server):
            whisper = Whisper(
                server=turn.room.server,
                room=turn.room.id,
                persona=persona.id,
                account=said.author.id,
                at=said.at,
                text=said.text,
                event=said.id,
                speaker=said.author.label,
                answer=reply.text,
            )
            await self._whispers.keep(turn.sourced(whisper))
        return WhisperAnswer(persona=persona.name, answer=reply.text, citations=reply.citations, is_kept=is_kept)

    async def _answer(self, turn: Turn, persona: Persona) -> Reply:
        engine, clock = self._hearth.engine, self._hearth.scheduler.clock
        self._hearth.gateway.budget.check(turn.room.server, turn.said.author.id)
        async with turn.life.alone(clock, "a whisper"):
            await engine.scenes.fill(turn.room)
            await engine.absences.erase_deleted(turn.room)
            return await engine.router.in_private(turn, persona)
