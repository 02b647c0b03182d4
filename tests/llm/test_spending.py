"""Spending as a room and a manager see it."""

from bot.clock import DAY
from bot.llm import Model, Tag, Usage
from bot.llm.trimming import estimate_input
from bot.tools import tool
from tests.fakes import REPLY, use_tool
from tests.world import ANA


async def test_usage_shows_today_and_thirty_days_with_money_where_there_is_a_price(world):
    (world.settings.data_dir / "prices.yaml").write_text("models:\n  openai:big: {input: 100, output: 1000}")
    await world.restart()

    def spend(member, model="big", server="tavern"):
        tag = Tag(server=server, member=member, persona="mira", purpose="reply")
        world.hearth.gateway.budget.spend(tag, Model("openai", model), Usage(1000, 100))

    for days in (1, 29):
        spend("1")
        await world.wait(days * DAY)
    spend("1")
    spend("2", model="unpriced")
    spend("1", server="elsewhere")
    await world.hearth.idle()

    own = await world.command("/usage", by=ANA)
    assert "today:** 2,200 tokens (0.40 USD)" in own and "30 days:** 3,300 tokens" in own and "<@2>" not in own
    today, month = (await world.command("/usage")).split("**This server")[1:]
    assert "- <@1>: 1,100 tokens (0.20 USD)" in today and "- <@2>: 1,100 tokens\n" in today
    assert "- Mira: 3,300 tokens (0.40 USD, and some with no price)" in month and "- reply: 3,300" in month


async def test_a_tool_loop_stops_growing_and_still_answers(world):
    async def read_tome(use) -> str:
        """Read on."""
        return "word " * 1200

    await world.extend("mira", "\ntools: [read_tome]\n")
    await world.restart(prompt_tokens=1000)
    world.hearth.toolbox.add([tool(read_tome)])
    world.model.classify("COMPLEX_MID")
    world.model.script["reply"] = lambda call: (
        use_tool("read_tome") if call.request.tools and call.request.may_call_tools else REPLY
    )
    assert [post.text for post in await world.say("Mira, what does the whole tome say about comets?")] == [REPLY]
    assert 2000 < estimate_input(world.model.asked("reply")[-1].request) < 3500
