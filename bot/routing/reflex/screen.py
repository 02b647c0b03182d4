"""The screen under the cautious policy."""

from dataclasses import dataclass

from bot.llm import Tag
from bot.routing.reflex.reflex import Reflex
from bot.traits import TraitError


@dataclass
class LocalScreen:
    reflex: Reflex

    async def accepts_trait(self, wording: str, _tag: Tag) -> bool:
        """A trait is an instruction, so one that cannot be read is refused, with TraitError."""
        if (objects := await self.reflex.objects_to(wording)) is None:
            raise TraitError.because("traits.model_too_small")
        return not objects

    async def accepts_fact(self, wording: str, _tag: Tag) -> bool:
        """A fact is shown only as a note, and is often mostly names, so one that cannot be read passes."""
        return not await self.reflex.objects_to(wording)
