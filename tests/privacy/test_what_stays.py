"""Taking one thing back must not undo another."""

from dataclasses import replace

from bot.clock import HOUR
from tests.traits.script import understand
from tests.world import ANA, BEN, GENERAL, OWNER


async def ask_for(world, request, name, description, strength=0.7, *, by=ANA):
    understand(world.model, request, name, description, strength)
    await world.posts_after(event := await world.send(f"Mira, {request}", by=by))
    return event


async def traits_after_deleting(world, event):
    await world.delete(event)
    await world.hearth.idle()
    return await world.command("trait list Mira", by=ANA)


async def test_anothers_trait_stays_though_it_shares_a_word(world):
    pirate = await ask_for(world, "always reply like a pirate", "pirate", "Replies like a pirate.", by=OWNER)
    await ask_for(world, "be concise", "concise", "Replies concisely.")

    listed = await traits_after_deleting(world, pirate)
    assert "concisely" in listed and "pirate" not in listed


async def test_deleting_a_request_to_stop_does_not_start_it_again(world):
    await ask_for(world, "talk like a pirate", "pirate", "Talks like a pirate.")
    stop = await ask_for(world, "stop talking like a pirate", "pirate", "Talks like a pirate.", 0)

    assert "pirate" not in await traits_after_deleting(world, stop)


async def test_a_deletion_that_overtakes_its_message_silences_only_that(world):
    first = await world.send("nice weather")
    await world.hearth.engine.deleted(GENERAL.id, ["late"])
    await world.hearth.engine.hear(replace(first, id="late", text="I live in Quillhaven"))

    assert await world.say("Mira, are you there?", by=BEN)
    assert "Quillhaven" not in world.model.last_prompt


async def test_a_reply_may_use_a_word_of_its_own_that_was_edited_out_before_it_began(world):
    world.model.script["reply"], finish = "Jupiter is bigger than Saturn.", world.model.hold("reply")
    await world.edit(await world.send("Mira, how big is Saturn?"), "Mira, how big is Jupiter?")
    finish.set()
    await world.hearth.idle()

    assert "bigger than Saturn" in await world.command("memory list Mira", by=ANA)


async def test_deleting_the_last_line_of_a_batch_leaves_the_others_to_be_studied(world):
    await world.say("Mira, I keep bees")
    await world.posts_after(last := await world.send("Mira, I live in Quillhaven"))
    await world.delete(last)
    await world.wait(HOUR)

    (call,) = world.model.asked("facts")
    assert "bees" in call.prompt and "Quillhaven" not in call.prompt
