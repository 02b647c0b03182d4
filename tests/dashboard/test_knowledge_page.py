from base64 import b64encode
from dataclasses import replace

import pytest
from lxml import html
from playwright.async_api import expect

from bot.knowledge.reading.limits import MAX_BYTES
from tests.dashboard.programs import ROOM, came, program
from tests.knowledge.test_help import CY, FAQ, LINUX, MODERATOR, STAFF, judge, teach
from tests.privacy.test_nothing_comes_back_from_documents import Archive
from tests.world import ANA, ANAS_DM, BEN, OWNER

PAGE, MARKUP = "/rooms/10/knowledge", "<img src=x id=planted>"


async def opened(web, by=OWNER, **query):
    response = await (await web.signed_in(by)).get(PAGE, params=query)
    return html.fromstring(response.raise_for_status().text).get_element_by_id("main")


async def test_each_rank_sees_its_own_part(web, world):
    world.venue.rooms[STAFF.id] = STAFF
    await teach(world)
    await teach(world, "Pay is weekly.", "pay.md", where=STAFF)
    await world.command("ruling add pay? Monthly.", where=STAFF)
    managers, moderators = (
        (await opened(web)).text_content(),
        (await opened(web, MODERATOR, question="refund")).text_content(),
    )
    assert "faq.md" in managers and "only those who can read #staff" in managers and "Monthly." in managers
    assert "Make it a help channel" in managers and "A manager can make it one" in moderators
    assert not [one for one in ("faq.md", "within 14 days", "Monthly.", "Make it a help") if one in moderators]
    assert (await (await web.signed_in(ANA)).get(PAGE)).status_code == 403


async def test_another_sites_link_sets_off_no_search(web, world):
    await teach(world)
    client = await web.signed_in()
    for site in ("same-origin", "cross-site"):
        answer = await client.get(PAGE, params={"question": "refund"}, headers={"Sec-Fetch-Site": site})
        assert ("within 14 days" in answer.raise_for_status().text) == (site == "same-origin")


async def test_markup_stays_text(web, world):
    await teach(world, f"# Refunds\n`{MARKUP}` refunds take a week.", f"{MARKUP}.md")
    await world.command(f'ruling add "{MARKUP}" "{MARKUP}"')
    await world.command("channel mode help")
    judge(world, passages="do_not_answer")
    await world.say(f"is there a Linux version, and which controllers work with it? {MARKUP}")
    main = await opened(web, question=f"refunds {MARKUP}")
    assert not main.xpath("//*[@id='planted']")
    for part in ("documents", "found", "gaps", "ruled"):
        assert MARKUP in main.get_element_by_id(part).text_content(), part


async def test_a_long_ruling_is_offered_whole_for_changing(web, world):
    answer = "Refunds take a while.\n" * 60 + "The end."
    await (await web.signed_in()).post(
        "/api/rooms/10/commands/ruling/add", json={"question": "Refund?", "answer": answer}
    )
    assert (await opened(web)).xpath("//*[@id='ruled']//textarea")[0].text.strip() == answer
    assert "No ruling has that text" in (await opened(web, containing="linux")).text_content()


async def test_following_is_offered_where_channels_can_be_read_back(web, world):
    assert not (await opened(web)).xpath("//*[@id='follow']")
    world.venue.rooms[STAFF.id] = STAFF
    world.venue.archive = world.venue.link_to = world.venue.message = object()
    offered = (await opened(web, replace(BEN, is_manager=True, id="7"))).xpath("//*[@id='follow']//option/text()")
    assert "#general" in offered and "#staff" not in offered


async def test_without_its_commands_the_page_says_so(web, world):
    for path in [one for one in world.hearth.controls.commands if one.startswith(("knowledge", "ruling"))]:
        del world.hearth.controls.commands[path]
    assert "keeps no documents" in (await opened(web, question="refund")).text_content()


async def test_a_dm_is_offered_no_form_that_would_be_refused(web):
    page = await (await web.signed_in(ANA, ANAS_DM)).get(f"/rooms/{ANAS_DM.id}/knowledge")
    main = html.fromstring(page.raise_for_status().text).get_element_by_id("main")
    assert "belong to a server" in main.text_content() and not main.xpath(".//form")


