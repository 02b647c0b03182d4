import asyncio
import shutil
import socket
from contextlib import AsyncExitStack
from dataclasses import replace

import httpx2
import pytest
from lxml import html
from playwright.async_api import expect

from bot.api import ConfigError, Face, File, ManualClock, Post, load_config
from bot.dashboard.playground import venue as venues
from bot.dashboard.playground.members import GENERAL, HELP, STORY
from bot.dashboard.playground.opening import open_playground
from bot.dashboard.playground.suggestions import suggestions
from tests.dashboard.conftest import free_port
from tests.fakes import NOON, REPLY, FakeModel

PAGES = f"/rooms/{GENERAL.id}"


class Play:
    def __init__(self, opened, model, client):
        self.opened, self.model, self.client = opened, model, client
        self.hearth, self.venue = opened.hearth, opened.venue

    async def say(self, text, member="You", where=GENERAL):
        response = await self.client.post(
            f"/api/rooms/{where.id}/playground/say", json={"text": text, "member": member}
        )
        await self.hearth.idle()
        return response.json()

    def lines(self, where=GENERAL):
        return [(line.author.name, line.text) for line in self.venue.transcript(where.id)]

    async def panels(self):
        return (await self.client.get(f"{PAGES}/playground/panels")).text


@pytest.fixture
async def asleep(settings, empty_database):
    """On the settings of a restricted Discord bot that is open to the network."""
    settings.data_dir.mkdir()
    shutil.copy(empty_database, settings.data_dir)
    theirs = {
        "web_host": "0.0.0.0",
        "web_url": "https://bot.example/x",
        "allowed_servers": ("1",),
        "allowed_roles": ("2",),
    }
    config, model = load_config(settings.model_copy(update=theirs)), FakeModel()
    async with AsyncExitStack() as stack:
        opening = open_playground(config, free_port(), ManualClock(NOON), {"openai": model})
        opened = await stack.enter_async_context(opening)
        address, _, code = (await opened.link()).partition("/enter#")
        assert address.startswith("http://127.0.0.1:") and opened.hearth.settings.web_host == "127.0.0.1"
        client = await stack.enter_async_context(httpx2.AsyncClient(base_url=address, trust_env=False, verify=False))
        (await client.post("/enter", json={"code": code})).raise_for_status()
        yield Play(opened, model, client)


@pytest.fixture
async def play(asleep):
    await asleep.opened.wake()
    return asleep


async def test_a_bot_on_discord_has_no_playground(web):
    client = await web.signed_in()
    assert (await client.post("/api/rooms/10/playground/say", json={"text": "hi Mira"})).status_code == 404
    assert (await client.get("/rooms/10/playground/panels")).status_code == 404
    assert "composer" not in (await client.get("/rooms/10/live")).text


async def test_pages_open_while_the_models_load(asleep):
    assert (await asleep.client.get("/", follow_redirects=True)).url.path == f"{PAGES}/live"
    assert "waking up" in await asleep.panels()
    event = await asleep.client.post(f"/api{PAGES}/events", json={"kind": "move", "author": "White", "text": "e4"})
    assert (event.status_code, event.json()["code"]) == (503, "events.not_started")
    await asleep.opened.wake()
    assert "waking up" not in await asleep.panels()


async def test_lines_typed_while_the_models_load_are_shown_at_once_and_answered_afterwards(asleep):
    typed = [("You", "hi Mira"), ("Guest 1", "hi Rook")]
    for member, text in typed:
        assert (await asleep.say(text, member))["code"] == "playground.said"
    assert asleep.lines() == typed and not asleep.model.calls
    asleep.hearth.scheduler.clock.advance(900)  # a slow download
    await asleep.opened.wake()
    await asleep.hearth.idle()
    assert asleep.lines()[:2] == typed and [name for name, _ in asleep.lines()[2:]] == ["Mira", "Rook"]


async def test_a_line_that_is_erased_while_it_waits_is_never_heard(asleep):
    await asleep.say("hi Mira, I keep bees", "Guest 1")
    asked = await asleep.say("/privacy erase", "Guest 1")
    await asleep.say(f"/{asked['buttons'][0]['command']}", "Guest 1")
    asleep.hearth.scheduler.clock.advance(60)
    await asleep.opened.wake()
    await asleep.hearth.idle()
    assert asleep.lines() == [] and not asleep.hearth.engine.scenes[GENERAL.id].events


