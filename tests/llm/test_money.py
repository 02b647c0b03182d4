"""Prices of cached tokens, and daily limits in money."""

from dataclasses import replace

import pytest

from bot.app import load_config
from bot.clock import DAY
from bot.errors import ConfigError
from bot.llm import Model, ModelError, OverBudgetError, OverRationError, Tag, Usage
from bot.llm.budget import PICTURES
from bot.llm.prices import load_prices
from tests.fakes import REPLY
from tests.llm.fakes import ask
from tests.world import ANA, BEN

PRICES = """models:
  openai:chat: {input: 10, cached: 1, cache_write: 12.5, output: 50}
  openai:utility: {}
  openai:plain: {input: 10}
  openai:painter: {each: 0.4}
"""
ANAS = Tag(server="tavern", member=ANA.id, persona="mira", purpose="reply")
CACHED = Usage(100_000, 1000, cached_tokens=80_000, cache_write_tokens=10_000)  # 0.355 on the chat model


@pytest.fixture
async def priced(world):
    (world.settings.data_dir / "prices.yaml").write_text(PRICES)
    await world.restart()
    return world


async def spend(world, model="chat"):
    world.hearth.gateway.budget.spend(ANAS, Model("openai", model), CACHED)
    await world.hearth.idle()


@pytest.mark.parametrize(("model", "cost"), [("chat", "0.71"), ("plain", "2.00")])
async def test_usage_shows_cached_tokens_at_their_price_or_else_in_full(priced, model, cost):
    await priced.restart(daily_cost_per_member=3, daily_cost_per_server=20)
    await spend(priced, model)
    await spend(priced, model)
    shown = await priced.command("/usage")
    assert f"202,000 tokens ({cost} USD). 160,000 came from a cache, and 20,000 were written to one\n" in shown
    assert "\n\nA day allows 300,000 tokens or 3.00 USD for you" in shown and "or 20.00 USD for this server" in shown


@pytest.mark.parametrize(
    ("setting", "whose"), [("per_member", "Your"), ("per_server", "This server's"), ("total", "My")]
)
async def test_a_limit_in_money_holds_over_a_restart_until_the_next_day(priced, setting, whose):
    await priced.restart(**{f"daily_cost_{setting}": 0.7})
    await spend(priced)
    assert [post.text for post in await priced.say("Mira, are you there?")] == [REPLY]
    await spend(priced)
    await priced.restart()
    assert (await priced.say("Mira, and now?"))[0].text.startswith(f"{whose} allowance for today is used up")
    assert bool(await priced.say("Mira, and for me?", by=BEN)) == (setting == "per_member")
    await priced.wait(DAY)
    assert [post.text for post in await priced.say("Mira, good morning")] == [REPLY]


async def test_optional_work_stops_before_the_money_runs_out(priced):
    await priced.restart(daily_cost_total=0.4)
    await spend(priced)
    with pytest.raises(OverBudgetError, match="nearly"):
        await priced.hearth.gateway.write(ask(), replace(ANAS, is_prompted=False))


async def test_pictures_count_towards_the_money(priced):
    await priced.restart(daily_cost_per_server=0.5)
    picture = (replace(ANAS, purpose=PICTURES), Model("openai", "painter"), 1)
    with priced.hearth.gateway.budget.ration(*picture):
        pass
    with pytest.raises(OverRationError, match="money"), priced.hearth.gateway.budget.ration(*picture):
        pass


async def test_a_model_with_no_price_is_named_at_the_start_and_never_called_later(priced):
    await priced.restart(daily_cost_total=1)
    with pytest.raises(ModelError, match="no price for openai:dear"):
        await priced.hearth.gateway.write(ask(), ANAS, models=["openai:dear"])
    assert not priced.model.calls
    (priced.settings.personas_dir / "odo.yaml").write_text("name: Odo\ndescription: A cook.\nchat_model: [openai:dear]")
    with pytest.raises(ConfigError, match="no price for openai:brush, openai:dear"):
        load_config(priced.settings.model_copy(update={"image_model": "brush"}))


@pytest.mark.parametrize(("price", "unset"), [("{input: 1}", "output"), ("{input: , output: 4}", "input")])
def test_a_budget_does_not_take_half_a_price_for_a_whole_one(settings, price, unset):
    settings.data_dir.mkdir(exist_ok=True)
    (settings.data_dir / "prices.yaml").write_text(f"models:\n  openai:chat: {price}\n  openai:utility: {{}}\n")
    assert "openai:chat" in load_prices(settings.data_dir).models
    with pytest.raises(ConfigError, match=f"no `{unset}` price for openai:chat"):
        load_config(settings.model_copy(update={"daily_cost_total": 1}))


@pytest.mark.parametrize("number", ["0,25", "1,000"])
def test_a_comma_in_a_price_is_named_as_the_cause(settings, number):
    settings.data_dir.mkdir(exist_ok=True)
    (settings.data_dir / "prices.yaml").write_text(f"models:\n  openai:chat: {{input: {number}, output: 4}}\n")
    with pytest.raises(ConfigError, match=r"line 2: .*a number with a comma"):
        load_prices(settings.data_dir)
