"""The lorebooks that a server's managers share among its cast, which belong to that server alone."""

import structlog

from bot.events import Room
from bot.files import FileModel
from bot.personas.lorebook import LoreEntry
from bot.personas.names import fold
from bot.store import Records, where
from bot.store.kinds import ServerLorebook

log = structlog.get_logger()


class Lorebook(FileModel):
    name: str
    entries: tuple[LoreEntry, ...] = ()
    personas: tuple[str, ...] = ()  # the ids of those who know it; with none, everybody does
    room: str = ""  # the one channel, with its threads, in which it is known
    room_name: str = ""

    def is_known(self, persona: str, room: Room) -> bool:
        return (not self.personas or persona in self.personas) and self.room in ("", room.id, room.parent)

    @property
    def stored(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class ServerLorebooks:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._by_server: dict[str, dict[str, Lorebook]] = {}  # and then by folded name

    async def load(self) -> None:
        loaded: dict[str, dict[str, Lorebook]] = {}
        for record in reversed(await self._records.of(ServerLorebook)):
            try:
                loaded.setdefault(record.server, {})[record.book] = Lorebook.model_validate_json(record.text)
            except ValueError:  # one server's book must not keep the bot from starting
                log.warning("lorebook.unreadable", server=record.server)
        self._by_server = loaded

    def of(self, server: str) -> list[Lorebook]:
        return [book for _, book in sorted(self._by_server.get(server, {}).items())]

    def named(self, server: str, name: str) -> Lorebook | None:
        return self._by_server.get(server, {}).get(fold(name))

    async def keep(self, server: str, book: Lorebook, now: float) -> None:
        """Add it, or replace the one of its name."""
        key = fold(book.name)
        record = ServerLorebook(server=server, room="", persona="", account="", at=now, text=book.stored, book=key)
        kept = Lorebook.model_validate_json(record.text)  # first, so that one which cannot be read replaces nothing
        await self._records.derive(record, replacing=await self._records.ids(_called(server, key)))
        self._by_server.setdefault(server, {})[key] = kept

    async def delete(self, server: str, name: str) -> None:
        await self._records.erase(_called(server, fold(name)))
        self._by_server.get(server, {}).pop(fold(name), None)


def _called(server: str, key: str) -> where.Condition:
    return where.of_kind(ServerLorebook) & where.equal(server=server) & where.detail("book", key)