async def test_a_newcomer_who_names_nobody_is_told_how_to_get_an_answer(play):
    for text, is_told in [("hi everyone", True), ("Hello, Mira", False), ("lovely weather", False)]:
        await play.say(text, "Guest 1" if "Mira" in text else "You")
        assert ("“Hello, Mira”" in (await play.client.get(f"{PAGES}/live")).text) == is_told


async def test_the_hint_about_warmth_is_not_given_where_warmth_plays_no_part(play):
    await play.say("/channel mode mention")
    await play.say("hi everyone")
    assert "No answer?" not in (await play.client.get(f"{PAGES}/live")).text


async def test_a_waiting_line_is_heard_once_though_a_command_has_filled_the_window(asleep):
    await asleep.say("hi Mira")
    await asleep.say("/scene begin", "Guest 1")
    await asleep.opened.wake()
    await asleep.hearth.idle()
    assert [one.text for one in asleep.hearth.engine.scenes[GENERAL.id].events].count("hi Mira") == 1


async def test_only_whoever_opened_the_link_may_type(play):
    play.client.cookies.clear()
    assert (await play.say("hi Mira"))["code"] == "dashboard.signed_out" and play.lines() == []


async def test_any_member_is_answered_and_only_one_manages(play):
    await play.say("hi Mira", "Zoë")
    assert play.lines() == [("Zoë", "hi Mira"), ("Mira", REPLY)] and not play.venue.is_typing(GENERAL.id)
    assert (await play.say("/channel mode off", "Zoë"))["code"] == "commands.needs_manager"
    assert (await play.say("/channel mode off"))["code"] == "rooms.mode_set"
    assert (await play.say("/dashboard"))["code"] == "commands.unknown"


@pytest.mark.parametrize(
    ("text", "member"), [(" ", "You"), ("x" * 4001, "You"), ("hi", " "), ("hi", "x" * 33)], ids=len
)
async def test_what_does_not_fit_is_refused(play, text, member):
    assert (await play.say(text, member))["code"] == "dashboard.bad_field" and play.lines() == []


async def test_a_token_posts_events_but_cannot_type_as_a_member(play):
    made = await play.client.post(f"/api{PAGES}/tokens", json={"name": "Chess", "scope": "everything"})
    headers = {"Authorization": f"Bearer {made.json()['data']['secret']}"}
    move = {"kind": "chess move", "author": "White", "text": "Your move, Mira!", "wait": True}
    await play.client.post(f"/api{PAGES}/events", json=move, headers=headers)
    assert play.lines() == [("Hearthside", "**White via API** · chess move: Your move, Mira!"), ("Mira", REPLY)]
    typed = await play.client.post(f"/api{PAGES}/playground/say", json={"text": "/privacy export"}, headers=headers)
    assert typed.json()["code"] == "tokens.in_person"


async def test_a_slow_reply_grows_by_edits(play):
    complete, is_shown = play.model.complete, asyncio.Event()

    async def slowly(model, request, on_text):
        if on_text:
            on_text("Look up. The sky")
            while not is_shown.is_set():
                play.hearth.scheduler.clock.advance(0.25)
                await asyncio.sleep(0.01)
        return await complete(model, request, None)

    def note(_):
        if play.lines()[-1] == ("Mira", "Look up."):
            is_shown.set()

    play.model.complete, play.model.script["reply"] = slowly, "Look up. The sky is clear."
    play.venue.changes.subscribe(venues.Changed, note)
    await asyncio.wait_for(play.say("hi Mira"), 20)
    assert is_shown.is_set() and play.lines() == [("You", "hi Mira"), ("Mira", "Look up. The sky is clear.")]


async def test_the_chart_does_not_dip_while_a_reply_is_written(play):
    clock = play.hearth.scheduler.clock
    await play.say("hi everyone")
    clock.advance(5)
    await play.say("hi Mira")
    clock.advance(5)
    play.hearth.engine.attention.note_post(GENERAL, "mira")  # Heat merges the line into this
    clock.advance(5)
    mira, _ = (await play.client.get(f"/api{PAGES}/live")).json()["data"]["temperatures"]
    assert mira["history"][-16] < 0.2 and min(mira["history"][-10:]) > 0.4


