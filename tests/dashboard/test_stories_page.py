import base64
import os
import re

import pytest
from lxml import html
from playwright.async_api import expect

from bot.stories.world import exporting
from tests.dashboard.programs import ROOM, program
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


async def run(client, command, **values):
    return (await client.post(f"{ROOM}/commands/scene/{command}", json=values)).json()


async def test_what_came_before_a_player_joined_has_its_own_mark(web, table):
    await act(table, "*knocks*", by=OWNER)
    main = await opened(web, ANA)
    assert marks(main, "Chapter 1")["owner"] == marks(main, "Brass key")["owner"] == "before joining"


async def test_a_token_reads_and_does_what_the_page_does(web, world):
    tool = await program(web, "everything")
    for command, values in [("begin", {}), ("narrator", {"persona": "mira"}), ("note", {"text": "The cook did it"})]:
        assert (await run(tool, command, **values))["outcome"] == "done"
    assert "the moderators" in await world.command("scene status")
    await play(world)
    await world.command("scene away", by=OWNER)
    assert (await run(tool, "away"))["code"] == "table.program_is_no_player"
    await run(tool, "correct", what="time", text="Dusk")
    await run(tool, "present", player=f"<@{BEN.id}>")
    status, known = (await run(tool, "status"))["data"], (await run(tool, "who"))["data"]
    assert (status["note"], status["narrator"], status["away"]) == ("The cook did it", "Mira", [OWNER.id])
    main = await opened(web, OWNER)
    assert [one["name"] for one in known["witnesses"]] == main.xpath("//thead//strong/text()")
    assert known["summary"] == main.xpath("//ol[@class='chapters']/li/text()") != []
    assert [one["state"] for one in known["items"]] == ["The Lantern Inn", "Dusk", "in Ana's boot"]
    assert (await run(tool, "recap"))["data"]["recap"] == "You came to an inn."
    assert (await run(tool, "end"))["outcome"] == "done"
    assert b"steals down step 13" in base64.b64decode((await run(tool, "export"))["files"][0]["data"])
    question = await run(tool, "end", erase=True)
    pressed = await tool.post(f"{ROOM}/press", json={"command": question["buttons"][0]["command"]})
    assert pressed.json()["code"] == "table.erased"


async def test_a_game_master_who_has_not_written_can_be_sent_away(web, world):
    await world.command("scene begin", by=ANA)
    assert "Send away ana" in (await opened(web, OWNER)).text_content()
    assert (await run(await web.signed_in(), "away", player=f"<@{ANA.id}>"))["data"]["away"] == [ANA.id]


async def test_no_refusal_sends_a_visitor_to_a_slash_command_or_names_an_option(web, world):
    client = await web.signed_in()
    refusals = [await run(client, "end")]
    await run(client, "narrator", persona="mira")
    refusals += [await run(client, "begin"), await run(client, "away", persona="mira")]
    refusals += [await run(client, "away", persona="gone"), await run(client, "away", player="<@404>")]
    typed = [await run(client, "note", text="x" * 1001), await run(client, "correct", what="summary")]
    typed += [await run(client, "correct", what="time", text=text) for text in ("", "x" * 201)]
    typed += [await run(client, "correct", what="thing", text="lost")]
    assert [one["data"]["option"] for one in typed] == ["text"] * 4 + ["name"]
    await world.hearth.privacy.erase_person(BEN.id, opts_out=True)
    refusals += [*typed, await run(await web.signed_in(BEN), "away")]
    own = {one.get("data-for"): one.text_content() for one in (await opened(web, OWNER)).xpath("//template")}
    assert {one["outcome"] for one in refusals} == {"refused"}
    assert not [text for one in refusals if re.search("[/`]", text := own.get(one["code"], one["text"]))]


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
