"""What a program can read: a room's lines, what came of its own event, and the tuning."""

import re
from dataclasses import replace

from tests.dashboard.programs import MOVE, ROOM, came, program
from tests.fakes import REPLY, FakeMember
from tests.world import ANA, BEN, GENERAL, OWNER


async def read(client, path):
    return (await client.get(f"{ROOM}/{path}")).raise_for_status().json()["data"]


def restrict(monkeypatch, **rights):
    caller_in = FakeMember.caller_in
    monkeypatch.setattr(FakeMember, "caller_in", lambda *it: (one := caller_in(*it)) and replace(one, **rights))


async def test_live_gives_the_lines_with_their_reasons_and_the_temperatures(web, world):
    await world.say("Mira, is that a comet?")
    data = await read(await program(web, "everything"), "live")
    (asked, answer), trace = data["lines"], world.hearth.engine.scenes[GENERAL.id].traces[-1]
    assert (asked["author"], asked["persona"], asked["text"]) == ("ana", None, "Mira, is that a comet?")
    assert (answer["persona"], answer["text"], answer["reply_to"]) == ("mira", REPLY, asked["id"])
    why = asked["why"]
    assert [(one["name"], one["verdict"]) for one in why["decisions"]] == [("Mira", "speak"), ("Rook", "silent")]
    assert (why["route"], why["tokens"], why["read"], why["cost"]) == ("SIMPLE", trace.usage.total, [asked["id"]], None)
    heat = world.hearth.engine.attention.heat(GENERAL).read(world.clock.now())
    assert {one["persona"]: one["temperature"] for one in data["temperatures"]} == heat


async def test_live_hides_what_the_page_hides(web, world):
    await world.say("my password is hunter2-Xk9!", by=replace(ANA, id="4711", name="cy", character="Vex"))
    answer = await (await web.signed_in(BEN)).get(f"{ROOM}/live")
    assert [(one["author"], one["text"]) for one in answer.json()["data"]["lines"]] == [
        ("Vex", "my password is [secret]")
    ]
    assert not re.findall('hunter2|"4711"|"cy"', answer.text)


async def test_live_tells_the_cost_to_the_asker_and_to_managers(web, world):
    prices = "".join(f"  {one}: {{input: 100, output: 400}}\n" for one in world.hearth.gateway.models.chat)
    (world.settings.data_dir / "prices.yaml").write_text(f"currency: EUR\nmodels:\n{prices}")
    await world.restart()
    await world.say("Mira, is that a comet?", by=BEN)
    costs = [(await read(await web.signed_in(by), "live"))["lines"][0]["why"]["cost"] for by in (BEN, OWNER, ANA)]
    spent = world.hearth.engine.scenes[GENERAL.id].traces[-1].usage.cost
    assert spent > 0
    assert [one and (one["amount"], one["currency"]) for one in costs] == [(spent, "EUR"), (spent, "EUR"), None]


async def test_without_reading_back_live_gives_only_the_temperatures(web, world, monkeypatch):
    await world.say("Mira, is that a comet?")
    restrict(monkeypatch, may_read_back=False)
    data = await read(await web.signed_in(BEN), "live")
    assert (data["lines"], len(data["temperatures"])) == (None, 2)


async def test_live_tells_when_a_mute_ends(web, world):
    client, began = await program(web, "everything"), world.clock.now()
    await world.command("mute 10")
    assert (await read(client, "live"))["muted_until"] == began + 600
    await world.wait(601)
    assert (await read(client, "live"))["muted_until"] is None


async def test_a_program_is_offered_the_time_zones_that_fit(web):
    client = await program(web, "everything")
    assert (await read(client, "zones?typed=oslo"))["zones"] == ["Europe/Oslo"]
    assert {"Europe/Oslo", "Asia/Tokyo"} <= set((await read(client, "zones"))["zones"])


async def test_a_program_fetches_the_replies_to_its_own_event_and_to_no_other(web, world):
    client, other, finish = await program(web), await program(web, name="Other"), world.model.hold("reply")
    event = (await client.post(f"{ROOM}/events", json=MOVE)).json()["data"]["id"]
    data = await read(client, f"events/{event}")
    assert (data["is_finished"], data["replies"]) == (False, [])
    finish.set()
    await world.hearth.idle()
    line = await world.send("Rook, an ale")
    await world.hearth.idle()
    data = await read(client, f"events/{event}")
    assert data["is_finished"]
    assert [(one["persona"], one["text"]) for one in data["replies"]] == [("Mira", REPLY)]
    assert came(await other.get(f"{ROOM}/events/{event}")) == (404, "events.unknown")
    assert came(await client.get(f"{ROOM}/events/{line.id}")) == (404, "events.unknown")


async def test_an_event_is_not_explained_where_why_is_switched_off(web, monkeypatch):
    client = await program(web)
    restrict(monkeypatch, may_use=lambda path: path != "why")
    data = (await client.post(f"{ROOM}/events", json=MOVE | {"wait": True})).json()["data"]
    assert data["replies"]
    assert (data["decisions"], data["route"]) == ([], None)


async def test_the_tuning_is_given_as_saving_takes_it(web, world):
    for line in (
        "channel mode mention",
        "channel profile game server",
        "persona profile Mira code",
        "server host Rook",
    ):
        await world.command(line)
    client = await program(web, "everything")
    data = await read(client, "tuning")
    assert data["channel"] == {"mode": "mention", "profile": "auto", "personas": {"mira": "code"}}
    assert data["server"] == {"mode": "inherit", "profile": "game", "personas": {}, "pacing": "normal", "host": "rook"}
    assert data["mode"] == "mention"
    assert {key: one["name"] for key, one in data["personas"].items()} == {"mira": "code", "rook": "game"}
    assert {one["name"] for one in data["profiles"]} == set(world.hearth.casts.library.profiles)
    saved = await client.post(f"{ROOM}/tuning", json={key: data[key] for key in ("channel", "server")})
    assert saved.json()["data"]["changes"] == 0


async def test_no_part_of_a_tuning_is_saved_if_one_command_is_switched_off(web, world, monkeypatch):
    restrict(monkeypatch, may_use=lambda path: not path.startswith("channel"))
    changes = {"server": {"pacing": "quiet"}, "channel": {"mode": "off"}}
    assert came(await (await web.signed_in()).post(f"{ROOM}/tuning", json=changes)) == (403, "commands.switched_off")
    assert world.hearth.choices.own(GENERAL.server).pacing is None


async def test_the_description_gives_the_shape_of_what_is_read(web):
    whole = (await (await web.stranger()).get("/api/openapi.json")).json()
    schemas, client = whole["components"]["schemas"], await program(web, "everything")
    event = (await client.post(f"{ROOM}/events", json=MOVE)).json()["data"]["id"]
    for path in ("live", "tuning", "events/{event}"):
        answer = whole["paths"][f"/api/rooms/{{room}}/{path}"]["get"]["responses"]["200"]
        whole_name = answer["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        name = schemas[whole_name]["properties"]["data"]["$ref"].rpartition("/")[2]
        assert schemas[name]["properties"].keys() == (await read(client, path.format(event=event))).keys()
    assert not [name for name in schemas if "__" in name], "two models share a name"
