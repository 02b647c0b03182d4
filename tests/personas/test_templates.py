"""Ready-made personas."""

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.files import shipped
from bot.personas import load_library
from bot.personas.templates import read_template, template_names
from bot.settings import Settings
from tests.world import ANA, ANAS_DM, ELSEWHERE, speakers


@pytest.mark.parametrize("name", template_names())
def test_a_template_has_faces_and_is_not_in_the_shipped_cast(name, tmp_path):
    cast = load_library(Settings(personas_dir=shipped("personas"), data_dir=tmp_path)).personas
    for persona, picture in read_template(name):
        assert picture.startswith(b"\x89PNG")
        assert not any(other.is_called(persona.name) for other in cast)


def test_the_operator_adds_one_once(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = CliRunner().invoke
    assert "Choose from: helper" in run(app, ["persona", "add", "../helper"]).output
    assert run(app, ["persona", "add", "helper"]).exit_code == 0
    again = run(app, ["persona", "add", "helper"])
    assert again.exit_code and "nothing was added" in again.output
    *others, added = load_library(settings).personas
    assert (len(others), added.id, added.avatar) == (2, "tessaly", str(settings.personas_dir / "tessaly.png"))


async def test_a_manager_adds_one_to_their_server_alone(world):
    assert "Manage Server" in await world.command("persona add helper", by=ANA)
    assert "belong to a server" in await world.command("persona add helper", by=ANA, where=ANAS_DM)
    assert "Choose from: helper" in await world.command("persona add butler")
    assert "Tessaly joined the cast" in await world.command("persona add helper")
    assert "already answers to Tessaly" in await world.command("persona add helper")
    assert world.model.calls == []
    await world.restart()
    (post,) = await world.say("Tessaly, hello")
    assert world.venue.posts[post.id].face.name == "Tessaly" and "help desk" in world.model.last_prompt
    assert "Tessaly" not in speakers(await world.say("Tessaly, hello", where=ELSEWHERE))
