"""Finding memories by their words."""

import re
from collections.abc import Collection

from bot.events import Author
from bot.llm.embedder import Embedder
from bot.memory.visibility import Reach
from bot.store import Record, Records, tables


class Search:
    def __init__(self, records: Records, embedder: Embedder) -> None:
        self._records = records

    async def start(self) -> None:
        """Runs in the background once the hearth has started."""

    async def catch_up(self) -> None:
        """Index whatever was kept since the last call."""

    async def find(
        self,
        query: str,
        reach: Reach,
        *,
        limit: int,
        now: float,
        asker: Author | None = None,
        without: Collection[str] = (),
        loosely: bool = False,
    ) -> list[Record]:
        """The best first, leaving out the events in `without`. Unless `loosely`, only those that are relevant."""
        words = set(re.findall(r"\w{4,}", query.casefold()))
        found = await self._records.find(reach.condition, tables.records.c.kind.in_(("line", "fact")))
        shared = [(len(words & set(re.findall(r"\w+", one.text.casefold()))), one) for one in found]
        ranked = sorted(shared, key=lambda pair: -pair[0])
        return [one for count, one in ranked if (count or loosely) and one.details["event"] not in without][:limit]