async def test_each_room_has_its_own_manner(play):
    assert play.hearth.casts.at(HELP).mode == "help"
    assert play.hearth.casts.at(STORY).profiles["mira"].name == "game"


async def test_the_suggestions_lead_a_persona_to_speak_unasked(play):
    *named, unnamed = suggestions(GENERAL, list(play.hearth.casts.at(GENERAL)))
    play.model.choose("Mira")
    for one in (*named[:2], unnamed):
        await play.say(one.text, one.member)
    assert "Mira" not in unnamed.text and play.lines()[-2:] == [("Guest 1", unnamed.text), ("Mira", REPLY)]


@pytest.mark.parametrize("room", [HELP, STORY], ids=lambda room: room.name)
async def test_no_suggestion_is_refused(play, room):
    play.model.script["author_is"] = {"author_is": "asking", "passages": "answer"}
    for one in suggestions(room, list(play.hearth.casts.at(room))):
        assert (await play.say(one.text, one.member, room))["outcome"] == "done"
    assert any(line.face for line in play.venue.transcript(room.id))


async def test_a_reply_can_be_rerolled_and_corrected(play):
    await play.say("hi Mira")
    play.model.script["reply"] = "Clouds are coming."
    await play.say("/reroll")
    assert play.lines() == [("You", "hi Mira"), ("Mira", "Clouds are coming.")]
    link = play.venue.link_to(GENERAL, play.venue.transcript(GENERAL.id)[-1].id)
    play.hearth.engine.scenes[GENERAL.id].events.clear()  # so that it must be found in the venue
    assert (await play.say(f'/correct {link} "It will rain."'))["outcome"] == "done"
    assert play.lines()[-1] == ("Mira", "It will rain.")
    assert (await play.client.get(link, follow_redirects=True)).url.path == f"{PAGES}/live"


async def test_erasure_takes_a_members_lines_answers_and_direct_messages(play):
    await play.say("hi Mira, I keep bees", "Guest 1")
    await play.say("hi Rook")
    await play.venue.dm("playground:guest 1", Post(text="<b>a reminder</b>"))
    assert "&lt;b&gt;a reminder" in await play.panels()
    asked = await play.say("/privacy erase", "Guest 1")
    await play.say(f"/{asked['buttons'][0]['command']}", "Guest 1")
    assert [name for name, _ in play.lines()] == ["You", "Rook"] and "a reminder" not in await play.panels()


async def test_a_posted_file_is_only_ever_a_download(play):
    line = await play.venue.post(GENERAL, Post(text="", files=(File('é "x".html', b"<p>hi"),)))
    file = await play.client.get(f"{PAGES}/playground/files/{line}/0")
    assert (file.content, file.headers["content-type"]) == (b"<p>hi", "application/octet-stream")
    assert file.headers["content-disposition"] == "attachment; filename*=utf-8''%C3%A9%20%22x%22.html"
    assert (await play.client.get(f"{PAGES}/playground/files/{line}/1")).status_code == 404


async def test_the_transcript_is_bounded_and_read_back_in_order(monkeypatch):
    venue = venues.Playground(ManualClock(NOON))
    ids = [await venue.post(GENERAL, Post(text=str(number))) for number in range(venues.MAX_LINES + 5)]
    assert [line.id for line in venue.transcript(GENERAL.id)] == ids[5:]
    assert [event.id for event in await venue.history(GENERAL, limit=2, before=ids[-1])] == ids[-3:-1]
    monkeypatch.setattr(venues, "MAX_FILE_BYTES", 5)
    heavy = Post(text="", files=(File("a", b"123"),))
    ids = [await venue.post(HELP, replace(heavy, text=text)) for text in "ab"]
    assert [line.id for line in venue.transcript(HELP.id)] == ids[1:]


async def test_a_taken_port_is_named(settings):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ConfigError, match=r"in use.*--port"):
        async with open_playground(load_config(settings), taken.getsockname()[1]):
            pass


