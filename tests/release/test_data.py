"""What a release stored and posted still works. tests/store/test_schemas.py checks that no row is lost."""

import sqlite3
from contextlib import closing

import pytest

from bot.events import Author, Event
from tests.privacy.test_privacy import ZELDA
from tests.store.snapshot import QUIET, SCHEMAS, restore
from tests.world import ASIDE, BEN, World, speakers

# Read before any migration, as they stand on Discord.
NUMBERS = {
    "change": "SELECT id FROM records WHERE kind = 'trait' AND persona = 'rook'",
    "deferral": "SELECT id FROM records WHERE kind = 'deferral'",
    "tamsin": "SELECT persona FROM records WHERE kind = 'persona'",
    "rooks_post": "SELECT id FROM posts WHERE persona = 'rook' AND room = '11'",
}


@pytest.fixture(params=sorted(SCHEMAS.glob("*.sql")), ids=lambda path: path.stem)
def ids(request, settings):
    restore(request.param, settings.data_dir)
    with closing(sqlite3.connect(settings.data_dir / "hearthside.db")) as connection:
        return {name: connection.execute(query).fetchone()[0] for name, query in NUMBERS.items()}


@pytest.fixture
async def world(settings, ids):
    world = World(settings)
    world.venue.new_id = map(str, range(9000, 9999)).__next__  # the lower ones are in the database
    await world.restart()
    yield world
    await world.stop()


async def test_a_persona_keeps_its_traits_and_memories(world):
    await world.say("Rook, what is my greyhound called?")
    assert [word for word in ("couplets", "bees", "Biscuit") if word not in world.model.last_prompt] == []


async def test_a_server_keeps_its_own_persona_and_its_modes(world):
    assert speakers(await world.say("hi Tamsin")) == ["Tamsin"] and "mend clocks" in world.model.last_prompt
    assert await world.say("hi Tamsin", where=QUIET) == []


async def test_a_reply_to_an_old_post_goes_to_the_persona_that_wrote_it(world, ids):
    webhook = Author(id="77", name="a webhook", is_bot=True)
    post = Event(id=ids["rooks_post"], room=ASIDE, author=webhook, at=0, text="Fine.")
    assert speakers(await world.say("and then?", by=ZELDA, where=ASIDE, reply_to=post)) == ["Rook"]


@pytest.mark.parametrize(
    ("button", "listing", "word"),
    [
        ("/trait undo change={change}", "trait list Rook", "couplets"),
        ("/deferred dismiss number={deferral}", "deferred list", "axolotl"),
        ("/deferred answer number={deferral} guidance=gently", "deferred list", "axolotl"),  # a form adds the guidance
        ("/persona delete persona={tamsin} sure=yes", "persona list", "Tamsin"),
    ],
)
async def test_a_managers_button_still_removes_what_it_named(world, ids, button, listing, word):
    assert word in await world.command(listing)
    await world.command(button.format(**ids))
    assert word not in await world.command(listing)


@pytest.mark.parametrize(("action", "is_heard"), [("erase", True), ("opt-out", False)])
async def test_the_buttons_that_erase_still_ask_first_and_erase(world, action, is_heard):
    await world.command(f"/privacy action={action}", by=ZELDA)
    await world.command("/privacy action=export", by=ZELDA)
    assert b"axolotl" in world.answer.files[0].data
    await world.command(f"/privacy action={action} sure=yes", by=ZELDA)
    await world.command("/privacy action=export", by=ZELDA)
    assert b"axolotl" not in world.answer.files[0].data
    assert bool(await world.say("hi Mira", by=ZELDA)) == is_heard


async def test_the_button_to_opt_in_still_ends_an_old_opt_out(world):
    assert await world.say("hi Mira", by=BEN) == []
    await world.command("/privacy action=opt-in", by=BEN)
    assert speakers(await world.say("hi Mira", by=BEN)) == ["Mira"]


async def test_an_old_deferral_goes_with_its_message(world):
    (question,) = await world.hearth.records.find(kind="deferral")
    await world.hearth.engine.deleted(question.room, [question.details["event"]])
    assert "axolotl" not in await world.command("deferred list")
