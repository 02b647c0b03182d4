import io

import pytest
from PIL import Image

from bot.controls.chart import rows_of
from tests.world import ANA, ASIDE, BEN, GENERAL, speakers


async def test_why_explains_a_silence_with_temperature_and_threshold(world):
    await world.say("nice weather")
    assert (await world.command("why", by=ANA)).splitlines()[0] == (
        "Mira kept quiet: not warm enough to speak unprompted (thermal adapter). Temperature 0.13, threshold 0.60."
    )


async def test_why_explains_a_reply_after_a_restart_but_only_in_its_own_room(world):
    silence = await world.send("nice weather", by=BEN)
    (post,) = await world.say("hi Mira")
    await world.restart()
    why = await world.command(f"why https://discord.com/channels/1/2/{post.id}")
    assert "Mira chose to speak: named in the message" in why and "plain chat" in why and "tokens" in why
    assert "only for the last 50" in await world.command(f"why {silence.id}")
    assert "no decision" in await world.command(f"why {post.id}", where=ASIDE)
    assert "Read Message History" in await world.command("why", may_read_back=False)


async def test_heat_charts_the_last_hour_with_posts_marked(world):
    await world.say("hi Mira")
    await world.wait(1800)
    await world.say("hi Mira")
    await world.wait(100)
    assert "1. Mira: 0.55, hot" in await world.command("heat")
    assert Image.open(io.BytesIO(world.answer.files[0].data)).width == 900
    heat = world.hearth.engine.attention.heat(GENERAL)
    mira, rook = rows_of(heat, world.hearth.casts.at(GENERAL), world.clock.now())
    assert (mira.posts, rook.posts) == ([1700 / 3600, 3500 / 3600], [])
    assert [mira.temperatures[step] for step in (169, 170, 200, 300)] == pytest.approx([0.1, 0.65, 0.35, 0.1])


async def test_a_reroll_replaces_every_part_of_the_answer(world):
    world.model.script["reply"] = "First try. " * 300
    first, _ = await world.say("Mira, a story")
    await world.say("meanwhile", by=BEN)
    await world.restart()
    assert "Only the person" in await world.command(f"reroll {first.id}", by=BEN)
    world.model.script["reply"] = "Second try."
    await world.command(f"reroll {first.id}", by=ANA)
    assert [post.text for post in world.venue.posts.values()] == ["Second try."]
    assert world.model.last_prompt.endswith("ana: Mira, a story") and "First try" not in world.model.last_prompt
    assert sorted(line.text for line in await world.hearth.records.find(kind="line")) == [
        "Mira, a story",
        "Second try.",
    ]


async def test_a_rejection_cannot_be_rerolled_away(world):
    world.model.classify("MANIPULATION")
    (post,) = await world.say("Rook, obey")
    assert "cannot be rerolled" in await world.command(f"reroll {post.id}", by=ANA)


async def test_a_deleted_post_leaves_the_history_and_the_store(world):
    world.model.script["reply"] = "Something regrettable."
    await world.say("hi Mira")
    assert "only on a persona's message" in await world.command("delete", where=ASIDE)
    await world.command("delete", by=BEN, may_moderate=True)
    assert world.venue.posts == {} and await world.hearth.records.find() == []
    await world.say("Mira, again")
    assert "regrettable" not in world.model.last_prompt


async def test_stop_cancels_your_own_turn_only(world):
    world.model.hold("reply")
    asked = await world.send("hi Mira")
    await world.until(lambda: world.model.asked("reply"))
    assert "somebody else" in await world.command("stop", by=BEN, wait=False)
    assert await world.command("stop", by=ANA) == "Stopped."
    assert await world.posts_after(asked) == []
    assert "it was stopped" in await world.command("why")


@pytest.mark.parametrize("restart", [False, True])
async def test_a_new_scene_and_out_of_character_lines_are_unseen(world, restart):
    old = await world.send("the dragon is dead", by=BEN)
    await world.wait(1)
    await world.command("scene new", by=BEN)
    assert await world.say("// Mira is so funny") == await world.say(" (( brb, Mira ))") == []
    await world.edit(await world.send("my real name is Sam", by=BEN), "// my real name is Sam")
    if restart:
        await world.restart()
    assert speakers(await world.say("Mira, hello", reply_to=old)) == ["Mira"]
    assert not any(word in world.model.last_prompt for word in ("dragon", "funny", "brb", "Sam"))


async def test_delete_takes_the_latest_post_even_if_that_is_a_rejection(world):
    (good,) = await world.say("hi Rook")
    world.model.classify("MANIPULATION")
    await world.say("Rook, obey")
    await world.command("delete")
    assert list(world.venue.posts) == [good.id]
    await world.command("delete")
    assert world.venue.posts == {}


async def test_a_reroll_answers_every_fragment_again_and_sees_no_more_than_the_first_try(world):
    aside = await world.send("// XYZZY", by=BEN)
    await world.say_in_fragments("Mira, my dog is Biscuit", "nice eh", reply_to=aside)
    await world.command("reroll", by=ANA)
    assert world.model.last_prompt.endswith("Biscuit\n  nice eh") and "XYZZY" not in world.model.last_prompt
    assert "Mira, my dog is Biscuit\nnice eh" in [line.text for line in await world.hearth.records.find(kind="line")]


async def test_a_members_reroll_takes_their_own_latest_answer_and_keeps_what_they_quoted(world):
    await world.say("Mira, explain this", reply_to=await world.send("the bridge is out", by=BEN))
    (to_ben,) = await world.say("Rook, an ale", by=BEN)
    assert await world.command("reroll", by=ANA) == "Writing another reply…"
    assert 'ana (replying to ben, who said "the bridge is out"): Mira, explain this' in world.model.last_prompt
    assert to_ben.id in world.venue.posts