async def test_the_page_knows_the_largest_file(web):
    assert (await opened(web)).xpath("//@data-megabytes") == [str(MAX_BYTES // 10**6)]


async def test_a_token_does_what_the_page_does(web, world):
    client = await program(web, "everything")

    async def send(path, **values):
        return await client.post(f"{ROOM}/commands/{path}", json=values)

    async def run(path, **values):
        return (await send(path, **values)).raise_for_status().json()["data"]

    added = await run("knowledge/add", file={"name": "faq.md", "data": b64encode(FAQ.encode()).decode()})
    assert (added["names"], added["passages"]) == (["faq.md"], 3)
    assert came(await send("knowledge/add", file={"name": "faq.md", "data": ""})) == (422, "reading.empty")
    best, *_ = (await run("knowledge/search", question="can I have a refund?"))["passages"]
    assert best["headings"] == ["Refunds"] and "14 days" in best["text"]

    await run("channel/mode", mode="help")
    judge(world, passages="do_not_answer")
    await world.say("which controllers work?", by=CY)
    await world.say(LINUX)
    linux, controllers = (await run("knowledge/gaps"))["gaps"]
    await run("knowledge/answer", number=linux["number"], answer="It comes in May.")
    await run("knowledge/dismiss", number=controllers["number"])
    assert not (await run("knowledge/gaps"))["gaps"]

    (ruling,) = (await run("ruling/list"))["rulings"]
    changed = (await run("ruling/replace", number=ruling["number"], answer="It comes in June."))["ruling"]
    assert (changed["question"], changed["answer"]) == (LINUX, "It comes in June.")
    await run("ruling/remove", number=changed["number"])
    _, faq = (await run("knowledge/list"))["documents"]
    await run("knowledge/remove", name=faq["number"])
    assert not (await run("knowledge/search", question="a refund on Linux?"))["passages"]


@pytest.mark.slow
async def test_a_refusal_and_a_question_are_in_the_pages_own_words(web, world, tab, visit):
    world.venue.rooms[STAFF.id], world.venue.archive = STAFF, Archive(world.venue)
    await world.restart()
    await visit("knowledge")
    await tab.get_by_text("Follow a channel", exact=True).click()
    form = tab.locator("#follow")
    await form.get_by_label("Channel to follow").select_option(STAFF.id)
    await form.get_by_text("Who gets answers").click()
    await form.get_by_label("For everyone").check()
    await form.get_by_label("Only these personas").fill("Mirra")
    await form.get_by_role("button").click()
    await expect(form.locator(".error")).to_contain_text("is no persona's. Did you mean Mira?")
    await form.get_by_label("Only these personas").fill("Mira")
    await form.get_by_role("button").click()
    await expect(tab.get_by_role("dialog")).to_contain_text("read #staff. If you share it")
    await tab.get_by_role("button", name="Share with the whole server").click()
    await expect(tab.locator("#documents")).to_contain_text("Answers everybody on the server, through Mira alone")


@pytest.mark.slow
async def test_a_manager_makes_a_help_channel_and_fills_its_gaps(web, world, tab, visit, look):
    await visit("knowledge")
    await look("knowledge-empty")
    files = [{"name": name, "mimeType": "", "buffer": FAQ.encode()} for name in ("faq.md", "setup.exe")]
    await tab.get_by_label("Drop files here").set_input_files(files)
    await tab.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Be kind."], "rules.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    await tab.get_by_role("button", name="Add the files").click()
    await expect(tab.locator("#uploads .tag")).to_have_text(["Added", "Not added", "Added"])
    await expect(tab.locator("#documents li")).to_have_count(2)
    await look("knowledge-uploaded")
    await tab.get_by_role("button", name="Make it a help channel").click()
    await expect(tab.get_by_text("This is not a help channel")).to_be_hidden()

    judge(world, passages="do_not_answer")
    for line, by in ((LINUX, ANA), ("any Linux version planned?", BEN), ("which controllers work?", CY)):
        await world.say(line, by=by)
    await world.command('ruling add "Is there a demo?" "The demo is free."')
    await tab.get_by_label("As a member would ask it").fill("can I have a refund?")
    await tab.keyboard.press("Enter")
    await expect(tab.locator("#found li").first).to_contain_text("within 14 days")
    await look("knowledge")

    await tab.get_by_label("Your answer").first.fill("A Linux version comes in May.")
    await tab.get_by_role("button", name="Dismiss which controllers").click()
    await expect(tab.locator(".gap")).to_have_count(1)
    await tab.get_by_role("button", name="Answer is there").click()
    await expect(tab.locator("#gaps")).to_contain_text("Nothing is waiting")
    ruling = tab.locator(".ruling", has_text="Linux")
    await ruling.get_by_text("Change or remove").click()
    await ruling.get_by_label("Answer").fill("A Linux version comes in June.")
    await ruling.get_by_role("button", name="Save the ruling").click()
    await expect(ruling.locator("p")).to_have_text("A Linux version comes in June.")
    await expect(tab.get_by_role("status")).to_contain_text("The ruling is kept")
    await tab.get_by_role("button", name="Remove rules.txt").click()
    await tab.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(tab.locator("#documents")).not_to_contain_text("rules.txt")
    assert "June" in await world.command("ruling list") and "faq.md" in await world.command("knowledge list")


@pytest.mark.slow
async def test_a_page_on_this_machine_is_refused_beside_its_field(web, world, tab, visit):
    await world.restart(web_search="ddgs")
    await visit("knowledge")
    await tab.get_by_text("Add a web page").click()
    await (address := tab.get_by_label("Address")).fill(own := f"{web.address}/enter")
    await tab.get_by_role("button", name="Add the page").click()
    await expect(tab.locator("#page .field .error")).to_contain_text("not on the public internet")
    await expect(address).to_have_value(own)
    await expect(address).to_be_focused()
