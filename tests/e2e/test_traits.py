"""Reshaping a persona, seen from outside."""

import signal

import pytest

from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

PIRATE = {
    "has_request": lambda call: "Try speaking like a pirate" in str(call.body["messages"][-1]),
    "behavior_name": "pirate speech",
    "requested_change": "speak like a pirate",
    "evidence": "Try speaking like a pirate",
    "name": "pirate_speech",
    "description": "Talks like a buccaneer.",
    "strength": 0.7,
    "is_new": True,
}


async def test_only_a_request_changes_a_trait(stage: Stage) -> None:
    aside = stage.discord.add_channel(stage.guild, "aside")  # where no acknowledgement can repeat the trait
    stage.model.answers |= PIRATE
    await stage.start()
    await stage.ask("Mira, pirates say arrr", by=stage.owner)
    assert not stage.model.asking("behavior_name"), "tier 2 ran without a request"
    await stage.ask("Mira. Try speaking like a pirate", by=stage.owner)
    await stage.ask("hello Mira", by=stage.ben, where=aside)
    assert "buccaneer" in stage.last_prompt and "Understates" in stage.last_prompt, "expected both traits"
    assert not any("counting meteors" in call.prompt for call in stage.model.asking("has_request")), "it saw a persona"


async def test_a_members_request_is_theirs_alone(stage: Stage) -> None:
    aside = stage.discord.add_channel(stage.guild, "aside")
    stage.model.answers |= PIRATE
    await stage.start()
    await stage.ask("Mira. Try speaking like a pirate")
    await stage.ask("hello again Mira", where=aside)
    assert "buccaneer" in stage.last_prompt, "the trait does not apply to the member who asked"
    await stage.ask("hello Mira", by=stage.ben, where=aside)
    assert "buccaneer" not in stage.last_prompt, "one member changed the persona for everyone"


async def test_a_trait_set_by_command_survives_a_kill_and_stays_on_its_server(stage: Stage) -> None:
    elsewhere = stage.discord.add_channel(stage.discord.add_guild("Elsewhere"), "general")
    await stage.start()
    await stage.slash("trait set", persona="Mira", name="rhyme", description="Speaks in couplets.", strength=0.9)
    await stage.stop(signal.SIGKILL)
    await stage.start()
    assert "rhyme" in await stage.slash("trait list", persona="Mira")
    await stage.ask("hi Mira")
    assert "couplets" in stage.last_prompt, "the trait is not in the prompt"
    await stage.ask("hi Mira", where=elsewhere)
    assert "couplets" not in stage.last_prompt, "the trait leaked to another server"
    assert stage.log.count("commands.synced") == 1, "unchanged commands were synced again"
