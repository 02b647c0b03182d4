import json

from bot.files.chatlogs import read_log
from bot.memory.importing import remember_log
from tests.world import ANA, BEN, GENERAL


async def imported(world, tmp_path, *messages):
    """Import an export of these (id, author, text), and return all that is then remembered."""
    shared = {"type": "Default", "timestamp": "2024-05-08T12:00:00+00:00"}
    export = {
        "guild": {"id": GENERAL.server},
        "channel": {"id": GENERAL.id, "type": "GuildTextChat", "name": GENERAL.name},
        "messages": [
            {**shared, "id": key, "author": {"id": author.id, "name": author.name}, "content": text}
            for key, author, text in messages
        ],
    }
    (path := tmp_path / "export.json").write_text(json.dumps(export, indent=2), encoding="utf-8")
    hearth = world.hearth
    await remember_log(read_log(path, GENERAL), "mira", GENERAL, hearth.records, hearth.engine.scenes.admission)
    return {line.text for line in await hearth.records.find(kind="line")}


async def test_an_import_brings_back_nothing_that_was_deleted_forgotten_or_erased(world, tmp_path):
    log = [("1", ANA, "a kite"), ("2", ANA, "a canoe"), ("3", BEN, "a yacht"), ("4", ANA, "a sledge")]
    assert len(await imported(world, tmp_path, *log)) == 4
    await world.hearth.engine.deleted(GENERAL.id, ["1"])
    (canoe,) = await world.hearth.records.find(text="a canoe")
    await world.command(f"memory forget {canoe.id}", by=ANA)
    await world.command("privacy erase sure=yes", by=BEN)
    await world.restart()
    assert await imported(world, tmp_path, *log) == {"a sledge"}
