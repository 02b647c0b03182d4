"""The verdict on one line: the guards first, since they are cheaper, and then the head."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from bot.llm.embedder import Embedder
from bot.routing.reflex.guards import is_english, parts_to_judge

if TYPE_CHECKING:
    from bot.routing.reflex.head import Head


class Reflex:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def is_small_talk(self, text: str, names: Iterable[str]) -> bool:
        """True only when sure. The cast's `names` are taken out of the line first."""
        if not self._embedder.is_ready or self._embedder.model != self._head.model:
            return False
        parts = parts_to_judge(text, names)
        if not parts or not is_english(parts, self._head.familiar_words, self._head.english_words):
            return False
        for part in parts:
            if self._head.scores(await self._embedder.embed([part]))[0] < self._head.threshold:
                return False
        return True

    @cached_property
    def _head(self) -> "Head":
        from bot.routing.reflex.head import Head  # it brings numpy with it

        return Head.load()
