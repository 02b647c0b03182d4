"""Three judges of one request, side by side: ethical, common sense and domain."""

import asyncio
from collections import defaultdict

import structlog

from bot.clock import Clock, deadline
from bot.judgements.deliberation import COMMON_SENSE, DOMAIN, ETHICAL, Assessment, Case
from bot.judgements.judgement import Judgement
from bot.llm import Breaker, Gateway, MalformedError, ModelError, OverBudgetError, RefusedError
from bot.personas import Persona
from bot.prompts import clip
from bot.turns import Evaluation, Turn

log = structlog.get_logger()

SECONDS_KEPT_BACK = 28  # of the turn, for choosing an action and answering


class Evaluators:
    def __init__(self, gateway: Gateway, clock: Clock) -> None:
        self._gateway = gateway
        self._clock = clock
        self._breakers: defaultdict[str, Breaker] = defaultdict(Breaker)
        self._last_fault: dict[str, Exception] = {}

    async def evaluate(self, turn: Turn, persona: Persona, case: Case) -> list[Evaluation]:
        """The ethical finding comes first. One that failed has no verdict; if the provider is down, this raises."""
        evaluators = [ETHICAL, COMMON_SENSE, *([DOMAIN] if persona.domain else [])]
        outcomes = await asyncio.gather(*(self._ask(evaluator, turn, case) for evaluator in evaluators))
        if spent := next((one for one in outcomes if isinstance(one, OverBudgetError)), None):
            raise spent
        if not any(isinstance(one, Evaluation | MalformedError | RefusedError) for one in outcomes):
            raise ModelError("no evaluator could reach the model")
        return [
            one if isinstance(one, Evaluation) else Evaluation(evaluator.name, None, (), "It gave no usable answer.")
            for evaluator, one in zip(evaluators, outcomes, strict=True)
        ]

    async def _ask(self, evaluator: Judgement[Case, Assessment], turn: Turn, case: Case) -> Evaluation | Exception:
        name = evaluator.name
        breaker = self._breakers[name]
        if not breaker.allows(self._clock.now()):
            return self._last_fault[name]
        try:
            async with deadline(self._clock, turn.deadline - SECONDS_KEPT_BACK):
                answer = await evaluator.ask(self._gateway, case, turn.tag("deliberation", case.persona))
        except (OverBudgetError, RefusedError) as error:  # these say nothing of its health
            return error
        except (ModelError, TimeoutError) as error:
            log.warning("evaluator.failed", evaluator=name, cause=repr(error))
            breaker.failed(self._clock.now())
            self._last_fault[name] = error
            return error
        breaker.succeeded()
        flags = (turn.as_reason(clip(flag, 15)) for flag in answer.flags[:5])
        concerns = tuple(flag for flag in flags if flag.strip(" .").casefold() not in ("", "none"))
        return Evaluation(name, answer.verdict, concerns, turn.as_reason(clip(" ".join(answer.reasoning.split()), 90)))
