"""An inverted index in two plain tables: for each token, the records that have it.

No read takes more than a set number of a token's newest records, so its cost does not grow with the store. A token is
kept as a checksum, and its rows go with their record. Nothing here knows what kind of record it lists.

The tables are the same on SQLite and PostgreSQL, need no extension, and nothing of them is loaded at a start.
`postings` lists a record under its stems, speaker, day and room, and `cells` under the directions nearest its vector.
Rows out of scope are passed over and not counted, so a read is slower where most of a long past is hidden.
"""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Table, TextClause, text
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import tables
from bot.store.database import Database

EVERY = ":every"  # the token that all records have. No word has a colon, so such tokens meet none
MAX_LENGTH, MAX_COUNT = 256, 16  # a weight is the token's count in the record and the record's length, below these

Row = tuple[int, int, int, Any]  # of either table: token, record, room, and weight or signs

_PACKED = f"CAST(record * {MAX_COUNT * MAX_LENGTH} + weight AS TEXT)"
_DIALECTS = {
    "sqlite": {
        "each": "(SELECT value FROM json_each(:{}))",
        "postings": f"group_concat({_PACKED}, ' ')",
        "cells": "CAST(group_concat(signs, '') AS BLOB)",
    },
    "postgresql": {
        "each": "(SELECT CAST(value AS BIGINT) AS value FROM json_array_elements_text(CAST(:{} AS json)))",
        "postings": f"string_agg({_PACKED}, ' ')",
        "cells": "string_agg(signs, '')",
    },
}


@dataclass(frozen=True, slots=True)
class Scope:
    """What a read may touch."""

    shelf: str  # records that are searched together
    rooms: frozenset[str] | None = None
    account: str | None = None


class Listing(NamedTuple):
    """A token's newest records in scope, joined, since a row for each would cost more than the search."""

    packed: Any  # of postings: numbers with spaces between. Of cells: their signs, end to end
    first: int  # the oldest record that has the token, from which to guess how many were left out


def checksum(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) >> 1


def room_token(room: str) -> str:
    """For records that follow one another in a room. Its checksum is also what every row says of its room."""
    return f":room {room}"


def shelved(shelf: str) -> int:
    """What to add to a token's checksum, so that one shelf's rows lie together."""
    return checksum(shelf) << 31


def rows_of(shelf: str, record: int, room: str, values: Mapping[str, Any]) -> list[Row]:
    """One record's rows, from the weight or the signs that go under each of its tokens."""
    base, place = shelved(shelf), checksum(room_token(room))
    return [(base + checksum(token), record, place, value) for token, value in values.items()]


def weight(count: int, length: int) -> int:
    return min(count, MAX_COUNT - 1) * MAX_LENGTH + min(length, MAX_LENGTH - 1)


async def add(connection: AsyncConnection, table: Table, rows: Iterable[Row]) -> None:
    """Straight to the driver: SQLAlchemy's work on a row would cost more than the database's."""
    if in_order := sorted(rows):
        marks = "?, ?, ?, ?" if connection.dialect.name == "sqlite" else "$1, $2, $3, $4"
        await connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({marks}) ON CONFLICT DO NOTHING", in_order)


