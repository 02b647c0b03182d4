import asyncio

from bot.memory.search.index_cache import PATIENCE_SECONDS, IndexCache
from tests.world import ASIDE


async def test_a_reply_does_not_wait_for_a_large_index_which_goes_on_loading(world, monkeypatch):
    await world.say("Mira, my greyhound is called Biscuit", where=ASIDE)
    await world.restart()
    loading, loaded, load = asyncio.Event(), asyncio.Event(), IndexCache.of

    async def load_slowly(*arguments):
        loading.set()
        await loaded.wait()
        return await load(*arguments)

    monkeypatch.setattr("bot.memory.search.index_cache.PAGE", 1)
    monkeypatch.setattr(IndexCache, "of", load_slowly)
    asked = await world.send("Mira, what is my greyhound called?")
    await world.until(loading.is_set)
    world.clock.advance(PATIENCE_SECONDS)
    await world.until(lambda: len(world.venue.posts) == 2)
    assert "Biscuit" not in world.model.last_prompt
    loaded.set()
    await world.posts_after(asked)
    await world.say("Mira, think: what is my greyhound called?")
    assert "Biscuit" in world.model.last_prompt
