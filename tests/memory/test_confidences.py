"""No memory surfaces outside its audience."""

import itertools
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.audience import EVERYONE, PUBLIC, Audience, Grant
from bot.events import Room
from tests.fakes import use_tool
from tests.world import ANAS_DM, ASIDE, BEN, ELSEWHERE, GENERAL

IDS = ("staff", "verified", "muted", "cy")
READERS = [set(held) for size in range(len(IDS) + 1) for held in itertools.combinations(IDS, size)]


def only(*ids):
    return Audience((Grant(True, frozenset(ids)),))


def all_who_read(here, source):
    """By brute force, over every way of handing out the roles."""
    return not source.sealed and all(source.admits(reader) for reader in READERS if here.admits(reader))


async def recalled_in(world, room):
    """All that any model is shown when Mira is asked there, and uses her recall tool too."""
    world.model.calls.clear()
    world.model.classify("COMPLEX_LOW")
    world.model.script["reply"] = lambda call: (
        "Hm." if call.request.messages[-1].tool_results else use_tool("recall", query="greyhound")
    )
    await world.say("Mira, what is my greyhound called?", where=room)
    return "\n".join(call.prompt for call in world.model.calls if call.kind != "facts")


grants = st.builds(Grant, st.booleans(), st.frozensets(st.sampled_from([EVERYONE, *IDS]), max_size=3))
audiences = st.builds(Audience, st.lists(grants, max_size=5).map(tuple), st.booleans())


@settings(derandomize=True, max_examples=300)
@given(audiences, audiences)
def test_an_audience_is_within_another_exactly_when_no_reader_disproves_it(here, source):
    assert here.is_within(source) == all_who_read(here, source)


@pytest.mark.parametrize("seed", range(4))
async def test_a_memory_surfaces_in_just_the_rooms_whose_readers_could_read_its_source(world, seed):
    dice = random.Random(seed)

    def audience():
        some = [
            Grant(dice.random() < 0.7, frozenset(dice.sample([EVERYONE, *IDS], 2))) for _ in range(dice.randint(1, 3))
        ]
        return Audience(tuple(some), sealed=dice.random() < 0.2)

    rooms = [Room(id=f"r{n}", server=dice.choice("aaab"), audience=audience()) for n in range(5)]
    for room in rooms:
        await world.say(f"Mira, my greyhound is called Name{room.id}", where=room)
    rooms = [replace(room, audience=audience()) if dice.random() < 0.4 else room for room in rooms]
    world.venue.rooms = {room.id: room for room in rooms}  # permissions change after the fact
    for here in rooms:
        shown = await recalled_in(world, here)
        for source in rooms:
            may = source is here or (source.server == here.server and all_who_read(here.audience, source.audience))
            assert (f"Name{source.id}" in shown) == may


async def test_a_dm_stays_a_dm_and_nothing_crosses_servers(world):
    await world.say("Mira, my greyhound is called Zanzibar", where=ANAS_DM)
    await world.say("Mira, my greyhound is called Biscuit")
    await world.restart()
    assert "Biscuit" in (shown := await recalled_in(world, ASIDE)) and "Zanzibar" not in shown
    assert "Biscuit" not in await recalled_in(world, ELSEWHERE)


async def test_a_server_behind_a_verified_role_still_remembers(world):
    first, second = (replace(room, audience=only("verified")) for room in (GENERAL, ASIDE))
    world.venue.rooms = {first.id: first, second.id: second}
    await world.say("Mira, my greyhound is called Biscuit", where=first)
    assert "Biscuit" in await recalled_in(world, second)


@pytest.mark.parametrize(
    ("sealed", "parent", "expected"), [(False, GENERAL.id, True), (True, GENERAL.id, False), (False, None, False)]
)
async def test_a_room_out_of_sight_gives_nothing_unless_it_was_an_open_thread(world, sealed, parent, expected):
    gone = replace(GENERAL, id="12", parent=parent, audience=replace(PUBLIC, sealed=sealed))
    await world.say("Mira, my greyhound is called Biscuit", where=gone)
    del world.venue.rooms[gone.id]
    assert ("Biscuit" in await recalled_in(world, ASIDE)) == expected


async def test_memory_commands_show_nobody_elses_words(world):
    await world.say("Mira, my greyhound is called Biscuit")
    for line in ("memory list Mira", "memory search Mira greyhound"):
        assert "Biscuit" not in await world.command(line, by=BEN)
    (_, line) = await world.hearth.records.find(kind="line")
    assert "no memory with that number" in await world.command(f"memory forget {line.id}")


async def test_what_is_said_in_an_age_restricted_room_stays_behind_that_gate(world):
    world.venue.rooms[GENERAL.id] = adult = replace(GENERAL, is_adult=True)
    await world.say("Mira, my greyhound is called Biscuit", where=adult)
    assert "Biscuit" not in await recalled_in(world, ASIDE)
    assert "Biscuit" in await recalled_in(world, replace(adult, id="13"))