@pytest.mark.slow
async def test_a_newcomer_plays(play, tab, look):
    await tab.goto(await play.opened.link())
    feed, box = tab.get_by_role("log"), tab.get_by_label("Message", exact=True)
    await expect(tab.get_by_role("button", name="Say hello")).to_be_visible()
    await look("playground-empty")
    await tab.get_by_role("button", name="Say hello").click()
    await expect(feed).to_contain_text(REPLY)
    await play.hearth.idle()
    await feed.get_by_role("button", name="Correct").click()
    await expect(box).to_be_focused()
    await tab.keyboard.type("It will rain.\n")
    await expect(feed).to_contain_text("It will rain.")
    await expect(tab.locator("#answer")).to_contain_text("in #general, and in any channel")
    await tab.get_by_role("button", name="Close").click()
    await play.venue.dm("playground:guest 1", Post(text="Time for tea."))
    await expect(tab.get_by_label("Direct messages")).to_contain_text("Time for tea.")

    await tab.get_by_role("button", name="Add a member").click()
    await tab.keyboard.type("Zoë\none")
    await tab.keyboard.press("Shift+Enter")
    await tab.keyboard.type("<i>two</i>")
    await tab.reload()
    await expect(box).to_have_value("one\n<i>two</i>")
    await box.press("Enter")
    await expect(box).to_have_value("")
    await expect(feed).to_contain_text("<i>two</i>")
    assert ("Zoë", "one\n<i>two</i>") in play.lines()

    await box.fill("/scene new")
    await box.press("Enter")
    await feed.get_by_role("button", name="Undo").click()
    await expect(tab.locator("#answer")).to_contain_text("Only Zoë sees this")

    await box.fill("/privacy erase")
    await box.press("Enter")
    confirm = tab.locator("#answer").get_by_role("button", name="Yes, do that")
    await expect(confirm).to_be_visible()
    await look("playground")
    await tab.get_by_role("radio", name="You").check()
    await confirm.click()  # it is still Zoë's
    await expect(feed).not_to_contain_text("<i>two</i>")
    await expect(feed).to_contain_text("Hello Mira")


@pytest.mark.slow
async def test_a_first_line_outlasts_slow_scripts_and_slow_models(asleep, tab):
    may_load = asyncio.Event()

    async def held(route):
        await may_load.wait()
        await route.continue_()

    await tab.route("**/composer.js", held)
    await tab.goto(await asleep.opened.link(), wait_until="commit")
    await tab.wait_for_url("**/live", wait_until="commit")
    feed, send = tab.get_by_role("log"), tab.get_by_role("button", name="Send")
    await tab.get_by_label("Message", exact=True).fill("hi Mira, am I early?")
    await expect(send).to_be_disabled()
    may_load.set()
    await send.click()
    await feed.get_by_text("am I early?").wait_for()
    await asleep.opened.wake()
    await feed.get_by_text(REPLY).wait_for()


@pytest.mark.slow
async def test_a_reply_grows_under_a_selection(play, tab):
    await tab.goto(await play.opened.link())
    post_id = await play.venue.post(GENERAL, Post(text="The sky is clear.", face=Face("Mira")))
    await tab.get_by_text("The sky is clear.").evaluate(
        "line => getSelection().setBaseAndExtent(line.firstChild, 4, line.firstChild, 7)"
    )
    whole = "The sky is clear. A comet is due at ten ☄️, low in the north."
    await play.venue.edit(GENERAL, post_id, Post(text=whole, face=Face("Mira")))
    await expect(tab.get_by_text(whole)).to_be_visible()
    assert await tab.evaluate("getSelection().toString()") == "sky"


async def test_the_stories_page_sends_a_member_away_and_brings_them_in(play):
    await play.say("/scene begin", where=STORY)
    await play.say("*pushes the gate*", "Guest 1", STORY)
    for move, label in (("away", "Send away Guest 1"), ("present", "Bring in Guest 1")):
        page = html.fromstring((await play.client.get(f"/rooms/{STORY.id}/stories")).text)
        (form,) = (one for one in page.forms if label in one.text_content())
        assert form.get("data-post").endswith(move)
        assert (await play.client.post(form.get("data-post"), json=dict(form.fields))).json()["outcome"] == "done"
