import aiohttp
import pytest
import structlog
from aiohttp.test_utils import unused_port
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from bot.errors import ConfigError
from bot.llm import ModelError
from bot.operations.health import serving_health


@pytest.fixture
def on(world):
    return world.settings.model_copy(update={"health_port": unused_port()})


async def get(settings, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{settings.health_port}{path}") as response:
        return response.status, await response.text()


async def total(settings, name, **labels):
    families = text_string_to_metric_families((await get(settings, "/metrics"))[1])
    samples = [one for family in families for one in family.samples if one.name == f"hearthside_{name}"]
    return sum(one.value for one in samples if labels.items() <= one.labels.items())


async def test_health_says_which_part_is_down(world, on):
    async with serving_health(on, world.hearth, iter([True, False, True]).__next__):
        assert await get(on, "/health") == (200, '{"discord": true, "database": true}')
        assert await get(on, "/health") == (503, '{"discord": false, "database": true}')
        for table in ("records", "usage"):
            await world.hearth.records.database.write(text(f"ALTER TABLE {table} RENAME TO lost_{table}"))
        assert await get(on, "/health") == (503, '{"discord": true, "database": false}')
        assert (await get(on, "/metrics"))[0] == 200


async def test_metrics_count_turns_tokens_and_failures_and_name_nobody(world, on):
    async with serving_health(on, world.hearth, lambda: True):
        slow = world.model.hold("reply")
        asked = await world.send("Mira, how is the axolotl?")
        assert await total(on, "busy_rooms") == 1
        slow.set()
        await world.posts_after(asked)
        world.model.script["reply"] = ModelError("the axolotl ate it")
        await world.say("Mira, and now?")
        assert await total(on, "turns_total", outcome="answered") == await total(on, "turn_seconds_count") == 1
        assert await total(on, "turns_total", outcome="failed") == 1
        assert await total(on, "model_failures_total", model="openai:chat") >= 1
        assert await total(on, "tokens_today", direction="input") > await total(on, "tokens_today", direction="output")
        assert await total(on, "busy_rooms") == 0
        _, page = await get(on, "/metrics")
        assert "axolotl" not in page and "tavern" not in page


async def test_turns_are_counted_though_the_log_level_hides_them(world, on):
    before = structlog.get_config()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    try:
        async with serving_health(on.model_copy(update={"log_level": "error"}), world.hearth, lambda: True):
            await world.say("hi Mira")
            assert await total(on, "turns_total") == 1
    finally:
        structlog.configure(**before)


async def test_a_port_that_is_taken_is_explained(world, on):
    async with serving_health(on, world.hearth, lambda: True):
        with pytest.raises(ConfigError, match="HEALTH_PORT"):
            async with serving_health(on, world.hearth, lambda: True):
                pass
