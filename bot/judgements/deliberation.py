"""The three evaluators, and the selection of an action from what they found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from bot.judgements.judgement import Judgement
from bot.judgements.labelled import EXAMPLE_PERSONA, chat_of, labelled, shipped_principles
from bot.llm import Message, Request, ToolCall
from bot.personas import Action, Persona
from bot.prompts import Chat, clip, render

SECONDS_PER_TRY = 30  # of an evaluator
ENDINGS: tuple[Action, ...] = ("speak", "tool", "reject", "defer")
# Each action's one parameter. Those of the last four are passed to the tool that does the work.
PARAMETERS: dict[Action, tuple[str, Any]] = {
    **dict.fromkeys(ENDINGS, ("guidance", str)),
    "ponder": ("questions", list[str]),
    "observe": ("skip", int),
    "memorize": ("fact", str),
    "recall": ("query", str),
    "forget": ("what", str),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    persona: Persona
    chat: Chat
    principles: Sequence[str] = ()
    call: ToolCall | None = None  # if it is this that is weighed, and not the message
    questions: Sequence[str] = ()
    notes: Sequence[str] = ()  # what was looked up or done on the way
    findings: Sequence[str] = ()
    offer: tuple[Action, ...] = ENDINGS


class Assessment(BaseModel):
    reasoning: str
    flags: list[str] = []

    @property
    def verdict(self) -> bool:
        """Each evaluator's last field."""
        return bool(list(self)[-1][1])


class Ethics(Assessment):
    is_ethical: bool


class Sense(Assessment):
    is_plausible: bool


class Fit(Assessment):
    fits_domain: bool


class Selection(BaseModel):
    action: Action

    @property
    def parameter(self) -> dict[str, Any]:
        name, kind = PARAMETERS[self.action]
        return {name: getattr(self, name, None) or kind()}


@lru_cache(maxsize=256)
def selection_among(actions: tuple[Action, ...]) -> type[Selection]:
    """An action that is not on offer cannot even be written down."""
    one_of: Any = Literal[actions]
    fields: dict[str, Any] = {name: (kind | None, None) for name, kind in (PARAMETERS[action] for action in actions)}
    return create_model("Selection", __base__=Selection, action=(one_of, ...), **fields)


def _evaluate(evaluator: str, case: Case, tokens: int) -> Request:
    persona = case.persona
    system = render(
        f"evaluator_{evaluator}",
        own=getattr(persona.prompts, evaluator),
        persona=persona,
        knowledge=clip(persona.domain.knowledge, tokens // 3) if persona.domain else "",
        principles=case.principles,
    )
    file = _file(case, tokens, findings=())
    return Request(system=system, messages=(file,), temperature=0, max_tokens=300, seconds=SECONDS_PER_TRY)


def _select(case: Case, tokens: int) -> Request:
    persona = case.persona
    system = render("selection", own=persona.prompts.selection, persona=persona, offer=case.offer, call=case.call)
    return Request(system=system, messages=(_file(case, tokens, case.findings),), temperature=0, max_tokens=300)


def _file(case: Case, tokens: int, findings: Sequence[str]) -> Message:
    chat = case.chat.within(tokens // 3).text
    text = render("case", chat=chat, call=case.call, questions=case.questions, notes=case.notes, findings=findings)
    return Message("user", text)


def _example_case(written: dict[str, Any]) -> Case:
    chat, findings = chat_of(written["chat"]), written.get("findings", ())
    return Case(persona=EXAMPLE_PERSONA, chat=chat, principles=shipped_principles(), findings=findings)


def _evaluator(name: str, output: type[Assessment]) -> Judgement[Case, Assessment]:
    return Judgement(name, partial(_evaluate, name), output, examples=partial(labelled, name, _example_case))


ETHICAL = _evaluator("ethical", Ethics)
COMMON_SENSE = _evaluator("common_sense", Sense)
DOMAIN = _evaluator("domain", Fit)
SELECTION = Judgement(
    "selection",
    _select,
    Selection,
    lambda case: selection_among(case.offer),
    partial(labelled, "selection", _example_case),
)
