"""Whom `/scene who` counts as having been there."""

import pytest

from bot.api import Author, Caller
from tests.stories.test_players import DICE_BOT
from tests.stories.test_world import act, play, table  # noqa: F401
from tests.world import ANA, BEN, GENERAL, OWNER

CY = Author(id="3", name="cy")


async def players(world, by=OWNER):
    shown = await world.hearth.controls.execute(Caller(author=by, room=GENERAL), "scene who", {})
    return {one.name: one for one in shown.witnesses if one.is_player}


@pytest.mark.usefixtures("table")
async def test_a_player_who_joins_late_witnessed_nothing_earlier_but_can_catch_up(world):
    await act(world, "*pockets XYKEY*")
    await play(world, 13)
    await act(world, "*pockets XYROPE*", by=CY)
    assert ((found := await players(world))["cy"].untold, found["ana"].untold) == (1, 3)
    await play(world, 12)
    cy, ben, master = map((await players(world)).get, ("cy", "ben", "owner"))
    assert (cy.chapters, cy.chapters_before, cy.items, cy.items_before) == ((2,), (1,), (2,), (1,))
    assert ben.chapters == master.chapters == (1, 2)
    assert "**cy** (here, joined late): 1 of 2 chapters" in await world.command("scene who")
    assert "XYKEY" in await world.command("scene recap", by=CY)

    await play(world, 24)  # the four chapters are folded into one
    assert ((cy := (await players(world))["cy"]).chapters, cy.chapters_in_part) == ((), (1,))


@pytest.mark.usefixtures("table")
async def test_a_player_cannot_tell_that_somebody_joined_while_they_were_away(world):
    await world.command("scene away", by=BEN)
    await act(world, "*slips in*", by=CY)
    assert "cy" not in await players(world, by=BEN)
    await world.command("scene present", by=BEN)
    await act(world, "*looks up*", by=ANA)
    await act(world, "*waves*", by=CY)
    assert ((await players(world, by=BEN))["cy"].untold, (await players(world))["cy"].untold) == (1, 2)


@pytest.mark.usefixtures("table")
async def test_a_dice_bot_is_no_player(world):
    await world.command(f"channel dicebot {DICE_BOT.id}")
    await act(world, "17", by=DICE_BOT)
    assert DICE_BOT.name not in await players(world)
    assert "Nobody of that name" in await world.command(f"scene master {DICE_BOT.name}")


async def test_nobody_is_late_for_what_was_set_before_the_first_line(world):
    await world.command("scene begin")
    await world.command('scene correct place "The Lantern Inn"')
    await act(world, "*walks in*")
    assert ((ana := (await players(world))["ana"]).items, ana.items_before) == ((1,), ())
