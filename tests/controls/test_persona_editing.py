import json

import pytest

from bot.controls import Caller
from bot.events import Attachment
from bot.files import shipped
from tests.world import ANA, ANAS_DM, ELSEWHERE, GENERAL, OWNER, speakers

TAMSIN = 'persona create Tamsin "You mend clocks." "exact: Never rounds." greeting="Mind the springs, {{user}}."'


async def upload(world, data, **values):
    world.venue.files["card"] = data = data if isinstance(data, bytes) else json.dumps(data).encode()
    file = Attachment(name="card", media_type="", size=len(data), url="card")
    return (
        await world.hearth.controls.run(Caller(author=OWNER, room=GENERAL), "persona import", {"file": file, **values})
    ).text


async def test_a_made_persona_belongs_to_its_server_alone_and_survives_a_restart(world):
    await world.command(TAMSIN)
    await world.restart()
    assert speakers(await world.say("hi Tamsin")) == ["Tamsin"]
    assert "Never rounds." in world.model.last_prompt
    assert await world.say("hi Tamsin", where=ELSEWHERE) == []


async def test_editing_keeps_traits_and_memories_and_deleting_asks_first(world):
    await world.command(TAMSIN)
    await world.say("Tamsin, my greyhound is Biscuit")
    await world.command('persona edit Tamsin name=Tam description=""')
    await world.command("persona delete Tam")
    deleting = world.answer.buttons[0].command
    await world.say("Tam, hello")
    assert "Never rounds." in world.model.last_prompt and "clocks" not in world.model.last_prompt
    assert "Biscuit" in await world.command("memory list Tam", by=ANA)
    await world.command(deleting)
    assert await world.hearth.records.find() == []


@pytest.mark.parametrize(
    ("line", "how", "complaint"),
    [
        ("persona create rookie", {}, "Rook already answers to rookie"),
        ("persona create Tam", {"by": ANA, "where": ANAS_DM}, "made on a server"),
        ("persona delete Mira sure=yes", {}, "the operator's"),
        ("persona export Mira", {"by": ANA, "where": ANAS_DM}, "the operator's"),
    ],
)
async def test_what_cannot_be_done_is_refused_and_changes_nothing(world, line, how, complaint):
    assert complaint in await world.command(line, **how)
    assert await world.hearth.records.find() == []


async def test_an_exported_card_imports_to_the_same_persona_but_overwrites_only_when_asked(world):
    await world.command(TAMSIN)
    await world.command("persona export Tamsin")
    card, before = world.answer.files[0].data, world.hearth.casts.of(GENERAL.server)[-1]
    assert "already answers" in await upload(world, card)
    await world.command("persona edit Tamsin description=Changed.")
    await upload(world, card, into="Tamsin")
    assert world.hearth.casts.of(GENERAL.server)[-1].model_dump(exclude={"avatar"}) == before.model_dump(
        exclude={"avatar"}
    )


async def test_world_info_is_added_to_a_persona(world):
    book = {"entries": {"0": {"key": ["cellar"], "content": "A basilisk sleeps there."}}}
    assert "say which persona" in await upload(world, book)
    await world.command(TAMSIN)
    await upload(world, book, into="Tamsin")
    await world.say("Tamsin, what is in the cellar?")
    assert "basilisk" in world.model.last_prompt


async def test_a_new_scene_can_open_with_a_greeting_that_costs_no_call(world):
    await world.command(TAMSIN)
    assert "no greeting" in await world.command("scene new Mira")
    await world.command("scene new Tamsin", by=ANA)
    *_, greeting = world.venue.posts.values()
    assert (greeting.face.name, greeting.text, greeting.reply_to) == ("Tamsin", "Mind the springs, ana.", None)
    assert world.model.calls == []
    assert speakers(await world.say("what are you mending?")) == ["Tamsin"]
    assert "Mind the springs" in world.model.last_prompt


def card_of(**fields):
    return {"spec": "chara_card_v2", "data": {"name": "Odile", **fields}}


async def test_words_that_look_like_secrets_are_kept_whole(world):
    description = "Her hair pin is silver-plated. The password is open-sesame."
    await upload(world, card_of(description=description, creator_notes="Permanent token: 1200"))
    await world.restart()
    assert world.hearth.casts.of(GENERAL.server)[-1].description == description


async def test_an_import_says_what_it_left_out_and_keeps_the_old_face(world):
    await upload(world, card_of())
    world.venue.files["face"] = shipped("personas").joinpath("bettany.png").read_bytes()
    face = {"persona": "Odile", "picture": Attachment(name="face", media_type="", size=1, url="face")}
    await world.hearth.controls.run(Caller(author=OWNER, room=GENERAL), "persona face", face)
    before = world.hearth.casts.of(GENERAL.server)[-1].avatar
    own = {"avatar": "https://example.org/odile.png", "rules": [{"answer": "never", "words": ["tax"]}]}
    said = await upload(world, card_of(extensions={"hearthside": own}), into="Odile")
    assert "only the operator may set them: rules." in said and "/persona face" in said
    assert before and world.hearth.casts.of(GENERAL.server)[-1].avatar == before
