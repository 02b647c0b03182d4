import asyncio
from zipfile import ZipFile

import pytest
from playwright.async_api import expect

from bot.clock import HOUR
from bot.privacy import exporting
from bot.store.kinds import Reminder
from tests.world import ANA, BEN


async def page_of(web, member):
    response = await (await web.signed_in(member)).get("/rooms/10/me")
    assert response.status_code == 200
    return response.text


async def test_a_member_sees_their_own_as_text_and_nobody_elses(web):
    await web.world.command('memory add Mira "I keep <b>bees</b>"', by=ANA)
    await web.world.command('trait set Mira rhyme "Speaks in couplets."', by=ANA)
    await web.world.command("timezone Oslo", by=ANA)
    await web.world.command("checkins on=yes per_week=5", by=ANA)
    own, other = await page_of(web, ANA), await page_of(web, BEN)
    for kept in ("I keep &lt;b&gt;bees&lt;/b&gt;", "Speaks in couplets.", "zone is Europe/Oslo", "5 times a week"):
        assert kept in own and kept not in other
    assert "5 times a week" in await web.world.command("checkins", by=ANA), "looking changed it"


async def test_whoever_has_opted_out_or_is_not_served_can_still_read_the_notice_and_erase(web):
    await web.world.command("privacy action=opt-out sure=yes", by=ANA)
    await web.world.restart(blocked_members=frozenset({BEN.id}))
    for member, told in [(ANA, "Opt in"), (BEN, "the operator has blocked this member")]:
        shown = await page_of(web, member)
        assert all(words in shown for words in (told, 'value="export"', 'value="erase"', "Who receives it", "is kept,"))
        assert "Remember this" not in shown


@pytest.mark.slow
async def test_a_member_adds_finds_forgets_and_erases(web, tab, visit, look):
    world = web.world
    await world.say("Mira, my lantern is called Wick")
    due = world.clock.now() + HOUR
    await world.hearth.scheduler.set_timer(due, Reminder.to(await world.send("hm"), "mira", "feed the cat", due=due))
    await world.command('trait set Mira rhyme "Speaks in couplets."', by=ANA)
    await visit("me", by=ANA)
    await tab.get_by_role("button", name="Remember this").click()
    await expect(tab.get_by_label("A fact about you")).to_have_attribute("aria-invalid", "true")
    await tab.get_by_label("A fact about you").fill("I keep wasps")
    await tab.reload()
    await tab.get_by_role("button", name="Remember this").click()
    await expect(tab.locator("#known-mira")).to_contain_text("I keep wasps")
    for fold in ("#known-mira", "#check-ins-fold", "summary:has-text('for how long')"):
        await tab.locator(fold if "summary" in fold else f"{fold} summary").press("Enter")
    await tab.get_by_role("button", name="Turn on check-ins").press("Enter")
    await expect(tab.locator("#check-ins-fold")).to_contain_text("at most 2 times")
    await look("me")

    await tab.get_by_role("button", name="Cancel feed the cat").press("Enter")
    await expect(tab.locator("#times")).to_contain_text("You have no reminders")
    await tab.get_by_role("button", name="Remove rhyme").press("Enter")
    await expect(tab.locator("#known-mira")).not_to_contain_text("couplets")
    await tab.get_by_label("Search for").fill("lantern")
    await tab.keyboard.press("Enter")
    await tab.locator("#found").get_by_role("button", name="Forget Mira, my lantern").press("Enter")
    await tab.get_by_role("dialog").get_by_role("button", name="Forget").click()
    await expect(tab.get_by_role("main")).not_to_contain_text("Wick")

    await tab.get_by_label("A fact about you").fill("half a confession")
    await tab.get_by_role("button", name="Erase my data").press("Enter")
    await tab.get_by_role("button", name="Yes, do that").click()
    await expect(tab.locator("#known-mira")).not_to_contain_text("wasps")
    await expect(tab.get_by_label("A fact about you")).to_have_value("")
    assert "confession" not in await tab.evaluate("JSON.stringify(localStorage)")

    await tab.get_by_role("button", name="Opt out").press("Enter")
    await tab.get_by_role("button", name="Yes, do that").click()
    await expect(tab.get_by_role("heading", name="You have opted out")).to_be_visible()
    await look("me-out")
    await tab.get_by_role("button", name="Opt in").click()
    await expect(tab.get_by_label("A fact about you")).to_be_visible()


@pytest.mark.slow
async def test_one_press_downloads_every_part_of_an_export(web, tab, visit, monkeypatch):
    monkeypatch.setattr(exporting, "UPLOAD_BYTES", 1500)
    facts, downloads = ["I count " + " ".join(map(str, range(n, 900, 29))) for n in range(20)], []
    for fact in facts:
        await web.world.command(f'memory add Mira "{fact}"', by=ANA)
    await visit("me", by=ANA)
    tab.on("download", lambda download: downloads.append(download))
    await tab.get_by_role("button", name="Download my data").click()
    await expect(tab.locator("#toasts")).to_contain_text("Here is part")
    parts = int((await tab.locator("#toasts").inner_text()).split(" of ")[1])
    await web.world.until(lambda: len(downloads) == parts)
    whole = ""
    for path in await asyncio.gather(*(download.path() for download in downloads)):
        with ZipFile(path) as archive:
            whole += archive.read(archive.namelist()[0]).decode()
    assert parts > 1 and all(fact in whole for fact in facts)
