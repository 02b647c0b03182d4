"""Everyday work never goes through all that a year has stored. SQLite plans the same way at any size."""

import re
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from bot.scenes import Journal
from bot.store.kinds import Fact, Line, StoredTrace, Summary
from tests.world import BEN, GENERAL

PLENTIFUL = {kind.kind for kind in (Line, Fact, StoredTrace, Summary)}
WHOLE_TABLE = re.compile(r"SCAN (records|sources|posts|echoes|postings|cells|vectors|hidden)\b")
WHOLE_KIND = re.compile(r"records_by_time \(kind=\?\)|records_by_persona \(server=\?[^)]*\)")


@pytest.fixture
def statements():
    def note(_connection, _cursor, sql, values, _context, is_many):
        if not is_many:
            seen.append((sql, values))

    seen = []
    event.listen(Engine, "before_cursor_execute", note)
    yield seen
    event.remove(Engine, "before_cursor_execute", note)


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
async def test_replying_editing_and_deleting_read_no_whole_table_or_kind(world, statements):
    first = await world.send("Mira, my kite is red")
    await world.hearth.idle()
    (post,) = await world.say("Mira, what colour is my kite?", by=BEN)
    await world.wait(3600)
    await world.edit(first, "Mira, my kite is blue")
    await world.hearth.idle()
    assert await Journal(world.hearth.records, world.hearth.choices).trace_of(GENERAL, post.id)
    await world.delete(post)
    await world.hearth.idle()
    with closing(sqlite3.connect(world.settings.data_dir / "hearthside.db")) as database:
        slow = {
            (" ".join(sql[sql.find("FROM") :].split()), step)
            for sql, values in statements
            for *_, step in database.execute(f"EXPLAIN QUERY PLAN {sql}", values)
            if WHOLE_TABLE.search(step) or (WHOLE_KIND.search(step) and PLENTIFUL.intersection(values))
        }
    assert len(statements) > 50 and not slow
