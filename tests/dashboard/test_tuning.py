import asyncio
import base64
import json
from dataclasses import replace

import pytest
from playwright.async_api import expect

from bot.dashboard.tuning import sources
from bot.personas.schema import ThermalOverrides
from tests.world import ANA, BEN, GENERAL, OWNER

SAVE, REPLAY = "/api/rooms/10/tuning", "/api/rooms/10/tuning/replay"


def log_of(*texts, author="cy"):
    rows = ({"id": n, "ts": "2024-05-08T13:56:00Z", "author": author, "text": text} for n, text in enumerate(texts))
    return "\n".join(map(json.dumps, rows))


def upload(text):
    return {"source": "log", "log": {"name": "chat.jsonl", "data": base64.b64encode(text.encode()).decode()}}


async def compared(client, **body):
    response = await client.post(REPLAY, json=body)
    assert response.status_code == 200, response.text
    return response.json()["data"]


def speakers(side):
    return {one["name"]: len(one["speaks"]) for one in side["personas"] if one["speaks"]}


async def add_wren(world):
    """Who warms at her own rate, whatever the channel's profile."""
    casts, thermal = world.hearth.casts, ThermalOverrides(ambient_absorption=0.05, activation_threshold=0.42)
    own = {"id": "wren", "name": "Wren", "aliases": (), "interests": ("baking", "snacks"), "thermal": thermal}
    await casts.server_personas.keep(GENERAL.server, casts.at(GENERAL).personas["mira"].model_copy(update=own), 0)


async def test_only_a_manager_tunes(web):
    member = await web.signed_in(ANA)
    assert (await member.get("/rooms/10/tuning")).status_code == 403
    for address in (SAVE, REPLAY):
        assert (await member.post(address, json={"channel": {"mode": "off"}})).status_code == 403
    assert web.world.hearth.casts.at(GENERAL).mode == "normal"


async def test_the_page_says_where_a_value_comes_from(web):
    await web.world.command("channel profile game server")
    assert "That is game, the server&#39;s default." in (await (await web.signed_in()).get("/rooms/10/tuning")).text


async def test_a_replay_leaves_no_trace(web):
    world, client = web.world, await web.signed_in()
    hearth, writes = world.hearth, []
    await hearth.idle()
    heat, calls = hearth.engine.attention.heat(GENERAL).read(world.clock.now()), len(world.model.calls)
    transaction = hearth.records.database.transaction
    hearth.records.database.transaction = lambda *given, **named: writes.append(1) or transaction(*given, **named)
    data = await compared(client, source="sample", channel={"mode": "always"})
    await hearth.records.database.flush()
    assert data["before"]["speaks"] < 10 < 50 < data["after"]["speaks"]
    assert (writes, world.venue.posts, len(world.model.calls)) == ([], {}, calls)
    assert hearth.engine.attention.heat(GENERAL).read(world.clock.now()) == heat
    assert not hearth.engine.scenes[GENERAL.id].events
    assert hearth.casts.at(GENERAL).mode == "normal"
    await client.post(SAVE, json={"channel": {"mode": "always"}})
    assert writes, "a write would have been noticed"


@pytest.mark.parametrize("change", [{"channel": {"profile": "code"}}, {"server": {"pacing": "quiet"}}])
async def test_the_sample_shows_a_calmer_setting_as_less_to_consider(web, change):
    await web.world.command("channel profile game")
    await web.world.command("mute")
    data = await compared(await web.signed_in(), source="sample", **change)
    assert data["after"]["considers"] < data["before"]["considers"]
    assert data["after"]["calls"] < data["before"]["calls"]
    assert data["after"]["speaks"] == data["before"]["speaks"] > 0


async def test_level_totals_are_traced_to_a_personas_own_values(web):
    await add_wren(web.world)
    client, log = await web.signed_in(), upload(log_of(*["hm"] * 12))
    assert "gain from a message, warmth needed" in (await client.get("/rooms/10/tuning")).text
    data = await compared(client, **log, channel={"profile": "code"})
    assert (data["is_level"], data["profile"], data["holdouts"]) == (True, "code", ["wren"])
    assert data["causes"][1:3] == [
        "Rook never gets warm enough to join in, either way.",
        "Wren has values of its own (gain from a message, warmth needed). "
        "It is warm enough to join in on 6 messages either way.",
    ]
    data = await compared(client, **log, channel={"profile": "code", "personas": {"wren": "code", "rook": "game"}})
    assert data["holdouts"] == ["rook"]
    assert data["causes"][1].startswith("Rook has a profile of its own, game.")
    assert data["causes"][2] == "Wren is warm enough to join in on 0 messages instead of 6."
    await client.post(SAVE, json={"channel": {"personas": {"wren": "code"}}})
    assert "gain from a message, warmth needed" not in (await client.get("/rooms/10/tuning")).text


