"""The core does without the packages that plug into it."""

from tests.world import speakers

THEIR_COMMANDS = {"knowledge add", "ruling add", "scene begin", "whisper"}


async def test_with_nothing_plugged_in_the_bot_opens_answers_and_starts_afresh(world, monkeypatch):
    assert THEIR_COMMANDS.issubset(world.hearth.controls.commands)
    monkeypatch.setattr("bot.app.assembly.PLUGGED_IN", ())
    await world.restart()
    assert THEIR_COMMANDS.isdisjoint(world.hearth.controls.commands)

    assert speakers(await world.say("Mira, the kettle is on")) == ["Mira"]
    assert "kettle" in world.model.last_prompt
    await world.command("scene new")
    assert speakers(await world.say("Mira, are you there?")) == ["Mira"]
    assert "kettle" not in world.model.last_prompt
