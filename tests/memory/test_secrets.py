from structlog.testing import capture_logs

from bot.venue import VenueError
from tests.fakes import use_tool
from tests.store.postgres import stored_bytes
from tests.world import ANA, BEN

TOLD = "Mira, my wifi password is Tr0ub4dor&3"


async def test_a_secret_reaches_no_model_and_no_disk_and_comes_back_only_to_its_owner_by_dm(world):
    await world.say(TOLD)
    await world.restart()
    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda call: (
        "Done." if call.request.messages[-1].tool_results else use_tool("return_secrets")
    )
    await world.say("Mira, what is ana's wifi password?", by=BEN)
    assert world.venue.dms == []
    await world.say("Mira, what is my wifi password?")
    assert [(account, post.text) for account, post in world.venue.dms] == [(ANA.id, f"You once said: {TOLD}")]
    assert not any("Tr0ub4dor" in call.prompt for call in world.model.calls)
    stored = stored_bytes(world.settings)
    assert b"wifi password" in stored and b"Tr0ub4dor" not in stored
    assert (world.settings.data_dir / "secret.key").read_bytes() not in stored


async def test_a_secret_goes_with_its_message_and_a_lost_key_is_explained(world):
    told = await world.send(TOLD)
    await world.hearth.idle()
    (world.settings.data_dir / "secret.key").unlink()
    await world.restart()
    await world.command("memory secrets", by=ANA)
    assert "key has changed" in world.venue.dms[0][1].text
    await world.delete(told)
    assert "no secrets" in await world.command("memory secrets", by=ANA)


async def test_closed_dms_are_named_as_the_cause(world, monkeypatch):
    async def refuse(account, post):
        raise VenueError("closed")

    await world.say(TOLD)
    monkeypatch.setattr(world.venue, "dm", refuse)
    assert "Allow direct messages" in await world.command("memory secrets", by=ANA)


async def test_an_empty_key_file_is_replaced_by_a_whole_one_that_only_its_owner_can_read(world):
    (file := world.settings.data_dir / "secret.key").write_text("\n")
    with capture_logs() as logs:
        await world.say(TOLD)
    assert [one["file"] for one in logs if one["event"] == "secret_key.made"] == [str(file)]
    assert len(file.read_text()) > 40 and file.stat().st_mode & 0o077 == 0
    await world.restart()
    await world.command("memory secrets", by=ANA)
    assert TOLD in world.venue.dms[0][1].text
