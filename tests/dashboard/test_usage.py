import asyncio

import pytest
from playwright.async_api import expect

from bot.clock import DAY
from bot.dashboard.bars import brief, scale_of
from bot.events import Author
from bot.store.usage import Spending, UsageRow
from tests.world import ANA, OWNER

PRICES = "models:\n  openai:dear: {input: 2, output: 8, cached: 1}\n"


async def spend(world, days_ago, tokens, *, member="1", server="tavern", model="openai:dear", purpose="reply"):
    database = world.hearth.records.database
    row = UsageRow(server, member, "mira", purpose, model, 1, tokens, 0, tokens // 4)
    Spending(database).add_later(int(world.clock.now() // DAY) - days_ago, row)
    await database.flush()


async def set_prices(world):
    (world.settings.data_dir / "prices.yaml").write_text(PRICES)
    await world.restart()


async def test_the_api_gives_each_day_and_a_member_only_their_own(web):
    await set_prices(web.world)
    await spend(web.world, 0, 400)
    await spend(web.world, 29, 1_000_000, member="2")
    await spend(web.world, 30, 7)
    await spend(web.world, 1, 80, server="elsewhere", model="openai:unpriced")
    manager, member = await web.signed_in(OWNER), await web.signed_in(ANA)
    days = (await manager.post("/api/rooms/10/commands/usage", json={})).json()["data"]["server_days"]
    assert [day["spent"]["tokens"] for day in days] == [1_000_000, *[0] * 28, 400]
    assert (days[0]["spent"]["cost"], days[0]["spent"]["cached_tokens"]) == (1.75, 250_000)
    own = (await member.post("/api/rooms/10/commands/usage", json={})).json()["data"]
    assert own["server_days"] == []
    assert [(day["spent"]["tokens"], day["spent"]["cost"]) for day in own["own_days"][-2:]] == [
        (80, None),
        (400, 0.0007),
    ]
    shown = (await member.get("/rooms/10/usage")).text
    assert ">400<" in shown and "at least" in shown
    assert "This server" not in shown and "1,000,400" not in shown


async def test_members_are_named_as_text_and_a_missing_price_is_said(web):
    await web.world.say("Mira, good evening", by=Author(id="7", name="<i>cy</i>"))
    await spend(web.world, 3, 900, member="123456789")
    await web.world.restart()  # so that the name must come from the store
    shown = (await (await web.signed_in(OWNER)).get("/rooms/11/usage")).text
    assert "&lt;i&gt;cy&lt;/i&gt;" in shown and "Member …6789" in shown and "No price" in shown


async def test_a_commands_call_that_outlasts_an_erasure_leaves_no_row_under_the_id(web):
    world = web.world
    await world.command("server budget 10")  # so near that each call is stored ahead
    calls, complete, may_end = len(world.model.calls), world.model.complete, asyncio.Event()
    begun = asyncio.Event()

    async def slowly(*request):
        begun.set()
        await may_end.wait()
        return await complete(*request)

    world.model.complete = slowly
    adding = asyncio.create_task(world.command('memory add Mira "I keep bees"', by=ANA, wait=False))
    await world.until(begun.is_set)
    await world.command("privacy action=erase sure=yes", by=ANA, wait=False)
    may_end.set()
    await adding
    await world.hearth.idle()
    assert len(world.model.calls) > calls
    assert await Spending(world.hearth.records.database).between(0, 10**6, member=ANA.id) == []


@pytest.mark.parametrize(
    ("values", "limit", "top", "shown"),
    [([0, 130], 500, 500, 500), ([0, 130], 10**6, 160, None), ([900], 0, 1000, 0), ([0], None, 1, None)],
)
def test_a_chart_shows_its_limit_unless_that_would_flatten_the_bars(values, limit, top, shown):
    scale = scale_of(values, limit)
    assert (scale.top, scale.limit) == (top, shown)


def test_an_axis_has_short_labels():
    assert list(map(brief, [0, 0.0006, 500, 1500, 2e6])) == ["0", "0.0006", "500", "1.5k", "2M"]


@pytest.mark.slow
async def test_a_manager_reads_the_month_and_sets_the_budget(web, tab, visit, look):
    await set_prices(web.world)
    await visit("usage")
    await look("usage-empty")
    await web.world.say("Mira, good evening")
    for day in range(27):
        whose = {"member": ("1", "9", "123456789")[day % 3], "purpose": ("reply", "gate", "reply", "facts")[day % 4]}
        await spend(web.world, day, 20_000 + day * 37_001 % 90_000, **whose)
    await tab.reload()
    await tab.get_by_label("Tokens a day").fill("999999999999")
    await tab.get_by_role("button", name="Set the budget").click()
    await expect(tab.get_by_label("Tokens a day")).to_have_attribute("aria-invalid", "true")
    await tab.get_by_label("Tokens a day").fill("150000")
    await tab.get_by_role("button", name="Set the budget").click()
    await expect(tab.locator("#days")).to_contain_text("The daily budget, 150,000 tokens")
    await expect(tab.locator("#toasts")).to_contain_text("The budget is set.")
    assert web.world.hearth.gateway.budget.tokens_for("tavern") == 150_000
    await look("usage")
    await tab.locator("#server-days summary").click()
    await expect(tab.locator("#server-days tbody tr")).to_have_count(30)
    assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
