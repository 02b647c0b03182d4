import io

from PIL import Image

from bot.events import Attachment
from tests.fakes import REPLY
from tests.world import BEN


def attach(world, name, media_type, data):
    world.venue.files[name] = data
    return {"attachments": (Attachment(name=name, media_type=media_type, size=len(data), url=name),)}


async def test_a_picture_is_shrunk_and_seen_for_the_next_few_turns(world):
    Image.new("RGBA", (3000, 1500), "red").save(png := io.BytesIO(), "PNG")
    photo = attach(world, "cat.png", "image/png", png.getvalue())
    await world.say("Mira, look", **photo)
    (seen,) = world.model.asked("reply")[-1].request.messages[-1].images
    assert Image.open(io.BytesIO(seen.data)).size == (1024, 512)
    for _ in range(4):
        await world.say("Mira, anyway")
    assert [len(call.request.messages[-1].images) for call in world.model.asked("reply")] == [1, 1, 1, 1, 0]


async def test_an_earlier_file_is_downloaded_once_for_all_speakers_and_goes_with_its_message(world):
    downloads, read = [], world.venue.read
    world.venue.read = lambda file: downloads.append(file) or read(file)
    pasted = await world.send("", by=BEN, **attach(world, "message.txt", "text/plain", b"disk full on heron"))
    assert not await world.posts_after(pasted) and not downloads
    assert len(await world.say("Mira and Rook, what is wrong?")) == 2 and len(downloads) == 1
    for call in world.model.asked("reply"):
        assert "ben: [attached message.txt]\n  [contents of the file]\n  > disk full on heron" in call.prompt
    await world.delete(pasted)
    await world.say("Mira, and now?")
    assert "heron" not in world.model.last_prompt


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
