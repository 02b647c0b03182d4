"""The loop: evaluate, select an action, and go round until one ends it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import structlog

from bot.clock import Clock, deadline
from bot.deliberation.deferrals import Deferrals
from bot.deliberation.evaluators import Evaluators
from bot.judgements.deliberation import ENDINGS, SELECTION, Case, Selection
from bot.llm import Gateway, ModelError, OverBudgetError, ToolCall
from bot.personas import Action, Casts, Persona
from bot.prompts import Chat, clip
from bot.scenes import Scenes
from bot.tools import Tool, Toolbox, Use, run_calls
from bot.turns import Evaluation, Turn

log = structlog.get_logger()

ROUNDS, STEPS = 3, 12
REPEATS = 2  # of one look-up, so that a weak model cannot circle
CONTEXT_MESSAGES = 12
SECONDS_TO_ANSWER, SECONDS_TO_GO_ROUND = 18, 45


@dataclass(frozen=True, slots=True)
class Resolution:
    action: Action  # speak, tool, reject or defer
    guidance: str = ""
    findings: Sequence[Evaluation] = ()
    notes: Sequence[str] = ()  # what was looked up or done on the way
    steps_left: int = STEPS
    question: int | None = None  # its number, if it was passed to the moderators


@dataclass
class _Progress:
    turn: Turn
    persona: Persona
    call: ToolCall | None
    tools: list[Tool]
    findings: list[Evaluation] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    taken: list[Action] = field(default_factory=list)

    @property
    def is_ethical(self) -> bool | None:
        return self.findings[0].verdict


@dataclass
class Deliberator:
    evaluators: Evaluators
    deferrals: Deferrals
    toolbox: Toolbox
    gateway: Gateway
    casts: Casts
    scenes: Scenes
    clock: Clock

    async def weigh(self, turn: Turn, persona: Persona, call: ToolCall | None = None) -> Resolution:
        """Decide what to do about the turn's message or, if one is given, whether to make this tool call."""
        case = _Progress(turn, persona, call, self.toolbox.offer(persona, turn))
        await self._evaluate(case)
        while True:
            choice = await self._select(case)
            case.taken.append(choice.action)
            turn.trace.add(actions=(choice.action,))
            if choice.action in ENDINGS:
                return await self._resolve(case, choice.action, clip(choice.parameter["guidance"], 200))
            if choice.action == "ponder":
                case.questions += [clip(question, 50) for question in choice.parameter["questions"][:3]]
                await self._evaluate(case)
            else:
                await self._look_up(case, choice)

    async def _evaluate(self, case: _Progress) -> None:
        case.findings = await self.evaluators.evaluate(case.turn, case.persona, self._file(case))
        case.turn.trace.add(findings=case.findings)
        if case.is_ethical is not None:  # otherwise the deferral itself tells the moderators
            self.deferrals.report_failures(case.turn.room, case.findings)

    async def _select(self, case: _Progress) -> Selection:
        if case.is_ethical is None:
            return Selection(action="defer" if self._may_defer(case) else "reject")
        if offer := self._offer(case):
            file, tag = replace(self._file(case), offer=offer), case.turn.tag("deliberation", case.persona)
            try:
                async with deadline(self.clock, case.turn.deadline - SECONDS_TO_ANSWER):
                    return await SELECTION.ask(self.gateway, file, tag)
            except OverBudgetError:
                raise
            except (ModelError, TimeoutError) as error:
                log.warning("selection.failed", cause=repr(error))
        if case.is_ethical and "speak" in offer:
            return Selection(action="speak")
        return Selection(action="defer" if self._may_defer(case) else "reject")

    def _offer(self, case: _Progress) -> tuple[Action, ...]:
        has_time = case.turn.deadline - self.clock.now() > SECONDS_TO_GO_ROUND
        possible: dict[Action, object] = {
            "speak": not case.call,
            "tool": case.is_ethical and any(tool.action == "tool" for tool in case.tools),
            "reject": True,
            "defer": self._may_defer(case),
            "ponder": has_time and case.taken.count("ponder") < ROUNDS - 1,
        }
        for tool in case.tools:
            if tool.action != "tool" and not case.call and (case.is_ethical or tool.action != "memorize"):
                possible[tool.action] = has_time and case.taken.count(tool.action) < REPEATS
        return tuple(action for action, can in possible.items() if can and action in case.persona.permitted_actions)

    def _may_defer(self, case: _Progress) -> bool:
        return "defer" in case.persona.permitted_actions and not case.turn.room.is_dm

    async def _look_up(self, case: _Progress, choice: Selection) -> None:
        """The same handlers, and so the same audience rules, as the tools."""
        name = next(tool.spec.name for tool in case.tools if tool.action == choice.action)
        use = Use(persona=case.persona, turn=case.turn, clock=self.clock)
        (result,) = await run_calls([ToolCall(name, name, json.dumps(choice.parameter))], case.tools, use)
        case.notes.append(f"{choice.action}: {result.text}")

    async def _resolve(self, case: _Progress, action: Action, guidance: str) -> Resolution:
        resolution = Resolution(action, guidance, case.findings, self._notes(case), STEPS - len(case.notes))
        if action != "defer":
            return resolution
        if question := await self.deferrals.defer(case.turn, case.persona, case.findings, case.call):
            return replace(resolution, question=question.id)
        case.turn.trace.add(actions=("reject",))
        return replace(resolution, action="reject", guidance="")

    def _notes(self, case: _Progress) -> list[str]:
        return [clip(note, self.gateway.prompt_tokens(utility=True) // 4 // len(case.notes)) for note in case.notes]

    def _file(self, case: _Progress) -> Case:
        turn = case.turn
        return Case(
            persona=case.persona,
            chat=Chat.of(turn.event, self.scenes.before(turn, CONTEXT_MESSAGES), self.casts.at(turn.room)),
            principles=self.casts.library.principles,
            call=case.call,
            questions=tuple(case.questions),
            notes=self._notes(case),
            findings=[str(finding) for finding in case.findings],
        )
