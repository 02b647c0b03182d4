"""How well a persona knows a person. Trust is earned a little each day, so it cannot be farmed in an evening."""

from dataclasses import dataclass, replace
from functools import partial

from bot.clock import DAY
from bot.events import Author, Event
from bot.store import Database, rows

LEVELS = (("stranger", 0), ("acquaintance", 4), ("regular", 20), ("friend", 60), ("confidant", 150))
POINTS_PER_DAY = 5
SUBSTANTIAL_BYTES = 20  # "hi" and "lol" earn nothing


@dataclass(frozen=True, slots=True, kw_only=True)
class Relationship:
    server: str
    persona: str
    account: str
    character: str  # empty for the person themself
    exchanges: int = 0
    points: int = 0
    points_today: int = 0
    first_at: float = 0
    last_at: float = 0
    studied_until: int = 0  # the id of the last line that facts were drawn from

    @property
    def level(self) -> str:
        return next(name for name, floor in reversed(LEVELS) if self.points >= floor)


class Relationships:
    def __init__(self, database: Database) -> None:
        self._rows = rows.relationships(database, Relationship)

    async def between(self, server: str, persona: str, author: Author) -> Relationship:
        new = _stranger(server, persona, author)
        found = await self._rows.find(server=server, persona=persona, account=new.account, character=new.character)
        return found[0] if found else new

    async def deepen(self, persona: str, event: Event) -> None:
        self._rows.revise_later(_stranger(event.room.server, persona, event.author), partial(_deepened, event))

    async def mark_studied(self, of: Relationship, line_id: int) -> None:
        key = {"server": of.server, "persona": of.persona, "account": of.account, "character": of.character}
        await self._rows.change({"studied_until": line_id}, **key)


def _stranger(server: str, persona: str, author: Author) -> Relationship:
    return Relationship(server=server, persona=persona, account=author.id, character=author.character or "")


def _deepened(event: Event, old: Relationship) -> Relationship:
    today = old.points_today if old.last_at // DAY == event.at // DAY else 0
    earned = int(today < POINTS_PER_DAY and len(event.text.encode(errors="replace")) >= SUBSTANTIAL_BYTES)
    return replace(
        old,
        exchanges=old.exchanges + 1,
        points=old.points + earned,
        points_today=today + earned,
        first_at=old.first_at or event.at,
        last_at=event.at,
    )
