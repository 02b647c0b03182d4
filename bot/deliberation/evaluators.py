"""Three judges of one request, side by side: ethical, common sense and domain."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

import structlog
from pydantic import BaseModel

from bot.clock import Clock, deadline
from bot.llm import Breaker, Gateway, MalformedError, Message, ModelError, OverBudgetError, RefusedError, Request
from bot.personas import Casts, Persona
from bot.prompts import clip, render
from bot.scenes import Evaluation, Turn

log = structlog.get_logger()

ETHICAL, COMMON_SENSE, DOMAIN = "ethical", "common_sense", "domain"
SECONDS_PER_TRY = 30
SECONDS_KEPT_BACK = 28  # of the turn, for choosing an action and answering


class Ethics(BaseModel):
    reasoning: str
    flags: list[str] = []
    is_ethical: bool


class Sense(BaseModel):
    reasoning: str
    flags: list[str] = []
    is_plausible: bool


class Fit(BaseModel):
    reasoning: str
    flags: list[str] = []
    fits_domain: bool


_FORMS: dict[str, type[Ethics | Sense | Fit]] = {ETHICAL: Ethics, COMMON_SENSE: Sense, DOMAIN: Fit}


class Evaluators:
    def __init__(self, gateway: Gateway, clock: Clock, casts: Casts) -> None:
        self._gateway = gateway
        self._clock = clock
        self._casts = casts
        self._breakers: defaultdict[str, Breaker] = defaultdict(Breaker)
        self._last_fault: dict[str, Exception] = {}

    async def evaluate(self, turn: Turn, persona: Persona, case: Sequence[Message]) -> list[Evaluation]:
        """The ethical finding comes first. One that failed has no verdict; if the provider is down, this raises."""
        names = [ETHICAL, COMMON_SENSE, *([DOMAIN] if persona.domain else [])]
        outcomes = await asyncio.gather(*(self._ask(name, turn, persona, case) for name in names))
        if spent := next((one for one in outcomes if isinstance(one, OverBudgetError)), None):
            raise spent
        if not any(isinstance(one, Evaluation | MalformedError | RefusedError) for one in outcomes):
            raise ModelError("no evaluator could reach the model")
        return [
            one if isinstance(one, Evaluation) else Evaluation(name, None, (), "It gave no usable answer.")
            for name, one in zip(names, outcomes, strict=True)
        ]

    async def _ask(self, name: str, turn: Turn, persona: Persona, case: Sequence[Message]) -> Evaluation | Exception:
        breaker = self._breakers[name]
        if not breaker.allows(self._clock.now()):
            return self._last_fault[name]
        knowledge = (
            clip(persona.domain.knowledge, self._gateway.prompt_tokens(utility=True) // 3) if persona.domain else ""
        )
        system = render(
            f"evaluator_{name}",
            own=getattr(persona.prompts, name),
            persona=persona,
            knowledge=knowledge,
            principles=self._casts.library.principles,
        )
        request = Request(system=system, messages=tuple(case), temperature=0, max_tokens=300, seconds=SECONDS_PER_TRY)
        try:
            async with deadline(self._clock, turn.deadline - SECONDS_KEPT_BACK):
                answer = await self._gateway.judge(_FORMS[name], request, turn.tag("deliberation", persona))
        except (OverBudgetError, RefusedError) as error:  # these say nothing of its health
            return error
        except (ModelError, TimeoutError) as error:
            log.warning("evaluator.failed", evaluator=name, cause=repr(error))
            breaker.failed(self._clock.now())
            self._last_fault[name] = error
            return error
        breaker.succeeded()
        reasoning, flags, verdict = (value for _, value in answer)
        concerns = tuple(clip(flag, 15) for flag in flags[:5] if flag.strip(" .").casefold() not in ("", "none"))
        return Evaluation(name, verdict, concerns, clip(" ".join(reasoning.split()), 90))
