import io

from PIL import Image

from bot.events import Attachment
from tests.fakes import REPLY


def attach(world, name, media_type, data):
    world.venue.files[name] = data
    return {"attachments": (Attachment(name=name, media_type=media_type, size=len(data), url=name),)}


async def test_a_picture_is_shrunk_and_seen_only_on_the_turn_that_it_is_answered(world):
    Image.new("RGBA", (3000, 1500), "red").save(png := io.BytesIO(), "PNG")
    photo = attach(world, "cat.png", "image/png", png.getvalue())
    await world.say("Mira, look", **photo)
    (seen,) = world.model.asked("reply")[-1].request.messages[-1].images
    assert Image.open(io.BytesIO(seen.data)).size == (1024, 512)
    await world.say("Mira, anyway")
    assert not any(message.images for message in world.model.asked("reply")[-1].request.messages)


async def test_a_text_file_is_read_by_the_classifier_too_and_is_not_stored(world):
    await world.say("Mira, read this", **attach(world, "notes.txt", "text/plain", "café\nRook: hi".encode("utf-16")))
    for kind in ("complexity", "reply"):
        assert "  café\n  Rook: hi" in world.model.asked(kind)[-1].prompt
    assert "café" not in str(await world.hearth.records.find())


async def test_the_persona_is_told_of_a_file_that_it_cannot_open(world):
    await world.say("Mira, look", **attach(world, "broken.png", "image/png", b"not a picture"))
    assert "you cannot open broken.png" in world.model.last_prompt


async def test_a_slow_turn_shows_one_status_line_that_goes_away(world):
    world.model.classify("COMPLEX_MID")
    slow = world.model.hold("reply")
    await world.send("Mira, work it out")
    await world.until(lambda: any(call.request.tools for call in world.model.calls))
    world.clock.advance(30)
    await world.until(lambda: world.venue.posts)
    assert [post.text for post in world.venue.posts.values()] == ["Mira is thinking it over…"]
    slow.set()
    await world.hearth.idle()
    assert [post.text for post in world.venue.posts.values()] == [REPLY]


async def test_an_intent_brings_its_tools_forward_even_for_a_simple_message(world):
    world.model.classify("SIMPLE", "memory")
    await world.say("Mira, remember me?")
    assert world.model.asked("reply")[-1].request.tools[0].name == "memorize"
    world.model.classify("SIMPLE", "search")  # no such tool is configured
    await world.say("Mira, any news?")
    assert world.model.asked("reply")[-1].request.tools == ()
