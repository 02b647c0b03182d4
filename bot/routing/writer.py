"""Getting a persona's words from the chat model, in one call or after using tools."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.clock import Clock, deadline
from bot.deliberation import Deliberator, Resolution
from bot.llm import Gateway, MalformedError, Message, ModelError, Request, ToolCall, ToolResult
from bot.llm.trimming import estimate_message
from bot.personas import Persona
from bot.prompts import clip, render
from bot.routing.briefing import Brief
from bot.scenes import Turn
from bot.speech import clean
from bot.tools import Tool, Toolbox, Use, run_calls

SECONDS_TO_ANSWER = 25  # of the turn's deadline are kept back from tools
TOOL_PROMPTS = 2  # what a tool loop may add to its prompt, in whole prompts
LEAST_RESULT_TOKENS = 50
NO_WORDS_TO_DEFER = "I will have to ask about that one."


class Writer:
    def __init__(self, gateway: Gateway, clock: Clock, toolbox: Toolbox, deliberator: Deliberator) -> None:
        self._gateway = gateway
        self._clock = clock
        self._toolbox = toolbox
        self._thinks_aloud = False  # the model reasons with no opening tag, so no draft can be told from reasoning
        self._deliberator = deliberator

    async def at_once(self, brief: Brief) -> str:
        return await self._answer(brief, brief.request)

    async def after_deliberation(self, brief: Brief) -> str:
        return await self._carry_out(brief, await self._deliberator.weigh(brief.turn, brief.persona))

    def has_tool_for_intent(self, turn: Turn, persona: Persona) -> bool:
        return any(tool.intent in turn.trace.intents for tool in self._toolbox.offer(persona, turn))

    async def with_tools(self, brief: Brief, *, steps: int, reflective: bool) -> str:
        """Out of steps, of time or of room, it still answers."""
        turn = brief.turn
        if not (tools := self._toolbox.offer(brief.persona, turn)):
            return await self.at_once(brief)
        use = Use(persona=brief.persona, turn=turn, clock=self._clock)
        wanted = [tool.spec.name for tool in tools if tool.intent in turn.trace.intents]
        context = f"{brief.request.context}\n{render('tools', reflective=reflective, wanted=wanted)}"
        doings, turn.doing = {tool.spec.name: tool.doing for tool in tools}, "thinking it over"
        request = replace(brief.request, context=context, tools=tuple(tool.spec for tool in tools))
        halt, room = None, TOOL_PROMPTS * self._gateway.prompt_tokens(models=brief.persona.chat_model)
        with suppress(TimeoutError):
            async with deadline(self._clock, turn.deadline - SECONDS_TO_ANSWER):
                for _ in range(steps):
                    message = await self._write(brief, request)
                    if not message.tool_calls:
                        if text := _cleaned(brief, message.text):
                            return text
                        break
                    if halt := await self._objection(brief, message.tool_calls, tools):
                        break
                    turn.is_committed = True  # starting again would roll the dice twice
                    turn.trace.tools += tuple(call.name for call in message.tool_calls)
                    turn.doing = doings.get(message.tool_calls[0].name, turn.doing)
                    results = _within(room, await run_calls(message.tool_calls, tools, use))
                    request = replace(request, messages=(*request.messages, message, results))
                    room -= estimate_message(message) + estimate_message(results)
                    if room < LEAST_RESULT_TOKENS:
                        break
        if halt:
            return await self._carry_out(brief, halt)
        *earlier, last = request.messages
        nudged = replace(last, text=f"{last.text}\n{render('answer_now')}".strip())
        return await self._answer(brief, replace(request, messages=(*earlier, nudged), may_call_tools=False))

    async def _objection(self, brief: Brief, calls: Sequence[ToolCall], tools: Sequence[Tool]) -> Resolution | None:
        """Each call that would change the world is weighed first. One that is not cleared ends the turn."""
        weighty = {tool.spec.name for tool in tools if tool.changes_world}
        for call in calls:
            if call.name in weighty:
                resolution = await self._deliberator.weigh(brief.turn, brief.persona, call)
                if resolution.action != "tool":
                    return resolution
        return None

    async def _carry_out(self, brief: Brief, resolution: Resolution) -> str:
        context = f"{brief.request.context}\n{render('resolution', resolution=resolution)}"
        brief = replace(brief, request=replace(brief.request, context=context))
        if resolution.action == "tool":
            return await self.with_tools(brief, steps=resolution.steps_left, reflective=True)
        try:
            return await self.at_once(brief)
        except ModelError:
            if resolution.action == "speak":
                raise
            return NO_WORDS_TO_DEFER if resolution.action == "defer" else random.choice(brief.persona.rejections)

    async def _write(self, brief: Brief, request: Request) -> Message:
        def draft(text: str) -> None:
            # Cleaning trims the end, which is how a finished sentence is known.
            brief.turn.draft = (
                None if self._thinks_aloud else lambda: _cleaned(brief, text) + text[len(text.rstrip()) :]
            )

        tag = brief.turn.tag("reply", brief.persona)
        message = await self._gateway.write(request, tag, on_text=draft, models=brief.persona.chat_model)
        self._thinks_aloud |= "</think" in message.text and "<think" not in message.text
        return message

    async def _answer(self, brief: Brief, request: Request) -> str:
        for _ in range(2):
            if text := _cleaned(brief, (await self._write(brief, request)).text):
                return text
        raise MalformedError("nothing was left of the reply once it was cleaned")


def _within(tokens: int, results: Sequence[ToolResult]) -> Message:
    """New results are cut, and never earlier ones, since signed reasoning is void once what it followed changes."""
    each = max(tokens // len(results), LEAST_RESULT_TOKENS)
    return Message("user", tool_results=tuple(replace(result, text=clip(result.text, each)) for result in results))


def _cleaned(brief: Brief, text: str) -> str:
    return clean(text, own_names=brief.persona.names, others=brief.others)
