"""Fragments and proxies, from outside."""

import asyncio

import pytest

from tests.e2e.payloads import user
from tests.e2e.post import authors
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

PLURALKIT = "466378653216014359"


async def test_fragments_get_one_answer(stage: Stage) -> None:
    stage.model.first_token_s = 1.0
    await stage.start()
    for fragment in ("Mira", "quick thing"):
        await stage.discord.say(stage.general, stage.ana, fragment)
        await asyncio.sleep(0.6)
    await stage.ask("where is the inn?")
    await stage.settle(4)
    assert len(posts := stage.discord.standing) == 1 and "where is the inn" in stage.last_prompt, authors(posts)


async def test_a_proxied_message_gets_one_answer(stage: Stage) -> None:
    stage.model.first_token_s = 1.0
    await stage.start()
    original = await stage.discord.say(stage.general, stage.ana, "k: Mira, good evening")
    await asyncio.sleep(0.3)
    kael = user("Kael", bot=True, discriminator="0000")
    await stage.discord.say(stage.general, kael, "Mira, good evening", webhook_id=kael["id"], application_id=PLURALKIT)
    await asyncio.sleep(1)  # as PluralKit does
    await stage.discord.delete(original)
    await stage.settle(5)
    assert authors(posts := stage.discord.standing) == ["Mira"] and "Kael" in stage.last_prompt, authors(posts)
