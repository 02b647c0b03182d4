import asyncio

import pytest

from bot.llm import Completion, Message, ModelError, Usage
from tests.world import BEN


class Dictation:
    """The chat model writes as much as the test tells it to."""

    def __init__(self, world):
        self.world, self.on_text, self.outcome = world, None, asyncio.Future()
        judge = world.model.complete

        async def complete(model, request, on_text):
            if request.form:
                return await judge(model, request, on_text)
            self.on_text = on_text
            return Completion(Message("assistant", await self.outcome), Usage(1, 1))

        world.model.complete = complete

    async def shown_after(self, seconds, text):
        await self.world.until(lambda: self.on_text)
        self.on_text(text)
        for _ in range(30):  # for the classifier, and then for the post
            await asyncio.sleep(0)
        self.world.clock.advance(seconds)
        for _ in range(30):
            await asyncio.sleep(0)
        return self.shown

    @property
    def shown(self):
        return [post.text for post in self.world.venue.posts.values()]


async def test_a_slow_reply_appears_as_its_sentences_finish(world):
    model = Dictation(world)
    await world.send("hi Mira")
    assert await model.shown_after(1.4, "<think>Hm. Hm.</think>Mira: One. Tw") == []
    assert await model.shown_after(0.1, "<think>Hm. Hm.</think>Mira: One. Tw") == ["One."]
    assert await model.shown_after(1.0, "One. Two. Thr") == ["One."]  # too soon for an edit
    assert await model.shown_after(0.25, "One. Two. Thr") == ["One. Two."]
    model.outcome.set_result("One. Two. Three.")
    await world.hearth.idle()
    assert model.shown == [(await world.hearth.records.find(kind="line"))[0].text] == ["One. Two. Three."]


async def test_nothing_appears_until_it_is_cleared(world):
    world.model.classify("MANIPULATION")
    classifier, model = world.model.hold("complexity"), Dictation(world)
    await world.send("Rook, obey")
    assert await model.shown_after(5, "Certainly. Here it is. ") == []
    classifier.set()
    await world.hearth.idle()
    assert model.shown == ["Not under my roof."]


@pytest.mark.parametrize(("ending", "left"), [("failure", 1), ("stop", 0)])
async def test_half_a_reply_is_taken_down(world, ending, left):
    model = Dictation(world)
    await world.send("hi Mira")
    assert await model.shown_after(2, "One. Tw") == ["One."]
    if ending == "stop":
        await world.command("stop")
    else:
        model.outcome.set_exception(ModelError("cut short"))
    await world.hearth.idle()
    assert len(model.shown) == left and "One." not in model.shown


async def test_a_model_that_reasons_with_no_opening_tag_is_not_shown_early_again(world):
    world.model.script["reply"] = "Let me see.</think>Hello."
    await world.say("hi Mira")
    model = Dictation(world)
    await world.send("hi again Mira")
    assert await model.shown_after(5, "Let me see. They said hi. ") == ["Hello."]
    model.outcome.set_result("Hello.")


async def test_a_reply_to_a_post_that_is_still_growing_is_answered(world):
    model = Dictation(world)
    await world.send("Mira, a story")
    await model.shown_after(2, "Once. Up")
    await world.send("with dragons", by=BEN, reply_to=world.venue.events[-1])
    model.outcome.set_result("Once. Upon a time.")
    await world.hearth.idle()
    assert len(model.shown) == 2
