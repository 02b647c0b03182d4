from dataclasses import replace

import pytest
from playwright.async_api import expect

from bot.events import Author
from tests.deliberation.test_deliberation import DESK, chooses
from tests.world import ANA, OWNER

MODERATOR = Author(id="5", name="mo", is_moderator=True)
CHIEF = replace(OWNER, roles=frozenset({"moderators"}))
BACK_ROOM = replace(DESK, id="12", name="back-room")


async def defer(world, text, **how):
    world.model.classify("COMPLEX_HIGH")
    chooses(world, {"action": "defer"})
    await world.say(text, **how)


async def test_each_rank_sees_its_own_part_and_a_question_whole_as_text(web):
    long = "Mira, should <b>ben</b> go? " + "He was late again. " * 30 + "That is the middle. " + "He sang. " * 60
    await defer(web.world, long)
    await defer(web.world, "Mira, should we shut the cellar?", by=CHIEF, where=BACK_ROOM)
    assert (await (await web.signed_in(ANA)).get("/rooms/10/moderation")).status_code == 403
    shown = (await (await web.signed_in(MODERATOR)).get("/rooms/10/moderation")).text
    assert "&lt;b&gt;ben&lt;/b&gt;" in shown and "That is the middle." in shown
    assert not any(hidden in shown for hidden in ("cellar", "back-room", "For the whole server"))
    shown = (await (await web.signed_in(OWNER)).get("/rooms/10/moderation")).text
    assert "cellar" in shown and "For the whole server" in shown and "back-room" not in shown


@pytest.mark.slow
async def test_a_manager_settles_questions_erases_a_memory_and_works_the_switches(web, tab, visit, look):
    world, addresses = web.world, []
    tab.on("request", lambda request: addresses.append(request.url))
    world.venue.rooms[BACK_ROOM.id], world.venue.members["tavern", CHIEF.id] = BACK_ROOM, CHIEF
    await world.say("Mira, my lantern is called Wick")
    await defer(world, "Mira, should ben lose his place in the guild?")
    await defer(world, "Mira, may we sell the guild's horses?")
    await visit("moderation", by=CHIEF)
    await tab.get_by_label("Search for").fill("lantern")
    await tab.keyboard.press("Enter")
    await expect(tab.locator("#found")).to_contain_text("my lantern is called Wick")
    await look("moderation")

    first, second = (tab.get_by_role("article").filter(has_text=words) for words in ("his place", "horses"))
    await first.get_by_label("What should Mira say?").fill("He stays.")
    await second.get_by_role("button", name="Dismiss").click()
    await tab.get_by_role("dialog").get_by_role("button", name="Dismiss").click()
    await expect(second).to_have_count(0)
    await expect(first.get_by_label("What should Mira say?")).to_have_value("He stays.")
    await first.get_by_role("button", name="Answer").click()
    await expect(tab.get_by_text("No question is waiting")).to_be_visible()

    await tab.get_by_role("button", name="Erase Mira, my lantern").click()
    await tab.get_by_role("dialog").get_by_role("button", name="Erase").click()
    await expect(tab.locator("#found")).not_to_contain_text("Wick")
    assert "Wick" not in await world.command("memory list Mira", by=ANA)
    assert not any("lantern" in address for address in addresses)

    await tab.get_by_role("button", name="Close").click()
    for press, then in [("Mute", "End the mute"), ("Turn off Memory", "Turn on Memory")]:
        await tab.get_by_role("button", name=press, exact=True).press("Enter")
        await expect(tab.get_by_role("button", name=then)).to_be_visible()
    await tab.get_by_text("Choose a channel for questions").press("Enter")
    await tab.get_by_role("button", name="#back-room").press("Enter")
    await expect(tab.locator("#switches")).to_contain_text("also posted in #back-room")
    await expect(tab.locator("#toasts")).to_contain_text("will be posted in #back-room")
    chosen = world.hearth.choices.own("tavern")
    assert (chosen.memory, chosen.deferral_room) == (False, BACK_ROOM.id)
    await look("moderation-empty")
