"""What a structured model call is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from bot.llm import Gateway, Request, Tag

C = TypeVar("C")
A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Example(Generic[C]):
    case: C
    expected: Mapping[str, object]  # the fields of the answer that matter, with their right values

    def is_met_by(self, answer: BaseModel) -> bool:
        return all(getattr(answer, name) == value for name, value in self.expected.items())


@dataclass(frozen=True)
class Judgement(Generic[C, A]):
    """A question about a case, which is plain data. It needs a gateway to be asked, and nothing else."""

    name: str
    request: Callable[[C, int], Request]  # pure: from the case, and the tokens that the prompt may take
    output: type[A]
    narrowed: Callable[[C], type[A]] | None = None  # the output with only the choices that this case has
    examples: Callable[[], Sequence[Example[C]]] = tuple  # labelled, for scoring a model

    async def ask(self, gateway: Gateway, case: C, tag: Tag, *, models: Sequence[str] = ()) -> A:
        """Ask the utility models, unless `models` names others. May raise ModelError."""
        request = self.request(case, gateway.prompt_tokens(utility=True))
        return await gateway.judge(self.narrowed(case) if self.narrowed else self.output, request, tag, models=models)
