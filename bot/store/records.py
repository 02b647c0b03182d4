"""Keeping, finding and erasing stored words. Each record names its sources, so that it can go with them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.errors import OutdatedError
from bot.events import ANY_WORD, Echo
from bot.store import tables, where
from bot.store.database import Database
from bot.store.engines import Rows
from bot.store.kinds import Fact, Line, Remembered
from bot.store.record import KINDS, Kind, Record, Source, record_in, typed
from bot.store.retracted import Retracted
from bot.store.revising import follow_edit, spare, with_ids
from bot.store.searched import list_records
from bot.store.where import Condition, among
from bot.store.writing import checked, overwrite, source_rows
from bot.text.echoes import Passage, echoes_in

R = TypeVar("R", bound=Record)
K = TypeVar("K", bound=Kind)

_record, _source = tables.records.c, tables.sources.c
_NEWEST_FIRST = select(tables.records).order_by(_record.id.desc())


class Records:
    """Keeps, finds and erases records.

    A write raises ValueError if its kind forbids it, and OutdatedError if its words were taken back meanwhile.

    To remove one, call `erase(where.equal(id=record.id))`.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.retracted = Retracted()

    async def keep(self, *records: R) -> list[R]:
        """Store them all or none, and return them as stored."""
        clean = [checked(record) for record in records]  # first, so that other writers wait no longer than they must
        async with self.database.transaction() as connection:
            return await self._insert(connection, clean)

    async def keep_in(self, connection: AsyncConnection, record: R) -> R:
        """Store one as part of a larger transaction."""
        return (await self._insert(connection, [checked(record)]))[0]

    async def keep_current_in(self, connection: AsyncConnection, records: Iterable[R]) -> list[R]:
        """The same for several, leaving out those whose words were taken back."""
        current = [checked(one) for one in records if not self.retracted.takes(_whole(one))]
        return await self._insert(connection, current)

    async def derive(
        self,
        record: Record,
        *,
        parents: Collection[int] = (),
        replacing: Collection[int] = (),
        as_read: Sequence[Record] = (),
    ) -> bool:
        """Keep a record drawn from others, with all their sources.

        False if one of them was erased in the meantime, or if one of `as_read` is no longer stored as that.
        """
        async with self.database.transaction() as connection:
            stored = {one.id: one for one in await with_ids(connection, [one.id for one in as_read])}
            standing = set(await connection.scalars(select(_record.id).where(_record.id.in_(parents))))
            if not standing.issuperset(parents) or any(stored.get(one.id) != typed(one) for one in as_read):
                return False
            rows = await connection.execute(select(_source.event, _source.account).where(_source.record.in_(parents)))
            try:
                await self.keep_in(connection, replace(record, sources={*record.sources, *map(Source._make, rows)}))
            except OutdatedError:
                return False
            await connection.execute(delete(tables.records).where(_record.id.in_(replacing)))
            return True

    async def alter(self, condition: Condition, change: Callable[[Any], Record]) -> None:
        """Change records in place, each read under the writer's lock so that words taken back are not put back.

        They keep their ids and sources. Not for what is searched, since its index would keep the old text.
        """
        async with self.database.transaction() as connection:
            for row in (await connection.execute(select(tables.records).where(condition))).all():
                await overwrite(connection, change(record_in(row)))

    async def rewrite(self, *records: Record) -> None:
        """`alter`, where nothing of the stored versions is to stay."""
        new = {one.id: one for one in records}
        await self.alter(among(_record.id, new), lambda old: new[old.id])

    async def set_echoes(self, record_id: int, echoes: Collection[Echo]) -> None:
        """Of one that was rewritten with other people's words. It goes if they were taken back meanwhile."""
        async with self.database.transaction() as connection:
            if self.retracted.takes(Passage("", echoes)):
                await connection.execute(delete(tables.records).filter_by(id=record_id))
            elif await connection.scalar(select(_record.id).filter_by(id=record_id)):
                old = delete(tables.sources).where(_source.record == record_id, _source.word.is_not(None))
                await connection.execute(old)
                if echoes:
                    await connection.execute(insert(tables.sources), source_rows(record_id, (), echoes))

    async def of(self, kind: type[K], *conditions: Condition, limit: int | None = None, **equal: object) -> list[K]:
        """Those of this kind that meet every condition and have these column values, newest first."""
        return cast(list[K], _typed(await self._rows((where.of_kind(kind), *conditions), limit, equal)))

    async def picked(self, kind: type[K], *conditions: Condition, limit: int | None = None) -> list[K]:
        """As `of`, where a condition picks out a few ids, as `made_from` and `lately_in` do."""
        return cast(list[K], _typed(await self._rows((where.is_a(kind), *conditions), limit, {})))

    async def find(self, *conditions: Condition, limit: int | None = None, **equal: object) -> list[Record]:
        """As `of`, for records of any kind, with their details untyped."""
        return [Record(**row._asdict()) for row in await self._rows(conditions, limit, equal)]

    async def ids(self, *conditions: Condition) -> list[int]:
        """Oldest first, without reading the records."""
        return [one for (one,) in await self.database.read(select(_record.id).where(*conditions).order_by(_record.id))]

    async def tally(self, kind: type[Kind], server: str, persona: str = "") -> tuple[int, int]:
        """How many there are, and the last one's id. From an index alone, and it changes whenever any comes or goes."""
        theirs = where.equal(server=server, persona=persona), where.of_kind(kind)
        ((count, last),) = await self.database.read(select(func.count(), func.max(_record.id)).where(*theirs))
        return count, last or 0

    async def passages(self, records: Sequence[Record]) -> dict[int, Passage]:
        """By id, each record's words with whom they came from, for a prompt that is to hold them.

        One that was erased or changed since it was read is left out: its words would now seem to be nobody's.
        """
        if not (ids := [one.id for one in records]):
            return {}
        echoes, query = defaultdict[int, list[Echo]](list), select(tables.sources).where(_source.word != "")
        if quotations := [one.id for one in records if isinstance(one, Kind) and one.is_quotation]:
            query = select(tables.sources).where((_source.word != "") | among(_source.record, quotations))
        for row in await self.database.read(query.where(among(_source.record, ids))):
            echoes[row.record].append(Echo(row.word or ANY_WORD, row.event, row.account))
        stored = {one.id: typed(one).words for one in await self.find(among(_record.id, ids))}
        standing = (one for one in records if stored.get(one.id) == typed(one).words)
        return {one.id: Passage(one.words, _whose(one, echoes[one.id]), one.at) for one in standing}

    async def with_echoes(self, record: R) -> R | None:
        """The record with the echoes of its text read back. None if it has been erased or changed."""
        passage = (await self.passages([record])).get(record.id)
        return replace(record, echoes=echoes_in(record.text, [passage])) if passage else None

    async def sources_of(self, record_id: int) -> list[Source]:
        """What it was made from as a whole."""
        query = select(_source.event, _source.account).where(_source.record == record_id, _source.word.is_(None))
        return [Source(*row) for row in await self.database.read(query)]

    async def source_events(self, record_id: int) -> list[str]:
        return await self.events_behind(_record.id == record_id)

    async def events_behind(self, condition: Condition) -> list[str]:
        """The messages and posts that these records were made from as a whole."""
        query = select(_source.event).join(tables.records).where(condition, _source.word.is_(None)).distinct()
        return [event for (event,) in await self.database.read(query) if event]

    async def erase(self, condition: Condition) -> Sequence[int]:
        """Remove records with all that hangs on them, and return their ids."""
        async with self.database.transaction() as connection:
            erased = await connection.scalars(delete(tables.records).where(condition).returning(_record.id))
        if ids := erased.all():
            await self.database.scrub()
        return ids

    async def take_back(self, *, events: Collection[str] = (), account: str | None = None) -> None:
        """Erase what was drawn from these. A record that only borrowed words may stay without them."""
        async with self.database.transaction() as connection:
            has_changed = await spare(connection, where.naming(events=events, account=account))
            drawn = where.drawn_from(events=events, account=account)
            erased = await connection.execute(delete(tables.records).where(drawn))
        if erased.rowcount or has_changed:
            await self.database.scrub()

    async def hand_over(self, condition: Condition, old_events: Collection[str], new_event: str) -> None:
        """Have these records go with another event than they did."""
        theirs = _source.record.in_(select(_record.id).where(condition))
        await self.database.write(
            update(tables.sources).where(among(_source.event, old_events), theirs).values(event=new_event)
        )

    async def revise(self, event_id: str, text: str) -> None:
        """A message now says this. Each record of it stays, changes or goes, as its kind says."""
        async with self.database.transaction() as connection:
            has_changed = await follow_edit(connection, event_id, text)
        if has_changed:
            await self.database.scrub()

    async def _rows(self, conditions: Sequence[Condition], limit: int | None, equal: Mapping[str, object]) -> Rows:
        query = _NEWEST_FIRST.where(*conditions, *(_record[name] == value for name, value in equal.items()))
        return await self.database.read(query.limit(limit))

    async def _insert(self, connection: AsyncConnection, records: Sequence[R]) -> list[R]:
        if not records:
            return []
        # Under the writer's lock, so a retraction is either seen here or has its erasure queued behind this write.
        self.retracted.check([_whole(record) for record in records] if self.retracted.version else ())
        rows = [{name: value for name, value in one.columns().items() if name != "id"} for one in records]
        ids = await connection.scalars(insert(tables.records).returning(_record.id), rows)
        # Ids are given out in order, but need not come back in it.
        kept = [replace(record, id=record_id) for record, record_id in zip(records, sorted(ids), strict=True)]
        if ties := [tie for one in kept for tie in source_rows(one.id, one.sources, one.echoes)]:
            await connection.execute(insert(tables.sources), ties)
        await list_records(connection, kept)
        for held in self.database.held:
            await held.write_along(connection)
        return kept


def _typed(rows: Rows) -> list[Kind]:
    return [KINDS[row.kind].read(**row._asdict()) for row in rows]


def _whose(record: Record, echoes: Sequence[Echo]) -> tuple[Echo, ...]:
    """With no echoes, a record is its account's words, unless a persona said it. A fact is theirs in any wording."""
    if not record.account or (isinstance(record, Line) and record.to) or (echoes and not isinstance(record, Fact)):
        return tuple(echoes)
    event = (isinstance(record, Remembered) and record.event) or record.reference
    return (*echoes, Echo(ANY_WORD, event, record.account))


def _whole(record: Record) -> Passage:
    """It goes with a source that is deleted or erased, but after an edit only with the words that it echoes."""
    sources = (Echo("no word in particular", *source) for source in record.sources)
    return Passage(record.words, (*sources, *record.echoes))
