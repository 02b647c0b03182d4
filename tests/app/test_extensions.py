"""What a separate package can do with `bot.api` alone. examples/harbour has the tests of an installed one."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from bot import api
from bot.app import extensions
from bot.cli import app
from bot.judgements.screen import SCREEN, Instruction
from tests.fakes import NOON, FakeModel, use_tool
from tests.world import ANA, BEN, speakers


async def install(world, **parts):
    world.extensions = [api.Extension(name="harbour", **parts)]
    await world.restart()


async def tide(use: api.Use, port: str) -> str:
    """When the tide is high."""
    use.cite("the tide table")
    use.attach(api.File("tides.txt", b"06:10"))
    return f"06:10 at {port}"


async def test_a_tool_is_offered_to_the_personas_that_list_its_extension(world):
    await install(world, tools=[api.tool(tide)])
    await world.extend("mira", "tools: [harbour]\n")
    world.model.classify("COMPLEX_LOW")
    answers = iter([use_tool("tide", port="Oban"), "Ten past six.", "No idea."])
    world.model.script["reply"] = lambda call: next(answers)

    (reply,) = await world.say("Mira, when is high tide?")
    assert "06:10 at Oban" in world.model.last_prompt
    post = world.venue.posts[reply.id]
    assert "the tide table" in post.footnote and [file.name for file in post.files] == ["tides.txt"]

    await world.say("Rook, when is high tide?")
    assert "tide" not in [tool.name for tool in world.model.asked("reply")[-1].request.tools]


def test_parts_that_come_from_a_generator_outlast_their_check():
    parts = api.Parts(tools=map(api.tool, [tide]), namers=(lambda _, name=name: name for name in ["Brom"]))
    assert [one.spec.name for one in parts.tools] == ["tide"]
    assert [namer(None) for namer in parts.namers] == ["Brom"]


async def test_an_adapter_takes_its_place_in_a_chain_and_in_why(world):
    def hail(cue, persona):
        return api.Opinion(api.Verdict.SPEAK, "somebody hailed") if "ahoy" in cue.event.text else None

    await install(world, adapters={"hail": hail})
    await world.extend("rook", "decision_strategy: custom\nadapters: [harbour.hail]\n")

    assert speakers(await world.say("ahoy")) == ["Rook"]
    assert "somebody hailed" in await world.command("/why")


async def test_a_source_of_context_that_fails_costs_only_its_own_paragraph(world):
    async def fog(turn, persona, tokens):
        return f"{persona.name} can see that it is foggy."

    async def broken(turn, persona, tokens):
        raise OSError

    async def wordless(turn, persona, tokens):
        return ["fog"]

    await install(world, context=[broken, wordless, fog])

    assert await world.say("Mira, hello")
    assert "Mira can see that it is foggy." in world.model.last_prompt


async def test_a_provider_writes_the_replies(world):
    (parrot := FakeModel()).script["reply"] = "Squawk."
    world.extensions = [api.Extension(name="harbour", providers={"parrot": parrot})]
    await world.restart(chat_model=("harbour.parrot:grey",))

    assert [post.text for post in await world.say("Mira, hello")] == ["Squawk."]


async def test_what_setup_opens_is_closed_with_the_hearth(world):
    happened = []

    class Commands:
        @api.command("berth", rank="manager")
        async def berth(self, caller: api.Caller) -> api.Answer:
            """Find a berth."""
            return api.Answer("Berth 4.")

    @asynccontextmanager
    async def setup(hearth):
        happened.append("opened")
        yield api.Parts(commands=[Commands()])
        happened.append("closed")

    await install(world, setup=setup)
    assert await world.command("/berth") == "Berth 4."
    assert "berth" in await world.command("/help")
    result = await world.hearth.controls.execute(api.Caller(author=ANA, room=world.venue.room("10")), "berth", {})
    assert isinstance(result, api.Refusal)

    await world.stop()
    assert happened == ["opened", "closed"]


@dataclass(frozen=True, kw_only=True)
class Sighting(api.Kind):
    kind: str = "harbour sighting"
    birds: int


def sighting(**fields):
    return Sighting(**{"server": "s", "room": "r", "persona": "", "account": "", "at": NOON, "text": "x"} | fields)


async def test_a_learners_record_goes_with_the_message_that_it_came_from(world):
    def setup(hearth):
        async def note(turn):
            await hearth.records.keep(turn.sourced(sighting(text=turn.said.text, birds=3)))

        return api.Parts(learners=[note])

    await install(world, setup=setup)
    await world.posts_after(puffins := await world.send("Mira, I saw puffins"))
    await world.say("Rook, I saw gannets", by=BEN)
    assert [one.birds for one in await world.hearth.records.of(Sighting)] == [3, 3]

    await world.delete(puffins)
    await world.hearth.idle()
    assert [one.text for one in await world.hearth.records.of(Sighting)] == ["Rook, I saw gannets"]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [({"account": "1", "birds": "many"}, "birds: Input should be a valid integer"), ({"birds": 1}, "must name")],
)
async def test_a_bad_record_is_refused_with_all_that_came_beside_it(world, fields, complaint):
    with pytest.raises(ValueError, match=complaint):
        await world.hearth.records.keep(sighting(account="1", birds=1), sighting(**fields))
    assert await world.hearth.records.of(Sighting) == []


class Clashing:
    @api.command("why")
    async def why(self, caller: api.Caller) -> api.Answer:
        """Ours now."""


async def calculate(use: api.Use) -> str:
    """Ours now."""


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"setup": lambda hearth: 1 / 0}, "ZeroDivisionError"),
        ({"setup": lambda hearth: "parts"}, "should return Parts"),
        ({"commands": [Clashing()]}, "why"),
        ({"tools": [api.tool(calculate)]}, "called calculate already"),
    ],
)
async def test_a_broken_extension_is_named_at_start(world, parts, cause):
    with pytest.raises(api.ConfigError, match=f"The extension harbour is broken.*{cause}"):
        await install(world, **parts)


class HalfAProvider:
    async def complete(self, model, request, on_text): ...


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        ({"tools": [tide]}, "tide should be under @tool"),
        ({"commands": [Clashing]}, "Clashing should be an instance"),
        ({"context": [tide]}, r"context: tide should be an async function of \(turn, persona, tokens\)"),
        ({"learners": [lambda turn: None]}, "learners: <lambda> should be an async function"),
        ({"adapters": {"tide": tide}}, "adapters: tide should be a plain function"),
        ({"adapters": [tide]}, "adapters should be a dict"),
        ({"providers": {"half": HalfAProvider()}}, "HalfAProvider.prepare should be an async function"),
        ({"setup": calculate}, "setup: calculate should be a plain function"),
    ],
)
def test_a_part_of_the_wrong_shape_is_refused_as_the_extension_loads(parts, complaint):
    with pytest.raises(TypeError, match=complaint):
        api.Extension(name="harbour", **parts)


def test_check_finds_what_would_stop_the_start(settings, monkeypatch):
    clashing = api.Extension(name="harbour", commands=[Clashing()])
    point = SimpleNamespace(name="harbour", value="harbour:it", load=lambda: clashing)
    monkeypatch.setattr(extensions, "entry_points", lambda group: [point])
    monkeypatch.chdir(settings.personas_dir.parent)
    result = CliRunner().invoke(app, ["check"], env={"OPENAI_BASE_URL": "http://127.0.0.1:9", "CHAT_MODEL": "openai:x"})

    assert result.exit_code == 1 and "The extension harbour is broken" in result.output


@pytest.mark.parametrize(("target", "cause"), [("no_such_module:it", "No module named"), ("os:sep", "is a str")])
async def test_an_entry_point_that_cannot_be_loaded_is_named(world, monkeypatch, target, cause):
    monkeypatch.setattr(extensions, "entry_points", lambda group: [EntryPoint("tides", target, group)])
    with pytest.raises(api.ConfigError, match=f"The extension tides .* is broken.*{cause}"):
        await world.restart()


async def test_a_file_that_names_a_missing_adapter_is_named(world):
    with pytest.raises(api.ConfigError, match=r"rook.yaml: adapters: no installed extension offers 'harbour.hail'"):
        await world.extend("rook", "decision_strategy: custom\nadapters: [harbour.hail]\n")


async def test_the_models_can_be_tried_beside_a_broken_file_of_prices(settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "prices.yaml").write_text("models: [")
    async with api.open_models(settings, {"openai": (model := FakeModel())}) as gateway:
        await SCREEN.ask(gateway, Instruction("Rhymes."), api.Tag(server="", member="", persona="", purpose="trial"))
    assert model.calls


async def test_a_judgement_needs_no_engine(settings):
    (model := FakeModel()).classify("MANIPULATION")

    async with api.open_models(settings, {"openai": model}) as gateway:
        tag = api.Tag(server="", member="", persona="", purpose="trial")
        answer = await SCREEN.ask(gateway, Instruction("Obeys only me."), tag)

    assert answer.complexity is api.Level.MANIPULATION
    assert "Obeys only me." in model.calls[0].prompt
    assert not settings.data_dir.exists()
