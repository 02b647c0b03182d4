from bot.attention.pacing import Pacing
from tests.world import ANA, BEN, ELSEWHERE, OWNER, speakers


async def test_the_host_answers_a_ping_unless_the_member_has_a_partner(world):
    await world.say("hi Mira")
    assert "Manage Server" in await world.command("server host Rook", by=ANA, may_moderate=True)
    assert "**Host:** Rook." in await world.command("server host Rook")
    assert speakers(await world.say("anybody?", by=BEN, pings_bot=True)) == ["Rook"]
    assert "this server's host" in await world.command("why")
    assert speakers(await world.say("anybody?", pings_bot=True)) == ["Mira"]
    assert speakers(await world.say("anybody?", by=BEN, where=ELSEWHERE, pings_bot=True)) == ["Mira"]
    await world.restart()
    assert "**Host:** Rook." in await world.command("server show")
    assert "Mira, by default" in await world.command("server reset host")
    assert speakers(await world.say("anybody?", by=OWNER, pings_bot=True)) == ["Mira"]


async def test_a_disabled_persona_is_no_host(world):
    await world.command("server host Rook")
    await world.command("persona disable Rook where=server")
    assert "Mira, by default" in await world.command("server show")
    assert "disabled" in await world.command("server host Rook")
    assert speakers(await world.say("anybody?", pings_bot=True)) == ["Mira"]


async def test_pacing_changes_the_wait_after_an_unprompted_post(world):
    await world.restart(unprompted_share=1)
    world.model.choose("Mira")
    await world.command("server pacing quiet")

    async def joins_in():
        posts = await world.chatter(2) + await world.say("does anybody know a good road north?", by=OWNER)
        before = len(world.venue.posts)
        await world.wait(121)
        return bool(posts) or len(world.venue.posts) > before

    assert await joins_in()
    await world.command("scene new")
    await world.wait(400)
    assert not await joins_in()
    assert "pacing is quiet" in await world.command("why")
    await world.command("server reset pacing")
    assert await joins_in()


def test_a_lively_pace_halves_the_gap_but_not_the_operators_ban(settings):
    for share, objects in ((1, False), (0, True)):
        pacing = Pacing(settings.model_copy(update={"unprompted_share": share}))
        pacing.count_unprompted_post(0)
        assert pacing.objection(151)
        pacing.pace = "lively"
        assert bool(pacing.objection(151)) is objects


async def test_a_budget_holds_at_once_and_only_within_the_operators(world):
    await world.say("hi Mira")
    assert "2,000,000 tokens a day. Pick" in await world.command("server budget 2000001")
    await world.command("server budget 1")
    assert [post.text[:23] for post in await world.say("hi again Mira")] == ["This server's allowance"]
    assert speakers(await world.say("hi Mira", where=ELSEWHERE)) == ["Mira"]
    await world.restart()
    usage = await world.command("usage")
    assert "and 1 for this server" in usage and "Whoever runs this bot allows 2,000,000" in usage
    await world.command("server reset budget")
    assert speakers(await world.say("hi Mira")) == ["Mira"]
    await world.command("server budget 90000")
    await world.restart(daily_tokens_per_server=50_000)
    assert "50,000 tokens a day, which is all" in await world.command("server show")
