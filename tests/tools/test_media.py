"""Drawing and speaking, through the real engine and the real SDK, against a loopback server."""

import base64
import io
import wave
from array import array
from dataclasses import replace
from importlib.util import find_spec

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import SecretStr
from sqlalchemy import select

from bot.clock import DAY
from bot.errors import ConfigError
from bot.store import tables
from bot.venue import File
from tests.fakes import REPLY, use_tool
from tests.world import ELSEWHERE

JPEG, MP3 = b"\xff\xd8\xff a picture", b"ID3 a clip"
MIRA = "tools: [pictures, voice]\nappearance: Silver hair and a brass monocle.\n"


class Studio:
    def __init__(self):
        self.bodies, self.keys, self.failure, self.link = [], [], None, None

    async def serve(self, request):
        self.keys.append(request.headers.get("authorization"))
        return web.Response(body=JPEG)

    async def answer(self, request):
        self.bodies.append(await request.json())
        self.keys.append(request.headers["authorization"])
        if self.failure:
            return web.json_response({"error": {"code": self.failure[1]}}, status=self.failure[0])
        if request.path.endswith("speech"):
            return web.Response(body=MP3, content_type="audio/mpeg")
        picture = {"url": self.link} if self.link else {"b64_json": base64.b64encode(JPEG).decode()}
        return web.json_response({"created": 1, "data": [picture]})


@pytest.fixture
async def studio(world):
    studio, app = Studio(), web.Application()
    app.add_routes([web.post(path, studio.answer) for path in ("/v1/images/generations", "/v1/audio/speech")])
    app.add_routes([web.get("/drawn.jpg", studio.serve)])
    async with TestServer(app, host="127.0.0.1") as server:
        studio.url = str(server.make_url("/v1"))
        changes = {"image_model": "brush", "speech_model": "lark", "speech_base_url": studio.url}
        world.settings = world.settings.model_copy(update={**changes, "openai_base_url": studio.url})
        await world.extend("mira", MIRA)
        yield studio


async def ask(world, name, *, times=1, where=None, **arguments):
    """Have Mira call a tool, several times at once if need be, and return the files on her reply."""
    call = use_tool(name, **arguments)
    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda asked: (
        replace(call, tool_calls=call.tool_calls * times)
        if asked.request.tools and not asked.request.messages[-1].tool_results
        else REPLY
    )
    await world.wait(60)
    [post] = await world.say("Mira, would you?", **({"where": where} if where else {}))
    return world.venue.posts[post.id].files


async def test_nothing_that_is_not_configured_is_on_offer(world):
    def groups():
        return {group for tool in world.hearth.toolbox for group in tool.groups} & {"web", "pictures", "voice"}

    assert not groups()
    await world.restart(web_search="ddgs", image_model="brush")
    assert groups() == {"web", "pictures"}


async def test_only_a_picture_of_itself_uses_the_personas_appearance(world, studio):
    assert await ask(world, "draw_self", scene="on a roof") == (File("picture-1.jpg", JPEG),)
    await ask(world, "draw", description="a comet")
    portrait, other = (body["prompt"] for body in studio.bodies)
    assert "brass monocle" in portrait and "on a roof" in portrait
    assert other == "a comet"


async def test_a_picture_that_comes_as_a_link_is_fetched_without_the_key(world, studio):
    for link in (studio.url.replace("v1", "drawn.jpg"), f"data:;base64,{base64.b64encode(JPEG).decode()}"):
        studio.link = link
        assert await ask(world, "draw", description="a comet") == (File("picture-1.jpg", JPEG),)
    for link in ("/gone.jpg", studio.url.replace("127.0.0.1", "localhost").replace("v1", "drawn.jpg")):
        studio.link = link
        assert not await ask(world, "draw", description="a comet")
    assert [key for key in studio.keys if key != "Bearer test"] == [None]


async def test_the_openai_key_goes_only_to_the_openai_address(world, studio):
    await ask(world, "draw", description="a comet")
    await ask(world, "speak", words="Hello.")
    await world.restart(image_base_url=studio.url)
    await ask(world, "draw", description="a comet")
    await world.restart(image_api_key=SecretStr("own"))
    await ask(world, "draw", description="a comet")
    assert studio.keys == ["Bearer test", "Bearer none", "Bearer none", "Bearer own"]


async def test_the_picture_limit_holds_side_by_side_and_after_a_restart_for_one_server_and_day(world, studio):
    await world.restart(daily_pictures_per_server=2)
    assert len(await ask(world, "draw", times=3, description="a comet")) == 2
    await world.restart()
    assert not await ask(world, "draw", description="a comet")
    assert "daily limit" in world.model.last_prompt and len(studio.bodies) == 2
    assert await ask(world, "draw", where=ELSEWHERE, description="a comet")
    await world.wait(DAY)
    assert await ask(world, "draw", description="a comet")


@pytest.mark.parametrize(
    ("failure", "told", "is_counted"),
    [
        ((400, "moderation_blocked"), "content rules", True),
        ((200, "odd"), "failed", True),
        ((503, ""), "failed", False),
    ],
)
async def test_a_failure_is_told_not_retried_and_free_only_if_turned_away(world, studio, failure, told, is_counted):
    await world.restart(daily_pictures_per_server=1)
    studio.failure = failure
    assert not await ask(world, "draw", description="a comet")
    assert told in world.model.last_prompt and len(studio.bodies) == 1
    studio.failure = None
    assert bool(await ask(world, "draw", description="a comet")) is not is_counted


async def test_a_persona_speaks_in_its_own_voice_or_the_default(world, studio):
    assert await ask(world, "speak", words="Look up.") == (File("recording-1.mp3", MP3),)
    await world.extend("mira", "voice: bella\n")
    await ask(world, "speak", words="Look up.")
    assert [(body["input"], body["voice"]) for body in studio.bodies] == [("Look up.", "alloy"), ("Look up.", "bella")]


async def test_speech_is_limited_by_characters_that_are_not_counted_as_tokens(world, studio):
    await world.restart(daily_speech_characters_per_server=10)
    assert await ask(world, "speak", words="Look up.")
    await world.restart()
    assert not await ask(world, "speak", words="Now")
    assert await ask(world, "speak", words="Up")
    row = tables.usage.c
    spoken = select(row.member, row.calls, row.input_tokens + row.output_tokens).where(row.model == "openai:lark")
    assert await world.hearth.records.database.read(spoken) == [("1", 10, 0)]


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"speech_model": "piper"}, "--extra piper"),
        ({"speech_model": "lark"}, "SPEECH_BASE_URL"),
        ({"web_search": "ddgs"}, "--extra web"),
    ],
)
async def test_a_tool_that_cannot_work_stops_the_start_with_a_remedy(world, monkeypatch, changes, remedy):
    for module in ("bot.llm.media", "bot.tools.configured"):
        monkeypatch.setattr(f"{module}.find_spec", lambda name: None)
    with pytest.raises(ConfigError, match=remedy):
        await world.restart(**changes)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("piper"), reason="needs the piper extra")
async def test_piper_really_speaks(world):
    await world.restart(speech_model="piper")
    await world.extend("mira", MIRA)
    [file] = await ask(world, "speak", words="The sky is clear tonight, so bring your telescope up to the roof.")
    with wave.open(io.BytesIO(file.data)) as audio:
        samples = array("h", audio.readframes(audio.getnframes()))
        seconds = len(samples) / audio.getframerate()
    level = (sum(sample**2 for sample in samples) / len(samples)) ** 0.5 / 2**15
    assert file.name == "recording-1.wav"
    assert 2 < seconds < 8
    assert 0.03 < level < 0.4
