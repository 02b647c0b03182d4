"""The rooms that hold memories, of which one server may have thousands."""

from sqlalchemy import bindparam, case, func, select

from bot.store import tables
from bot.store.database import Database
from bot.store.rows import Place, TypedTable

_place = tables.places.c
_HERE = _place.server == bindparam("server")
_IS_PRIVATE_THREAD = _place.parent.is_not(None) & (_place.judged_by == _place.room)
_COUNT = select(func.count()).where(_HERE)
_JUDGES = select(_place.room, case((~_IS_PRIVATE_THREAD, _place.judged_by))).where(_HERE)


class Places(TypedTable[Place]):
    def __init__(self, database: Database) -> None:
        super().__init__(database, tables.places, Place)

    async def count(self, server: str) -> int:
        return int((await self._database.read(_COUNT.params(server=server)))[0][0])

    async def judges(self, server: str) -> dict[str, str | None]:
        """For each room, the one whose audience stands for it. A private thread has none."""
        return {row[0]: row[1] for row in await self._database.read(_JUDGES.params(server=server))}
