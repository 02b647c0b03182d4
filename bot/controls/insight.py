"""Commands that show why the cast does what it does."""

import asyncio
from dataclasses import dataclass

from bot.attention import Attention
from bot.clock import Clock
from bot.controls.commands import Answer, Caller, RefusalError, command
from bot.controls.conversation import MessageLink, message_id
from bot.controls.explaining import explain_heat, explain_trace
from bot.personas import Casts
from bot.scenes import Journal, Scenes
from bot.venue import File


@dataclass
class InsightCommands:
    casts: Casts
    scenes: Scenes
    journal: Journal
    attention: Attention
    clock: Clock

    @command("why", menu="Why?")
    async def why(self, caller: Caller, message: MessageLink = None) -> Answer:
        """Explain why each persona answered a message here, or kept quiet."""
        if not caller.may_read_back:  # the gate's reasons can repeat what was said
            raise RefusalError("That needs the Read Message History permission here.")
        wanted = message and message_id(message)
        recent = reversed(self.scenes[caller.room.id].traces)
        trace = next((one for one in recent if not wanted or wanted in (*one.events, *one.posts)), None)
        if not (trace := trace or await self.journal.trace_of(caller.room, wanted)):
            raise RefusalError(
                "I have no decision for that in this channel. The reason for a silence ages out after 50 messages "
                "or a restart; bots and out-of-character lines are never considered."
            )
        names = {persona.id: persona.name for persona in self.casts.of(caller.room.server)}
        return Answer(explain_trace(trace, names) or "No persona is enabled here.")

    @command("heat")
    async def heat(self, caller: Caller) -> Answer:
        """Chart how warm each persona has been here over the last hour."""
        from bot.controls.chart import draw_heat, rows_of  # Pillow is slow to import

        cast, heat, now = self.casts.at(caller.room), self.attention.heat(caller.room), self.clock.now()
        if not cast.personas:
            raise RefusalError("No persona is enabled here.")
        picture = await asyncio.to_thread(draw_heat, rows_of(heat, cast, now))
        return Answer(explain_heat(heat.read(now), cast), files=(File("heat.png", picture),))