@pytest.mark.parametrize(
    ("saved", "change", "cause"),
    [
        ("channel mode mention", {"channel": {"profile": "game"}}, "in mention mode either way"),
        ("channel mode mention", {"channel": {"mode": "help"}}, "mention mode and help mode"),
        ("channel profile code", {"server": {"profile": "game"}}, "come to the same settings"),
        ("channel profile code", {"server": {"host": "rook"}}, "Only the host differs"),
    ],
)
async def test_a_change_that_cannot_matter_here_is_explained(web, saved, change, cause):
    await web.world.command(saved)
    (told,) = (await compared(await web.signed_in(), **upload(log_of("Mira, hello")), **change))["causes"]
    assert cause in told


async def test_the_replay_has_this_servers_cast(web):
    client, log = await web.signed_in(), upload(log_of("Sparrow, are you there?"))
    assert speakers((await compared(client, **log))["before"]) == {}
    await web.world.command("persona nickname Mira Sparrow")
    assert speakers((await compared(client, **log))["before"]) == {"Mira": 1}
    personas, mira = web.world.hearth.casts.server_personas, web.world.hearth.casts.at(GENERAL).personas["mira"]
    await personas.keep(GENERAL.server, mira.model_copy(update={"id": "wren", "name": "Wren", "aliases": ()}), 0)
    assert speakers((await compared(client, **upload(log_of("Wren, hello"))))["before"]) == {"Wren": 1}
    await web.world.command("persona disable Mira")
    assert "Mira" not in [one["name"] for one in (await compared(client, **log))["before"]["personas"]]


async def test_recent_chat_is_what_the_cast_may_see(web):
    world, client = web.world, await web.signed_in()
    assert (await client.post(REPLAY, json={})).json()["data"]["option"] == "source"
    (post,) = await world.say("Mira, hello")
    await world.say("and to you", reply_to=post)
    await world.say("((an aside))")
    await world.say("Mira, a secret", by=BEN)
    await world.hearth.engine.scenes.admission.access.opt(BEN.id, out=True)
    data = await compared(client, channel={"mode": "off"})
    assert [one["text"] for one in data["differences"]] == ["Mira, hello", "and to you"]
    assert data["lines"] == 2
    refused = await client.post(REPLAY, json=upload(log_of("Mira, a secret", author=BEN.id)))
    assert refused.json()["code"] == "tuning.empty_log"


async def test_recent_chat_needs_the_right_to_read_back(web, monkeypatch):
    await web.world.say("Mira, hello")
    client, member = await web.signed_in(), await web.world.venue.member(GENERAL.server, OWNER.id, max_age=0)
    caller_in = type(member).caller_in
    monkeypatch.setattr(type(member), "caller_in", lambda *given: replace(caller_in(*given), may_read_back=False))
    assert (await client.post(REPLAY, json={})).json()["code"] == "insight.needs_history"


async def test_an_export_is_replayed_in_this_room(web):
    message = {"id": "1", "timestamp": "2024-05-08T13:56:00Z", "author": {"id": "7"}, "content": "Mira, hi \ud83d"}
    export = {"guild": {"id": "5"}, "channel": {"id": "6", "name": "games"}, "messages": [message]}
    data = await compared(await web.signed_in(), **upload(json.dumps(export)), channel={"mode": "off"})
    assert (speakers(data["before"]), speakers(data["after"])) == ({"Mira": 1}, {})


async def test_a_bad_log_is_refused_beside_its_field(web):
    client = await web.signed_in()
    for body, words in [
        ({"source": "log"}, "Choose a file"),
        (upload(""), "no messages"),
        (upload(log_of("hi") + "\n<b>"), "line 2: is not JSON"),
        (upload("[" * 100_000), "nests too deeply"),
        (upload(log_of(*["hi"] * 2001)), "the most is 2,000"),
        (upload(log_of("hi", "a" * 4001)), "Message 2 is longer"),
        (upload(" " * 5_000_001), "5 MB"),
    ]:
        refusal = (await client.post(REPLAY, json=body)).json()
        assert (refusal["data"]["option"], words in refusal["text"]) == ("log", True), refusal


