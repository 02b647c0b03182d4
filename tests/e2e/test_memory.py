"""What a persona remembers and knows, from outside."""

import pytest

from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow


async def test_a_memory_outlives_a_restart_and_a_dm_stays_private(stage: Stage) -> None:
    later = stage.discord.add_channel(stage.guild, "later")
    await stage.start()
    await stage.ask("Mira, my greyhound is called Biscuit")
    await stage.ask("Mira, my secret greyhound name idea is Zanzibar", where=stage.discord.add_dm(stage.ana))
    await stage.stop()
    await stage.start()
    await stage.ask("Mira, what is my greyhound called?", where=later)
    assert "Biscuit" in stage.last_prompt, "a public fact was not recalled"
    prompts = [call.prompt for call in stage.model.calls if "what is my greyhound called" in call.prompt]
    assert prompts and not any("Zanzibar" in prompt for prompt in prompts), "a DM leaked into a server"


async def test_a_lorebook_entry_comes_only_when_cued(stage: Stage) -> None:
    stage.personas["rook"] += "lorebook:\n  - keys: [cellar]\n    content: A basilisk sleeps under the inn.\n"
    await stage.start()
    await stage.ask("Rook, good evening")
    assert "basilisk" not in stage.last_prompt, "lore was sent without its cue"
    await stage.ask("Rook, what is in the Cellar?")
    assert "basilisk" in stage.last_prompt, "the cue brought no lore"