class Index:
    def __init__(self, database: Database, scope: Scope) -> None:
        self.scope = scope
        self._database = database
        self._dialect = _DIALECTS[database.engine.dialect.name]
        self._base = shelved(scope.shelf)

    async def postings(self, tokens: Collection[str], limit: int) -> dict[str, Listing]:
        return await self._newest(tables.postings, tokens, limit)

    async def cells(self, tokens: Collection[str], limit: int) -> dict[str, Listing]:
        return await self._newest(tables.cells, tokens, limit)

    async def postings_of(self, records: Collection[int], tokens: Collection[str]) -> dict[str, str]:
        """Packed, for records that another read has found, however old they are."""
        names = self._numbered(tokens)
        sql = f"""
            SELECT token, {self._dialect["postings"]} FROM postings
            WHERE token IN {self._each("tokens")} AND record IN {self._each("records")} GROUP BY token
        """
        rows = await self._read(sql, records=json.dumps(list(records)), tokens=json.dumps(list(names)))
        return {names[token]: packed for token, packed in rows}

    async def count(self, token: str) -> int:
        """On the whole shelf, whatever the scope."""
        sql = "SELECT count(*) FROM postings WHERE token = CAST(:token AS BIGINT)"
        return int((await self._read(sql, token=self._base + checksum(token)))[0][0])

    async def ends_of_cell(self, token: str) -> tuple[int | None, int | None]:
        """Its oldest record and its newest, whatever the scope."""
        end = "(SELECT record FROM cells WHERE token = CAST(:token AS BIGINT) ORDER BY record {} LIMIT 1)"
        sql = f"SELECT {end.format('ASC')}, {end.format('DESC')}"
        ((oldest, newest),) = await self._read(sql, token=self._base + checksum(token))
        return oldest, newest

    async def some(self, token: str, limit: int) -> list[int]:
        """Records that have it, whatever the scope."""
        sql = "SELECT record FROM postings WHERE token = CAST(:token AS BIGINT) LIMIT :most"
        return [record for (record,) in await self._read(sql, token=self._base + checksum(token), most=limit)]

    async def latest(self, tokens: Collection[str]) -> list[Mapping[str, Any]]:
        """The details of the newest record that has each."""
        in_scope, values = self._in_scope()
        sql = f"""
            SELECT CAST(details AS TEXT) FROM records WHERE id IN (
                SELECT (SELECT record FROM postings WHERE token = asked.value {in_scope} ORDER BY record DESC LIMIT 1)
                FROM {self._each("tokens")} AS asked
            )
        """
        rows = await self._read(sql, tokens=json.dumps(list(self._numbered(tokens))), **values)
        return [json.loads(details) for (details,) in rows]

    async def around(self, records: Collection[int]) -> list[list[int]]:
        """Each record between the two before it and the two after, of those that have its room's token."""
        near = "(SELECT record FROM postings WHERE token = CAST(:base AS BIGINT) + own.room AND {} LIMIT 1 OFFSET {})"
        before, after = "record < own.record ORDER BY record DESC", "record > own.record ORDER BY record"
        sql = f"""
            SELECT {near.format(before, 1)}, {near.format(before, 0)}, own.record,
                {near.format(after, 0)}, {near.format(after, 1)}
            FROM postings AS own WHERE own.token = CAST(:every AS BIGINT) AND own.record IN {self._each("records")}
        """
        every = self._base + checksum(EVERY)
        rows = await self._read(sql, base=self._base, every=every, records=json.dumps(list(records)))
        return [list(filter(None, row)) for row in rows]

    async def _newest(self, table: Table, tokens: Collection[str], limit: int) -> dict[str, Listing]:
        names, (in_scope, values) = self._numbered(tokens), self._in_scope()
        having = f"FROM {table.name} WHERE token = asked.value"
        sql = f"""
            SELECT asked.value,
                (SELECT {self._dialect[table.name]}
                    FROM (SELECT * {having} {in_scope} ORDER BY record DESC LIMIT :most) AS newest),
                (SELECT record {having} ORDER BY record LIMIT 1)
            FROM {self._each("tokens")} AS asked
        """
        rows = await self._read(sql, tokens=json.dumps(list(names)), most=limit, **values)
        return {names[token]: Listing(packed, first) for token, packed, first in rows if packed}

    def _in_scope(self) -> tuple[str, dict[str, str]]:
        """IS TRUE has both planners use these as filters, worked out once, and not as the way in."""
        sql, values = "", {}
        if self.scope.rooms is not None:
            sql += f" AND (room IN {self._each('rooms')}) IS TRUE"
            values["rooms"] = _checksums(self.scope.rooms)
        if self.scope.account is not None:
            sql += " AND (record IN (SELECT id FROM records WHERE account = :account)) IS TRUE"
            values["account"] = self.scope.account
        return sql, values

    def _numbered(self, tokens: Iterable[str]) -> dict[int, str]:
        return {self._base + checksum(token): token for token in tokens}

    def _each(self, parameter: str) -> str:
        return self._dialect["each"].format(parameter)

    async def _read(self, sql: str, **values: object) -> Any:
        return await self._database.read(_statement(sql).bindparams(**values))


@cache
def _statement(sql: str) -> TextClause:
    return text(sql)


@lru_cache(maxsize=8)
def _checksums(rooms: frozenset[str]) -> str:
    return json.dumps(sorted(checksum(room_token(room)) for room in rooms))
