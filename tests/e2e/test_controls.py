"""What the people who run a server can see and change, from outside."""

import pytest

from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow


async def test_a_saved_persona_reloads_and_a_typo_does_no_harm(stage: Stage) -> None:
    await stage.start()
    file = stage.home / "personas" / "mira.yaml"
    file.write_text("name: Mira\ndescription: A retired lighthouse keeper.\n")
    await stage.until(lambda: "library.reloaded" in stage.log, "the file to be reloaded")
    logged = len(stage.log)
    file.write_text("name: Mira\ndescription: [unclosed\n")
    await stage.until(lambda: "mira.yaml" in stage.log[logged:], "the broken file to be named")
    await stage.ask("hi Mira")
    assert "lighthouse" in stage.last_prompt, "the last good file is not in use"


async def test_why_explains_a_silence_and_off_means_off(stage: Stage) -> None:
    await stage.start()
    await stage.discord.say(stage.general, stage.ana, "nice weather today")
    await stage.settle()
    assert "threshold 0.6" in await stage.slash("why")
    await stage.slash("channel mode", mode="off")
    await stage.discord.say(stage.general, stage.ana, "hi Mira")
    await stage.settle(3)
    assert not stage.discord.posts and not stage.model.calls, "a channel that is off was served"
    assert "Traceback" not in stage.log
