import sqlite3
from contextlib import closing

import pytest
from pydantic import SecretStr

from bot.clock import DAY
from bot.llm.embedder import Embedder
from bot.memory import Reach, Search
from bot.memory.search.ranking import Ranking
from bot.store import Records, open_database
from bot.store.backlog import Backlog
from bot.store.index import Index
from tests.privacy.test_privacy import ZELDA
from tests.store.snapshot import SCHEMAS, SECRET_KEY, restore
from tests.world import BEN, ELSEWHERE, World


def contents(data_dir):
    with closing(sqlite3.connect(data_dir / "hearthside.db")) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        counts = {(name, *connection.execute(f"SELECT count(*) FROM {name}").fetchone()) for name in names}
        return counts | set(connection.execute("SELECT id, kind, text FROM records"))


def test_a_schema_is_kept():
    assert list(SCHEMAS.glob("*.sql"))


@pytest.mark.parametrize("snapshot", sorted(SCHEMAS.glob("*.sql")), ids=lambda path: path.stem)
async def test_a_database_of_each_released_schema_opens_whole_and_works(snapshot, settings):
    restore(snapshot, settings.data_dir)
    before = contents(settings.data_dir)
    async with open_database(None, settings.data_dir):
        assert contents(settings.data_dir) >= before

    world = World(settings)
    world.venue.new_id = map(str, range(9000, 9999)).__next__  # the lower ones are in the database
    await world.restart(secret_key=SecretStr(SECRET_KEY))
    try:
        assert await world.say("hi Mira", by=BEN) == []  # who opted out
        await world.say("Stargazer, what pet do I keep?", by=ZELDA)
        assert "Keeps an axolotl." in world.model.last_prompt and "Loves an axolotl." in world.model.last_prompt
        await world.command("memory secrets", by=ZELDA, where=ELSEWHERE)
        assert "hunter2!x" in world.venue.dms[0][1].text
        assert "rule on the axolotl" in await world.command("deferred list")
        await world.wait(7 * DAY)
        assert any("feed the axolotl" in call.prompt for call in world.model.asked("reply"))
    finally:
        await world.stop()


@pytest.mark.parametrize(("reader", "step"), [(Index, "latest"), (Ranking, "read_postings")])
async def test_an_old_memory_is_found_though_the_index_is_finished_in_mid_search(reader, step, tmp_path, monkeypatch):
    restore(min(SCHEMAS.glob("*.sql")), tmp_path)
    async with open_database(None, tmp_path) as database:
        read = getattr(reader, step)

        async def read_just_before_the_end(*arguments):
            found = await read(*arguments)
            await Backlog(database).list_newest(1000)
            return found

        monkeypatch.setattr(reader, step, read_just_before_the_end)
        reach = Reach(server="tavern", persona="rook", rooms=None)
        found = await Search(Records(database), Embedder("none")).find("greyhound", reach, limit=5, now=0)
    assert any("Biscuit" in one.text for one in found)
