"""Telling one player what has happened."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from cachetools import TTLCache

from bot.api import Caller, Hearth, ModelError, OutdatedError, Reading, Refusal, Result, Tag, command
from bot.clock import DAY, MINUTE
from bot.stories.kinds import Witnessed
from bot.stories.rights import Rights
from bot.stories.words import WORDS, Worded
from bot.stories.world.chronicle import Chronicle, position_of
from bot.stories.world.fitting import chosen, foremost, line_of
from bot.stories.world.judgements import RECAP, Material

MINUTES_APART = 5  # between the recaps that a model writes for one member
MOST_TOKENS, WORDS_WANTED, REMEMBERED = 3000, 200, 500
LAST_LINES = 8  # shown where no model writes


@dataclass(frozen=True, kw_only=True)
class Recapped(Worded):
    code: str = "world.recap"
    recap: str = ""  # empty if no model wrote one. Then the notes stand in for it
    notes: tuple[str, ...] = ()
    minutes_apart: int = MINUTES_APART


class Recaps:
    def __init__(self, hearth: Hearth, rights: Rights, chronicle: Chronicle) -> None:
        self._hearth, self._rights, self._chronicle = hearth, rights, chronicle
        now = hearth.scheduler.clock.now
        self._written: TTLCache[bytes, str] = TTLCache(REMEMBERED, DAY, now)  # by what it was written from
        self._asked: TTLCache[str, bool] = TTLCache(10 * REMEMBERED, MINUTES_APART * MINUTE, now)

    def forget(self) -> None:
        self._written.clear()

    @command("scene recap")
    async def recap(self, caller: Caller) -> Result:
        """Catch up on this scene, in private."""
        outline, loose = await self._chronicle.seen_by(caller, await self._rights.latest(caller))
        records = self._hearth.records
        tokens = min(MOST_TOKENS, self._hearth.gateway.prompt_tokens(utility=True) * 2 // 3)
        parts = chosen(outline.summary, lambda part: part.text, tokens * 2 // 5)
        beats = chosen(loose, line_of, tokens * 2 // 5)
        items = foremost(outline.items, tokens // 5, "")
        read: list[Witnessed] = [*(one for one, _ in (*parts, *beats)), *(item.origin for item in items)]
        reading = Reading(records.retracted)
        shown = {one.id for one in await reading.add_records(records, read)}
        summary = [(outline.beginning_of(part), text) for part, text in parts if part.id in shown]
        lines = [(position_of(beat), text) for beat, text in beats if beat.id in shown]
        world = [item.line for item in items if item.origin.id in shown]
        if not (summary or lines or world):
            return Refusal("world.nothing_yet", catalogue=WORDS)
        case = Material([text for _, text in sorted([*summary, *lines])], world, WORDS_WANTED)
        if written := await self._write(caller, case, reading):
            return Recapped(recap=written)
        if reading.is_outdated:
            return Refusal("world.changed", catalogue=WORDS)
        return Recapped(notes=(*(text for _, text in (*summary, *lines[-LAST_LINES:])), *world))

    async def _write(self, caller: Caller, case: Material, reading: Reading) -> str:
        gateway, member = self._hearth.gateway, caller.author.id
        key = sha256(repr((caller.room.id, case)).encode()).digest()
        if key not in self._written and member not in self._asked and not gateway.models.is_cautious:
            self._asked[member] = True
            tag = Tag(server=caller.room.server, member=member, persona="", purpose="recap", check=reading.check)
            with suppress(ModelError, OutdatedError):
                answer = await RECAP.ask(gateway, case, tag)
                reading.check()
                if text := answer.recap.strip():
                    self._written[key] = text
        return self._written.get(key, "")
