"""What a structured model call is."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from bot.llm import Gateway, Request, Tag

C = TypeVar("C")
A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Like:
    """An expected value that has several right forms. The patterns are sought in the value's JSON, in any case."""

    has: Sequence[str] = ()
    lacks: Sequence[str] = ()

    def fits(self, value: object) -> bool:
        text = json.dumps(to_jsonable_python(value), ensure_ascii=False)
        found = {pattern for pattern in (*self.has, *self.lacks) if re.search(pattern, text, re.IGNORECASE)}
        return found.issuperset(self.has) and found.isdisjoint(self.lacks)


@dataclass(frozen=True)
class Example(Generic[C]):
    """A case with its right answer, on which a judgement is scored."""

    case: C
    expected: Mapping[str, object]  # the fields of the answer that matter, with their right values
    label: str = ""  # the case in a line

    def mistakes_in(self, answer: BaseModel) -> dict[str, object]:
        """The fields that are wrong, with what they hold. A dot in a name leads into a field."""
        given: dict[str, object] = {name: reduce(getattr, name.split("."), answer) for name in self.expected}
        return {name: value for name, value in given.items() if not _fits(self.expected[name], value)}


def _fits(wanted: object, value: object) -> bool:
    return wanted.fits(value) if isinstance(wanted, Like) else wanted == value


@dataclass(frozen=True)
class Judgement(Generic[C, A]):
    """A question about a case, which is plain data. It needs a gateway to be asked, and nothing else.

    In a turn, call `ask(hearth.gateway, case, turn.tag("purpose"))`. Outside one, `open_models` gives a gateway.
    """

    name: str
    request: Callable[[C, int], Request]  # pure: from the case, and the tokens that the prompt may take
    output: type[A]
    narrowed: Callable[[C], type[A]] | None = None  # the output with only the choices that this case has
    examples: Callable[[], Sequence[Example[C]]] = tuple  # labelled, for scoring a model

    async def ask(self, gateway: Gateway, case: C, tag: Tag, *, models: Sequence[str] = ()) -> A:
        """Ask the utility models, unless `models` names others. May raise ModelError."""
        request = self.request(case, gateway.prompt_tokens(utility=True))
        return await gateway.judge(self.narrowed(case) if self.narrowed else self.output, request, tag, models=models)
