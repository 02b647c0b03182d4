"""Commands that show why the cast does what it does."""

import asyncio
from dataclasses import dataclass

from bot.attention import Attention, feel
from bot.clock import Clock
from bot.controls.commands import Caller, command
from bot.controls.conversation import MessageLink, message_id
from bot.controls.explaining import Explanation, explanation_of
from bot.controls.results import RefusalError, Result
from bot.personas import Cast, Casts
from bot.scenes import Journal, Scenes
from bot.venue import File


@dataclass(frozen=True, slots=True)
class Warmth:
    name: str
    temperature: float
    feel: str
    threshold: float
    profile: str


@dataclass(frozen=True, kw_only=True)
class HeatReport(Result):
    code: str = "insight.heat"
    personas: tuple[Warmth, ...]


@dataclass
class InsightCommands:
    casts: Casts
    scenes: Scenes
    journal: Journal
    attention: Attention
    clock: Clock

    @command("why", menu="Why?")
    async def why(self, caller: Caller, message: MessageLink = None) -> Explanation:
        """Explain why each persona answered, or kept quiet."""
        if not caller.may_read_back:  # the gate's reasons can repeat what was said
            raise RefusalError.because("insight.needs_history")
        wanted = message and message_id(message)
        recent = reversed(self.scenes[caller.room.id].traces)
        trace = next((one for one in recent if not wanted or wanted in (*one.events, *one.posts)), None)
        if not (trace := trace or await self.journal.trace_of(caller.room, wanted)):
            raise RefusalError.because("insight.no_decision")
        names = {persona.id: persona.name for persona in self.casts.of(caller.room.server)}
        return explanation_of(trace, names)

    @command("heat")
    async def heat(self, caller: Caller) -> HeatReport:
        """Chart each persona's heat here over the last hour: how ready it was to join in."""
        from bot.controls.chart import draw_heat, rows_of  # Pillow is slow to import

        cast, heat, now = self.casts.at(caller.room), self.attention.heat(caller.room), self.clock.now()
        if not cast.personas:
            raise RefusalError.because("insight.nobody_enabled")
        picture = await asyncio.to_thread(draw_heat, rows_of(heat, cast, now))
        personas = tuple(_warmth(cast, key, value) for key, value in heat.read(now).items())
        return HeatReport(personas=personas, files=(File("heat.png", picture),))


def _warmth(cast: Cast, key: str, temperature: float) -> Warmth:
    profile = cast.profiles[key]
    return Warmth(cast.personas[key].name, temperature, feel(temperature), profile.activation_threshold, profile.name)
