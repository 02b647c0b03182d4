"""What becomes of stored records when words that they hold are edited out or taken back."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import tables
from bot.store.kinds import ToAnswerLater
from bot.store.record import Kind, Record, Source, record_in
from bot.store.where import Condition, among
from bot.store.writing import overwrite, source_rows
from bot.text.echoes import Passage, echoes_in, telling_words

_record, _source = tables.records.c, tables.sources.c


async def spare(connection: AsyncConnection, lost: Condition) -> bool:
    """Free records of these echoes, where their kind can do without the words. Return whether any could."""
    is_lost_echo, has_changed = lost & _source.word.is_not(None), False
    words = defaultdict[int, set[str]](set)
    for row in await connection.execute(select(tables.sources).where(is_lost_echo)):
        words[row.record].add(row.word)
    for old in await with_ids(connection, words):
        if isinstance(old, Kind) and (new := old.without(words[old.id])):
            await overwrite(connection, new)
            await connection.execute(delete(tables.sources).where(_source.record == old.id, is_lost_echo))
            has_changed = True
    return has_changed


async def follow_edit(connection: AsyncConnection, event_id: str, text: str) -> bool:
    """Each record of the message stays, changes or goes, as its kind says. Return whether any changed or went."""
    words, gone = telling_words(text), list[int]()
    made_from_it = select(_source.record).where(_source.event == event_id, _source.word.is_(None)).correlate(None)
    borrowed = (_source.event == event_id) & _source.word.not_in(words) & _source.record.not_in(made_from_it)
    has_changed = await spare(connection, borrowed)

    taken = defaultdict[int, set[str | None]](set)  # by record: the words that it repeats, and None for the whole
    for row in await connection.execute(select(tables.sources).filter_by(event=event_id)):
        taken[row.record].add(row.word)
    for old in await with_ids(connection, taken):
        is_made_from_it, has_lost_words = None in taken[old.id], not taken[old.id] <= words | {None}
        if isinstance(old, ToAnswerLater) and taken[old.id] == {None}:  # 0.1.0 noted no echoes
            has_lost_words = not telling_words(old.text) <= words
        if not is_made_from_it:  # then the message cannot give it new words
            new = None if has_lost_words else old
        else:
            new = old.after_edit(text, has_lost_words=has_lost_words) if isinstance(old, Kind) else None
        if not new:
            gone.append(old.id)
        elif new != old:
            await _tie_afresh(connection, await overwrite(connection, new), event_id, text)
            has_changed = True
    await connection.execute(delete(tables.records).where(among(_record.id, gone)))
    return has_changed or bool(gone)


async def with_ids(connection: AsyncConnection, ids: Collection[int]) -> list[Record]:
    """As this transaction sees them."""
    rows = await connection.execute(select(tables.records).where(among(_record.id, ids))) if ids else ()
    return [record_in(row) for row in rows]


async def _tie_afresh(connection: AsyncConnection, record: Record, event_id: str, text: str) -> None:
    echoes = echoes_in(record.words, [Passage.said_by(record.account, event_id, text, record.at)])
    await connection.execute(delete(tables.sources).filter_by(record=record.id, event=event_id))
    await connection.execute(insert(tables.sources), source_rows(record.id, [Source(event_id, record.account)], echoes))
