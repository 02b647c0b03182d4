"""Transcribing, through the real engine and the real SDK, against a loopback server."""

from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import SecretStr

from bot.errors import ConfigError
from bot.events import Attachment
from tests.world import ANAS_DM, BEN

WORDS, DEAF = "I keep a greyhound.", "you cannot listen to this voice message"


@pytest.fixture
async def scribe(world):
    scribe = SimpleNamespace(heard=[], answer={"text": f" {WORDS} "}, status=200)

    async def transcribe(request):
        form = await request.post()
        with form["file"].file as audio:
            scribe.heard.append((form["model"], form["file"].filename, audio.read(), request.headers["authorization"]))
        return web.json_response(scribe.answer, status=scribe.status)

    app = web.Application()
    app.add_routes([web.post("/v1/audio/transcriptions", transcribe)])
    async with TestServer(app, host="127.0.0.1") as server:
        url, key = str(server.make_url("/v1")), SecretStr("own-key")
        await world.restart(transcription_model="ear", transcription_base_url=url, transcription_api_key=key)
        yield scribe


def voice(world, seconds=10, size=4):
    world.venue.files["v"] = b"OggS"
    file = Attachment(name="voice-message.ogg", media_type="audio/ogg", size=size, url="v", spoken_seconds=seconds)
    return {"attachments": (file,)}


async def test_a_voice_message_becomes_its_authors_words_and_is_paid_for_once(world, scribe):
    await world.say("", where=ANAS_DM, **voice(world))
    assert f"ana: {WORDS}" in world.model.last_prompt and DEAF not in world.model.last_prompt
    assert WORDS in [line.text for line in await world.hearth.records.find(kind="line")]
    await world.say("and so?", where=ANAS_DM)
    assert f"ana: {WORDS}" in world.model.last_prompt
    assert scribe.heard == [("ear", "voice-message.ogg", b"OggS", "Bearer own-key")]
    assert "10 seconds transcribed" in await world.command("usage", by=world.venue.events[0].author)


async def test_an_ignored_one_is_sent_nowhere_until_a_persona_answers_and_goes_when_deleted(world, scribe):
    spoken = await world.send("", by=BEN, **voice(world))
    assert not await world.posts_after(spoken) and not scribe.heard
    await world.say("Mira, did you hear that?")
    assert f"ben: {WORDS}" in world.model.last_prompt
    await world.delete(spoken)
    await world.say("Mira, and now?")
    assert "greyhound" not in world.model.last_prompt


@pytest.mark.parametrize("too_much", [{"seconds": 301}, {"seconds": 61}, {"seconds": 1, "size": 2_000_000}])
async def test_one_past_a_limit_is_not_sent_and_the_persona_knows(world, scribe, too_much):
    await world.restart(daily_transcribed_seconds_per_server=60 if too_much["seconds"] < 300 else 1000)
    assert await world.say("", where=ANAS_DM, **voice(world, **too_much))
    assert not scribe.heard and DEAF in world.model.last_prompt


@pytest.mark.parametrize(("status", "answer", "calls"), [(503, {}, 2), (200, {}, 1), (200, {"text": ""}, 1)])
async def test_a_failure_is_still_answered_and_is_tried_again_only_if_it_was_free(world, scribe, status, answer, calls):
    scribe.status, scribe.answer = status, answer
    assert await world.say("", where=ANAS_DM, **voice(world))
    assert "you cannot" in world.model.last_prompt
    await world.say("did you get that?", where=ANAS_DM)
    assert len(scribe.heard) == calls


async def test_privacy_names_the_server_only_where_there_is_one(world, scribe):
    assert "go to 127.0.0.1 to be transcribed" in await world.command("privacy")
    await world.restart(transcription_model=None)
    assert "transcribed" not in await world.command("privacy")


async def test_a_model_with_no_server_is_refused(world):
    with pytest.raises(ConfigError, match="TRANSCRIPTION_BASE_URL is empty"):
        await world.restart(transcription_model="ear")