async def test_a_server_has_one_replay_at_a_time(web, monkeypatch):
    client, began, finish = await web.signed_in(), asyncio.Event(), asyncio.Event()

    async def history(*_, **__):
        began.set()
        await finish.wait()
        return sources.sample(web.world.hearth, GENERAL)

    monkeypatch.setattr(web.world.venue, "history", history)
    first = asyncio.create_task(compared(client))
    await began.wait()
    assert (await client.post(REPLAY, json={"source": "sample"})).json()["code"] == "tuning.busy"
    finish.set()
    assert (await first)["lines"] == (await compared(client, source="sample"))["lines"] == 60


async def test_saving_changes_just_what_differs_or_nothing(web):
    client, choices = await web.signed_in(), web.world.hearth.choices
    channel = {"mode": "mention", "profile": "auto", "personas": {"mira": "code"}}
    for bad in ({"profile": "none such"}, {"personas": {"nobody": "code"}}, {"host": "nobody"}):
        assert (await client.post(SAVE, json={"channel": channel, "server": bad})).status_code == 422
    assert choices.own("tavern", "10").mode is None
    saved = await client.post(SAVE, json={"channel": channel, "server": {"pacing": "quiet", "host": "mira"}})
    assert saved.json()["text"] == "Saved 4 changes."
    cast = web.world.hearth.casts.at(GENERAL)
    assert (cast.mode, cast.profiles["mira"].name, cast.pacing, cast.host) == ("mention", "code", "quiet", "mira")
    await client.post(SAVE, json={"channel": {"mode": "inherit", "personas": {"mira": "auto"}}, "server": {"host": ""}})
    cast = web.world.hearth.casts.at(GENERAL)
    assert (cast.mode, cast.profiles["mira"].name, cast.pacing, cast.host) == ("normal", "chat", "quiet", None)


@pytest.mark.slow
async def test_a_manager_compares_two_profiles_and_saves_one(web, tab, visit, look):
    compare, profile = tab.get_by_role("button", name="Compare"), tab.get_by_label("Profile", exact=True)
    await visit("tuning")
    await look("tuning-empty")
    await profile.select_option("game")
    await tab.reload()
    await compare.click()
    await expect(tab.locator("#verdict")).to_contain_text("With your changes")
    await look("tuning")

    await tab.get_by_label("Mode", exact=True).select_option("always")
    await expect(tab.locator("#comparison")).to_be_hidden()
    await tab.get_by_label("Chat to replay").select_option("log")
    await compare.click()
    await expect(tab.get_by_label("Chat log")).to_have_attribute("aria-invalid", "true")
    file = {"name": "chat.jsonl", "mimeType": "text/plain", "buffer": log_of("<b>bold</b>").encode()}
    await tab.get_by_label("Chat log").set_input_files(file)
    await compare.click()
    await expect(tab.locator("#differences")).to_contain_text("<b>bold</b>")

    await web.world.command("server pacing quiet")
    await tab.get_by_role("button", name="Save").click()
    await expect(tab.locator("#toasts")).to_contain_text("Saved 2 changes")
    await expect(tab.locator("#unsaved")).to_be_hidden()
    cast = web.world.hearth.casts.at(GENERAL)
    assert (cast.mode, cast.profiles["mira"].name, cast.pacing) == ("always", "game", "quiet")


@pytest.mark.slow
async def test_a_manager_overrules_a_personas_own_values_from_the_comparison(web, tab, visit, look):
    await add_wren(web.world)
    await visit("tuning")
    await tab.get_by_label("Profile", exact=True).select_option("code")
    await tab.get_by_role("button", name="Compare").click()
    await tab.get_by_text("Wren has values of its own").wait_for()
    await look("tuning-causes")
    await tab.get_by_role("button", name="everybody on code in full").click()
    await tab.locator("#comparison").wait_for()  # the click has hidden the last one
    await expect(tab.locator("#parts figcaption").last).not_to_contain_text("its own values")
    await expect(tab.locator("#overrule")).to_be_hidden()
    await expect(tab.locator("#unsaved")).to_contain_text("2 unsaved changes")
    assert web.world.hearth.casts.at(GENERAL).profiles["wren"].ambient_absorption == 0.05  # nothing is saved yet
