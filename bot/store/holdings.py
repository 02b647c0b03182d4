"""All that the tables hold of one account, persona or server."""

from typing import Any

from sqlalchemy import delete, select, union

from bot.agents import agent_of, answerable_for
from bot.store import tables
from bot.store.database import Database


async def rows_of_account(database: Database, account: str) -> dict[str, list[dict[str, Any]]]:
    """By table, besides its records."""
    columns = (tables.relationships.c.account, tables.posts.c.account, tables.usage.c.member)
    return {
        column.table.name: [row._asdict() for row in await database.read(select(column.table).where(column == account))]
        for column in columns
    }


async def agents_of(database: Database, member: str) -> list[str]:
    """Those that anything is filed under."""
    account = tables.records.c.account
    query = select(account).where(account.startswith(agent_of(member), autoescape=True)).distinct()
    return [agent for (agent,) in await database.read(query) if answerable_for(agent) == member]


async def known_servers(database: Database) -> list[str]:
    stored = union(select(tables.records.c.server), select(tables.choices.c.server), select(tables.posts.c.server))
    return [server for (server,) in await database.read(stored)]


async def erase_server(database: Database, server: str) -> None:
    await _erase(database, [table for table in tables.metadata.sorted_tables if "server" in table.c], server=server)


async def erase_persona(database: Database, server: str, persona: str) -> None:
    await _erase(database, [tables.records, tables.relationships, tables.minds], server=server, persona=persona)


async def erase_place(database: Database, room: str) -> None:
    """With its threads."""
    place = tables.places.c
    await database.write(delete(tables.places).where((place.room == room) | (place.parent == room)))


async def erase_relationships(database: Database, account: str) -> None:
    await _erase(database, [tables.relationships], account=account)


async def _erase(database: Database, some: list[Any], **equal: str) -> None:
    async with database.transaction() as connection:
        for table in some:
            await connection.execute(delete(table).filter_by(**equal))
    await database.scrub()
