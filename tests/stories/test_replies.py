"""A game master's hand on replies."""

from tests.world import ANA, ASIDE, BEN


async def begun(world):
    await world.say("evening all")
    await world.wait(1)
    await world.command("scene begin", by=ANA)


async def beats(world):
    return [one.text for one in reversed(await world.hearth.records.find(kind="beat"))]


async def test_the_scenes_style_wins_over_the_personas_and_stays_in_its_room(world):
    await world.extend("mira", "chat_model: [openai:gpt-4.1]\nstyle: {length: brief, temperature: 0.5}\n")
    await begun(world)
    assert "game master" in await world.command("scene style length=long", by=BEN)
    assert "length long, top_p 0.9." in await world.command("scene style length=long top_p=0.9", by=ANA)
    await world.restart()
    await world.say("hi Mira")
    await world.say("hi Mira", where=ASIDE)
    await world.command("scene style reset=yes", by=ANA)
    await world.say("Mira, again")
    sent = [(call.request.max_tokens, call.request.temperature) for call in world.model.asked("reply")]
    assert sent[:3] == [(1600, 0.5), (150, 0.5), (150, 0.5)]


async def test_the_game_master_rerolls_steps_and_edits_and_the_log_keeps_its_order(world):
    world.model.script["reply"] = "Old news."
    (earlier,) = await world.say("Mira, news?", by=BEN)
    await begun(world)
    for line in (f"delete {earlier.id}", f"scene edit {earlier.id} text=No"):
        await world.command(line, by=ANA)
    assert world.venue.posts[earlier.id].text == "Old news."

    world.model.script["reply"] = "Bats."
    (post,) = await world.say("Mira, open it", by=BEN)
    await world.say("*ducks*")
    world.model.script["reply"] = "Gold."
    for line, text in (("reroll", "Gold."), ("version", "Bats."), ("scene edit text=Moths.", "Moths.")):
        await world.command(f"{line} message={post.id}", by=ANA)
        assert (await beats(world))[:3] == ["Mira, open it", text, "*ducks*"]
    assert "game master" in await world.command(f"scene edit {post.id} text=No", by=BEN)
    assert "no other version" in await world.command(f"version {post.id}", by=ANA)
    await world.say("Mira, what was that?")
    assert [word for word in ("Bats", "Gold", "Moths") if word in world.model.last_prompt] == ["Moths"]


async def test_each_character_of_the_story_template_keeps_its_own_secret(world):
    assert "Chronicler" in await world.command("persona add story")
    for name, knows in (("Fenwick", True), ("Odrun", False), ("Chronicler", False)):
        await world.say(f"{name}, what is in the cart?")
        assert ("grandfather" in world.model.last_prompt) == knows


async def test_a_cued_post_is_rerolled_without_itself_or_its_direction(world):
    await begun(world)
    world.model.script["reply"] = "Bats."
    await world.command('speak Rook direction="Mention XYZZY"', by=ANA)
    world.model.script["reply"] = "Gold, Mira."
    assert await world.command("reroll", by=ANA) == "Writing another reply…"
    assert not any(word in world.model.last_prompt for word in ("Bats", "XYZZY"))
    assert await beats(world) == ["Gold, Mira."]
    await world.command("version", by=ANA)
    assert await beats(world) == ["Bats."] and list(world.venue.posts.values())[-1].footnote == "1 of 2"


async def test_privacy_says_that_versions_are_kept(world):
    assert "other versions are kept for a week" in await world.command("privacy", by=ANA)
