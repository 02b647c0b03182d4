import os

import pytest
from lxml import html
from playwright.async_api import expect

from bot.stories.world import exporting
from tests.stories.test_world import act
from tests.world import ANA, BEN, OWNER

MARKUP = "<img src=x id=planted>"


def chapter(call):
    if "steals" in call.prompt.split("The story:")[-1]:
        key = {"topic": "thing", "name": "Brass key", "state": "in Ana's boot"}
        return {"what_happened": "Alone in the cellar, Ana stole the brass key.", "changes": [key]}
    place = {"topic": "place", "name": "", "state": "The Lantern Inn"}
    return {"what_happened": "The travellers came in from the rain, and found the inn empty.", "changes": [place]}


async def play(world):
    """Rook and Ben miss the second chapter."""
    world.model.script |= {"what_happened": chapter, "recap": {"recap": "You came to an inn."}}
    for number in range(14):
        await act(world, f"*looks behind door {number}* Is anybody here?", by=(ANA, BEN)[number % 2])
    await world.command("scene away Rook")
    await world.command("scene away", by=BEN)
    for number in range(14):
        await act(world, f"*steals down step {number}*")


@pytest.fixture
async def table(world):
    await act(world, "shall we play?")
    await world.command("scene begin", by=ANA)
    await play(world)
    return world


async def opened(web, by):
    response = await (await web.signed_in(by)).get("/rooms/10/stories")
    return html.fromstring(response.raise_for_status().text).get_element_by_id("main")


def marks(main, part):
    names = main.xpath("//thead//strong/text()")
    return dict(zip(names, main.xpath(f"//tr[contains(th, '{part}')]/td/span[2]/text()"), strict=False))


async def test_the_game_master_sees_who_missed_what_but_no_whisper(web, table):
    await table.command('scene note "The cook did it"', by=OWNER)
    await table.command('whisper Mira "I am the heir"', by=BEN)
    assert "the heir" in await table.command("whispers", by=BEN)
    main = await opened(web, ANA)
    assert set(marks(main, "Lantern Inn").values()) == {"witnessed"}
    assert {name for name, mark in marks(main, "Brass key").items() if mark == "missed"} == {"Rook", "ben"}
    assert "The cook did it" in main.text_content() and "the heir" not in main.text_content()
    assert "**Rook** (away): " in await table.command("scene who")


async def test_a_player_is_shown_nothing_of_what_they_missed(web, table):
    await table.command('scene note "The cook did it"')
    before = await table.command("scene who", by=BEN)
    await act(table, "*steals on*")
    assert await table.command("scene who", by=BEN) == before
    text = (await opened(web, BEN)).text_content()
    assert "Lantern Inn" in text and "Come back" in text
    assert not [
        one for one in ("rass key", "The cook", "Send away", "Save the correction", "End the scene") if one in text
    ]
    assert "Read Message History" in await table.command("scene who", by=BEN, may_read_back=False)


async def test_a_rewritten_summary_is_known_in_part_and_markup_stays_text(web, table):
    for line in ('correct summary "{0}"', 'correct thing "{0}" "{0}"', 'note "{0}"'):
        await table.command(f"scene {line.format(MARKUP)}")
    main = await opened(web, ANA)
    assert marks(main, "Chapter 1")["Rook"] == "in part" and marks(main, "Chapter 1")["Mira"] == "witnessed"
    assert MARKUP in main.text_content() and not main.xpath("//*[@id='planted']")


async def test_only_its_game_master_is_offered_an_ended_scene_to_go_on_with(web, table):
    await table.command("scene end")
    masters, players = (await opened(web, ANA)).text_content(), (await opened(web, BEN)).text_content()
    assert "Go on with it" in masters and "Go on with it" not in players and "Download as a page" in players


async def test_without_its_commands_the_page_says_so(web, world):
    for path in [one for one in world.hearth.controls.commands if one.startswith("scene")]:
        del world.hearth.controls.commands[path]
    assert "plays no scenes" in (await opened(web, ANA)).text_content()


@pytest.mark.slow
async def test_a_game_master_runs_a_scene_from_beginning_to_end(web, world, tab, visit, look, tmp_path, monkeypatch):
    def press(name):
        return tab.get_by_role("button", name=name, exact=True).click()

    await visit("stories")
    await look("stories-empty")
    await press("Begin a scene")
    await tab.get_by_label("What all the cast keeps in mind").fill("The cook did it")
    await tab.get_by_text("Choose a narrator").click()
    await tab.get_by_role("combobox", name="Narrator").select_option(label="Mira")
    await press("Set the narrator")
    await expect(tab.get_by_text("Change the narrator")).to_be_visible()
    await press("Save the note")
    await expect(tab.get_by_role("status")).to_contain_text("The note is set")
    await play(world)
    await tab.reload()
    await press("Bring in ben")
    await expect(tab.get_by_role("button", name="Send away ben")).to_be_visible()
    await tab.locator(".world summary", has_text="Brass key").click()
    await tab.locator(".world [open]").get_by_label("How it stands").fill("down the well")
    await press("Save the correction")
    await expect(tab.locator(".witnesses")).to_contain_text("down the well")
    await press("Catch me up")
    await expect(tab.locator("#recap")).to_contain_text("You came to an inn.")
    await look("stories")
    assert "The cook did it" in await world.command("scene status")

    await tab.get_by_text("End the scene").click()
    await press("End it")
    await expect(tab.get_by_text("The last scene has ended")).to_be_visible()
    async with tab.expect_download() as page:
        await press("Download as a page")
    await (await page.value).save_as(tmp_path / "scene.html")
    monkeypatch.setattr(exporting, "PART_BYTES", 5000)
    async with tab.expect_download(lambda file: file.suggested_filename.endswith("-2.md")):
        await press("Download as Markdown")
    await tab.goto((tmp_path / "scene.html").as_uri())
    await expect(tab.locator("article em").first).to_have_text("looks behind door 0")
    if folder := os.environ.get("SCREENSHOTS"):
        await tab.screenshot(path=f"{folder}/export-{tab.viewport_size['width']}.png")
