"""Using a tool with no model: a grammar reads the arguments, and code words the result."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.clock import Clock
from bot.events import Event
from bot.llm import ToolCall
from bot.memory.zones import UnknownZoneError, Zones, zone_named
from bot.personas import Persona
from bot.scenes import Scenes
from bot.text.address import without_address
from bot.text.redaction import redact
from bot.tools import Toolbox, Use, grammar, run_calls
from bot.turns import Turn
from bot.wording import say

TOOL_NAMES = {
    "sum": "calculate",
    "dice": "roll_dice",
    "time": "current_time",
    "reminder": "remind",
    "remember": "memorize",
}
FOR_OVERHEARD_LINES = ("sum", "time")  # nobody's dice are rolled, or words kept, unasked
QUESTIONS = {
    "tools.which_sum": "sum",
    "tools.which_dice": "dice",
    "tools.which_place": "time",
    "tools.when": "reminder",
    "tools.which_zone": "reminder",
}
LINES_BACK = 12  # within which the answer to one of those is known for one


class Call(NamedTuple):
    arguments: Mapping[str, object]
    word: Callable[[str], str]  # from the tool's result to the line that members read


@dataclass
class PlainTools:
    toolbox: Toolbox
    zones: Zones
    scenes: Scenes
    clock: Clock

    async def use(self, turn: Turn, persona: Persona) -> str | None:
        """What to say: a result, a question or a refusal. None where the line calls for none of these tools."""
        kind, text = turn.route and turn.route.local.tool, _words(turn.said, persona)
        if turn.outbox.results:  # it was begun again
            return say("tools.done")
        if not turn.is_prompted and kind not in FOR_OVERHEARD_LINES:
            return None
        if len(turn.said.text) > grammar.MAX_LENGTH:
            return say("tools.too_long", most=grammar.MAX_LENGTH) if kind in TOOL_NAMES else None
        if turn.origin == "reroll" and turn.trace.tools:
            return self._as_before(turn, persona)
        if (answered := await self._as_an_answer(turn, persona, text)) is not None:
            return answered
        if kind == "forget":  # "forget it" reads the same
            return say("tools.see_memory")
        if not kind or kind not in TOOL_NAMES:
            return None
        return await self._run(kind, await self._read(kind, text, turn), turn, persona)

    async def _run(self, kind: str, call: Call | str, turn: Turn, persona: Persona) -> str:
        tools = [tool for tool in self.toolbox.offer(persona, turn) if tool.spec.name == TOOL_NAMES[kind]]
        if isinstance(call, str) and (tools or turn.origin == "reroll"):
            return call
        if isinstance(call, str) or not tools:
            return say("tools.lacks_it", tool=kind)
        use = Use(persona=persona, turn=turn, clock=self.clock)
        (result,) = await run_calls([ToolCall(kind, TOOL_NAMES[kind], json.dumps(call.arguments))], tools, use)
        if result.failed:
            return say("tools.failed", tool=kind, why=result.text)
        return call.word(result.text)

    async def _read(
        self, kind: str, text: str, turn: Turn, place: str | None = None, answers: Sequence[str] = ()
    ) -> Call | str:
        """The call, or what to say in its place. `place` and `answers` are what they said on being asked."""
        if kind == "sum":
            return _sum(text)
        if kind == "dice":
            return _roll(text)
        if kind == "remember":
            return _fact(text)
        local = await self.zones.of(turn.said.author.id, turn.room.server)
        if place := place or (grammar.place_in(text) if kind == "time" else None):
            try:
                local = local._replace(zone=await zone_named(place))
            except UnknownZoneError:
                return say("tools.which_place" if kind == "time" else "tools.which_zone")
        now = local.at(self.clock.now())
        if kind == "time":
            zone = local.zone.key if isinstance(local.zone, ZoneInfo) else f"{now:%z}"
            code = "tools.only_now" if grammar.is_about_another_time(text) else "tools.time"
            return Call({"timezone": zone}, lambda result: say(code, result=result))
        if grammar.is_about_old_reminders(text):
            return say("tools.see_reminders")
        if not (found := grammar.reminder_in(text, now, answers)):
            return say("tools.when")
        if "at" in found and not local.zone:
            return say("tools.which_zone")
        about = found["about"] or say("tools.no_subject")
        arguments = found | {"about": about, "timezone": place}
        return Call(arguments, lambda result: say("tools.reminder", about=about, result=result))

    async def _as_an_answer(self, turn: Turn, persona: Persona, text: str) -> str | None:
        """Where the line supplies what the persona has just asked for."""
        questions, earlier = {say(code): code for code in QUESTIONS}, self.scenes.leading_up_to(turn, LINES_BACK)
        theirs = {one.id: one for one in earlier if one.author.is_same(turn.said.author)}
        asked: list[tuple[str, Event]] = []  # each open question with the line that led to it, latest first
        for post in reversed(earlier):
            if post.author.persona == persona.id and post.reply_to in theirs:
                if post.text not in questions or len(theirs[post.reply_to].text) > grammar.MAX_LENGTH:
                    break
                asked.append((questions[post.text], theirs[post.reply_to]))
        if not asked:
            return None
        code, kind = asked[0][0], QUESTIONS[asked[0][0]]
        lines = _since_the_wish([line for one, line in reversed(asked) if QUESTIONS[one] == kind], persona)
        wish, *answers = (_words(line, persona) for line in lines)
        if code in ("tools.which_place", "tools.which_zone"):
            call = await self._read(kind, wish, turn, grammar.place_in(text) or text.strip(" .!?"), answers)
        elif code == "tools.when":
            if not grammar.is_a_time(text):
                return None
            call = await self._read(kind, wish, turn, answers=[*answers, text])
        elif turn.route and turn.route.local.tool in TOOL_NAMES.keys() - {kind}:
            return None  # "remind me in 5-10 minutes" is no sum
        else:
            call = await self._read(kind, text, turn)
        if call == say(code) and code != "tools.when":  # no answer, and it is not asked twice
            return None
        turn.reading.add_events(lines)
        return await self._run(kind, call, turn, persona)

    def _as_before(self, turn: Turn, persona: Persona) -> str:
        """A reroll leaves the result standing."""
        events = self.scenes[turn.room.id].events
        old = [one for one in events if (one.author.persona, one.reply_to) == (persona.id, turn.said.id)]
        turn.reading.add_events(old)
        return old[0].text.partition("\n")[0] if old else say("tools.done")


def _since_the_wish(lines: Sequence[Event], persona: Persona) -> Sequence[Event]:
    """The last that is more than a time, and those after it. Any before it were given up."""
    wishes = (index for index, line in enumerate(lines) if not grammar.is_a_time(_words(line, persona)))
    return lines[max(wishes, default=0) :]


def _words(event: Event, persona: Persona) -> str:
    return without_address(redact(event.text[: grammar.MAX_LENGTH]), persona.names)


def _sum(text: str) -> Call | str:
    if not (expression := grammar.sum_in(text)):
        return say("tools.which_sum")
    return Call({"expression": expression}, lambda result: say("tools.sum", expression=expression, result=result))


def _roll(text: str) -> Call | str:
    if not (notation := grammar.roll_in(text)):
        return say("tools.which_dice")
    if notation == grammar.COIN and notation not in text:
        return Call({"notation": notation}, lambda result: say("tools.coin", is_heads=result.endswith("1")))
    return Call({"notation": notation}, lambda result: say("tools.roll", result=result))


def _fact(text: str) -> Call | str:
    if not (fact := grammar.fact_in(text)):
        return say("tools.which_fact")
    return Call({"fact": fact}, lambda _: say("tools.remembered", fact=fact))
