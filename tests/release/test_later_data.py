"""What the releases after the first stored still works. tests/store/fort.py says how it was made."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from bot.clock import DAY, HOUR
from bot.dashboard.tokens import Tokens
from bot.events import Author, Event
from bot.knowledge.kinds import Loose
from bot.store.record import KINDS
from bot.venue import Post
from tests.store.fort import HALL, HELP, ROOMS, SERVER, TABLE, TOKEN_RANDOM
from tests.store.snapshot import SCHEMAS, restore
from tests.world import ANA, World

KEPT = sorted(SCHEMAS.glob("*.sql"))


def query(data_dir, sql):
    with closing(sqlite3.connect(data_dir / "hearthside.db")) as connection:
        return [value for (value,) in connection.execute(sql)]


@pytest.fixture(params=KEPT[1:], ids=lambda path: path.stem)
async def unopened(request, settings):
    restore(request.param, settings.data_dir)
    world = World(settings)
    world.venue.new_id = map(str, range(9000, 9999)).__next__  # the lower ones are in the database
    world.venue.rooms |= {room.id: room for room in ROOMS}
    world.clock.advance(HOUR)  # it took less than that to make
    yield world
    await world.stop()


@pytest.fixture
async def world(unopened):
    await unopened.restart()
    return unopened


async def prompt_for(world, text, **how):
    assert await world.say(text, **how)
    return world.model.last_prompt


def test_the_newest_kept_database_holds_every_kind_of_record(tmp_path):
    restore(KEPT[-1], tmp_path)
    ours = {name for name, kind in KINDS.items() if kind.__module__.startswith("bot.")}
    missing = ours - set(query(tmp_path, "SELECT kind FROM records"))
    assert "api token" in ours
    assert not missing, "Make these in tests/store/fort.py, and run `python -m tests.store.snapshot`."


async def test_documents_rulings_and_lore_still_reach_a_reply(world):
    assert "XYZZY" in await prompt_for(world, "Mira, where are saves kept?", where=HALL)
    assert "fortnight" in await prompt_for(world, "Mira, how long do refunds take?", where=HALL)
    assert "basilisk" in await prompt_for(world, "Mira, what is down the well?", where=HALL)


async def test_a_gap_can_still_be_answered(world):
    assert "Linux" in await world.command("knowledge gaps", where=HELP)
    (gap,) = await world.hearth.records.find(kind="gap")
    await world.command(f'knowledge answer {gap.id} "Yes, for penguins."', where=HELP)
    assert "Linux" not in await world.command("knowledge gaps", where=HELP)
    assert "penguins" in await prompt_for(world, "Mira, is there a Linux version?", where=HELP)


async def test_a_scene_goes_on_with_all_that_it_knew(world):
    prompt = await prompt_for(world, "Mira, what now?", where=TABLE)
    known = ("Kael", "one-eyed", "bridge is rotten", "crossed the moor", "lantern", "Blackwater", "signet")
    assert [words for words in known if words not in prompt] == []
    await world.command("scene export", where=TABLE)
    assert b"takes step 0" in world.answer.files[0].data


async def test_whoever_was_away_still_knows_neither_the_whisper_nor_the_reroll(unopened):
    world = unopened
    show_the_rerolled_post(world)
    await world.restart()
    assert "Gold." in await prompt_for(world, "Mira, what now?", where=TABLE)
    await world.command("scene present Rook", where=TABLE)
    prompt = await prompt_for(world, "Rook, what did you see?", where=TABLE)
    assert "crossed the moor" in prompt and "signet" not in prompt and "Gold." not in prompt


def show_the_rerolled_post(world):
    """As Discord still would."""
    data_dir = world.settings.data_dir
    (post,) = query(data_dir, "SELECT details ->> 'post' FROM records WHERE kind = 'version'")
    (at,) = query(data_dir, "SELECT at FROM records WHERE kind = 'beat' AND text LIKE '%open the tomb'")
    (asked,) = query(data_dir, "SELECT details ->> 'event' FROM records WHERE kind = 'beat' AND text LIKE '%the tomb'")
    question = Event(id=asked, room=TABLE, author=ANA, at=at, text="Mira, open the tomb")
    webhook = Author(id="webhook", name="Mira", is_bot=True)
    world.venue.events += [question, replace(question, id=post, author=webhook, text="Gold.")]
    world.venue.posts[post] = Post(text="Gold.")
    return post


async def test_a_rerolled_reply_can_still_be_brought_back(unopened):
    post = show_the_rerolled_post(unopened)
    await unopened.restart()
    await unopened.command(f"version {post}", by=ANA, where=TABLE)
    assert unopened.venue.posts[post].text == "Bats."


async def test_a_post_keeps_its_dice(unopened):
    world, data_dir = unopened, unopened.settings.data_dir
    (dice,) = query(data_dir, "SELECT text FROM records WHERE kind = 'dice'")
    (post,) = query(data_dir, "SELECT details ->> 'event' FROM records WHERE kind = 'line' AND text LIKE 'Fate.%'")
    webhook = Author(id="webhook", name="Rook", is_bot=True)
    world.venue.events.append(Event(id=post, room=HALL, author=webhook, at=world.clock.now() - 60, text="Fate."))
    await world.restart()
    await world.command(f'correct {post} "Chance."', where=HALL)
    assert dice in world.venue.posts[post].footnote


async def test_an_offered_trait_can_still_be_accepted(world):
    await world.command("trait accept", by=ANA, where=HALL)
    assert "Asks few questions." in await world.command("trait list Mira", by=ANA, where=HALL)


async def test_a_check_in_still_comes(world):
    for _ in range(2 * DAY // HOUR):
        await world.wait(HOUR)
    assert any("job interview" in call.prompt and "how it went" in call.prompt for call in world.model.asked("reply"))


async def test_a_token_still_opens(world):
    tokens = Tokens(world.hearth.records, world.clock)
    (token,) = await tokens.of(SERVER)
    assert (await tokens.opened_by(f"hearth_{token.id}_{TOKEN_RANDOM}")).scope == "events"


async def test_work_that_was_left_undone_is_carried_out(unopened):
    world, doomed = unopened, ["ferrets", "turnips", "geese"]

    def stored():
        texts = " ".join(query(world.settings.data_dir, "SELECT text FROM records"))
        return [word for word in doomed if word in texts]

    assert stored() == doomed
    await world.restart()
    await world.wait(HOUR)
    assert stored() == [] and not await world.hearth.records.of(Loose)
    assert any("Only at noon." in call.prompt for call in world.model.asked("reply"))
