"""EMBEDDING_MODEL on a server, which here is a mock on loopback."""

import asyncio
from contextlib import aclosing

import pytest
from aiohttp import web

from bot.app import assembly
from bot.cli.doctor_models import _examine_embedder
from bot.errors import ConfigError
from bot.llm import MalformedError, remote_embedder
from bot.llm.embedder import Embedder
from bot.llm.models import find_embedding_model
from bot.llm.remote_embedder import BATCH, SHORT, embedder_for
from bot.store.usage import Spending
from tests.world import ANA, ASIDE, GENERAL

KEY = "AKIAIOSFODNN7EXAMPLE"


class Server:
    """It knows dogs from soup, and like many real models finds all texts much alike."""

    def __init__(self):
        self.batches, self.answer, self.longest = [], None, 10_000
        self.awake = asyncio.Event()
        self.awake.set()

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]

    async def embeddings(self, request):
        self.batches.append(texts := (await request.json())["input"])
        await self.awake.wait()
        if not all(0 < len(text) <= self.longest for text in texts):
            return web.json_response({"error": {"message": "bad length"}}, status=400)
        data = [{"index": index, "embedding": self.vector(text)} for index, text in enumerate(texts)]
        return web.json_response(self.answer or {"data": data[::-1], "usage": {"prompt_tokens": len(texts)}})

    def vector(self, text):
        dog, soup = "dog" in text or "greyhound" in text, "soup" in text
        return [9, 3 * dog, 3 * soup, *(len(text) % 10 == digit for digit in range(10))]


@pytest.fixture
async def server():
    app, server = web.Application(), Server()
    app.router.add_post("/v1/embeddings", server.embeddings)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    server.settings = {"openai_base_url": server.url, "embedding_model": "openai:meanings"}
    yield server
    server.awake.set()
    await runner.cleanup()


@pytest.fixture
async def embedder(server, settings):
    async with aclosing(embedder_for(settings.model_copy(update=server.settings))) as embedder:
        await embedder.load()
        yield embedder


@pytest.fixture
async def hearth(world, server, monkeypatch):
    monkeypatch.setattr(assembly, "MINILM", "none")
    await world.say("Mira, my greyhound is called Biscuit")
    await world.restart(**server.settings)
    await world.until(lambda: world.hearth.memory.search.embedder.is_ready)
    return world.hearth


async def recalled(world, query):
    return [one.text for one in await world.hearth.memory.recall(query, ANA, GENERAL, "mira", world.clock.now(), 1)]


async def test_texts_go_in_batches_and_unrelated_ones_are_not_alike(embedder, server):
    dog, greyhound, soup, *rest = await embedder.embed(["a dog", "greyhound", "soup", "", *["x"] * BATCH])
    assert len(rest) == BATCH + 1 and max(map(len, server.batches)) == BATCH
    assert dog @ dog == pytest.approx(1) and dog @ greyhound > 0.8 and abs(dog @ soup) < 0.2


async def test_a_text_that_is_too_long_for_the_model_is_sent_shorter(embedder, server):
    server.longest = SHORT
    long, short = await embedder.embed(["dog " * 200, "a dog"])
    assert long @ short > 0.8


@pytest.mark.parametrize(
    "answer",
    [["no"], {"data": []}, *({"data": [{"embedding": one}]} for one in ("abc", [0] * 13, [None] * 13, [1, 2], [[1]]))],
)
async def test_a_wrong_answer_is_an_error_that_is_not_remembered(embedder, server, answer):
    await embedder.embed(["first"])
    server.answer = answer
    with pytest.raises(MalformedError):
        await embedder.embed(["dog"])
    assert await embedder.promptly(["dog"]) is None
    server.answer = None
    assert await embedder.promptly(["dog"]) is not None


async def test_replies_stop_waiting_for_a_server_that_hangs(embedder, server, monkeypatch):
    await embedder.embed(["first"])
    monkeypatch.setattr(remote_embedder, "REPLY_SECONDS", 0.01)
    server.awake.clear()
    assert [await embedder.promptly([f"line {n}"]) for n in range(6)] == [None] * 6
    assert len(embedder._calls) == 3


async def test_a_start_is_free_and_then_old_memories_are_found_by_meaning(world, hearth, server):
    assert not await world.say("anybody up for cards?", where=ASIDE)
    assert server.batches == []
    await recalled(world, "the weather")
    await world.until(lambda: any("greyhound" in text for text in server.texts))
    await world.until(lambda: not hearth.memory.search.vectors._filling.locked())
    assert await recalled(world, "which dog?") == ["Mira, my greyhound is called Biscuit"]
    await world.wait(10)
    day = int(world.clock.now() // 86400)
    rows = await Spending(hearth.records.database).between(day, day)
    assert sum(row.input_tokens for row in rows if row.purpose == "embedding") == len(server.texts)


@pytest.mark.usefixtures("hearth")
async def test_words_serve_while_the_server_fails(world, server):
    server.answer = {"error": {"message": "down"}}
    assert await world.say("Mira, hello again")
    assert await recalled(world, "Biscuit") == ["Mira, my greyhound is called Biscuit"] and server.batches


async def test_secrets_are_masked_before_they_are_sent(world, hearth, server):
    await world.say(f"Mira, the bucket wants {KEY} today")
    await hearth.memory.search.embedder.embed([f"{'x ' * 495}{KEY}"])
    sent = " ".join(server.texts).upper()
    assert "BUCKET" in sent and KEY[:8] not in sent


async def test_the_reflex_has_a_local_model_and_privacy_names_the_server(world, hearth):
    assert type(hearth.engine.router.classifier.reflex._embedder) is Embedder
    assert "also go to 127.0.0.1" in await world.command("privacy")


async def test_the_doctor_tries_it(server, settings):
    model = find_embedding_model(settings := settings.model_copy(update=server.settings))
    assert (await _examine_embedder(model, settings)).text == "gives vectors of 13 numbers"
    server.answer = {"error": {"message": "no such model"}}
    verdict, _, text = await _examine_embedder(model, settings)
    assert verdict == "FAIL" and "no such model" in text


def test_what_the_setting_may_name(settings):
    def found(spec):
        return find_embedding_model(settings.model_copy(update={"embedding_model": spec}))

    settings.data_dir.mkdir()
    (settings.data_dir / "endpoints.yaml").write_text("endpoints: {attic: {url: 'http://localhost:1/v1'}}")
    assert (found("attic:bge:567m").name, found("attic:bge").endpoint.url) == ("bge:567m", "http://localhost:1/v1")
    assert not any(map(found, ["none", "Xenova/bge", "./models", r"C:\models", "C:/models"]))
    for spec in ("anthropic:x", "local:x", "cellar:x", "openai:"):
        with pytest.raises(ConfigError, match="EMBEDDING_MODEL"):
            found(spec)
