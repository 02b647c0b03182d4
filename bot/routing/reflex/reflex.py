"""The verdict on one line: the guards first, since they are cheaper, and then the head."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from bot.llm.embedder import Embedder
from bot.routing.reflex.guards import read_line
from bot.routing.reflex.kinds import verdict_of
from bot.turns import LocalVerdict

if TYPE_CHECKING:
    from bot.routing.reflex.head import Head


class Reflex:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    @property
    def is_ready(self) -> bool:
        return self._embedder.is_ready and self._embedder.model == self._head.model

    async def judge(self, text: str, names: Iterable[str] = ()) -> LocalVerdict:
        """The cast's `names` are taken out of the line first."""
        line = read_line(text, names) if self.is_ready else None
        if not line or not line.is_english(self._head.familiar_words, self._head.english_words):
            return LocalVerdict()
        chances = self._head.chances(line.parts, await self._embedder.embed(line.parts))
        return verdict_of(chances, self._head.thresholds, is_all_read=line.is_all_read)

    async def is_small_talk(self, text: str, names: Iterable[str]) -> bool:
        return (await self.judge(text, names)).is_settled

    @cached_property
    def _head(self) -> "Head":
        from bot.routing.reflex.head import Head  # it brings numpy with it

        return Head.load()
