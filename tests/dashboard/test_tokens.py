import base64
from dataclasses import replace

import pytest
from playwright.async_api import expect

from bot.api import OverBudgetError, redact
from bot.audience import EVERYONE, Audience, Grant
from bot.dashboard.tokens import MAX_TOKENS
from tests.dashboard.programs import MOVE, ROOM, came, program
from tests.world import ANA, ANAS_DM, ASIDE, ELSEWHERE, GENERAL, OWNER


async def test_a_token_is_shown_once_outlasts_a_restart_and_stops_when_revoked(web, world):
    client = await program(web, name="<i>Chess</i>")
    secret = client.token["secret"]
    assert secret[-64:] not in redact(f"try {secret} there")
    await world.restart()
    manager = await web.signed_in()
    page, listed = (await manager.get(f"/rooms/{GENERAL.id}/tokens")).text, await manager.get(f"{ROOM}/tokens")
    assert "&lt;i&gt;Chess" in page
    assert "Made by owner" in page
    assert secret[-64:] not in page + listed.text + repr(await world.hearth.records.find())
    assert [room["id"] for room in (await client.get("/api/rooms")).json()["data"]["rooms"]] == [GENERAL.id, ASIDE.id]

    await manager.post(f"{ROOM}/tokens/revoke", json={"id": listed.json()["data"]["tokens"][0]["id"]})
    assert came(await client.get("/api/rooms")) == (401, "tokens.wrong")


async def test_a_token_opens_only_the_api_of_its_own_server_within_its_scope(web):
    events, everything = await program(web), await program(web, "everything", "Admin")
    assert came(await events.post(f"{ROOM}/commands/persona/list", json={})) == (403, "tokens.events_only")
    assert came(await events.post(f"{ROOM}/press", json={"command": "help"})) == (403, "tokens.events_only")
    assert (await everything.post(f"{ROOM}/commands/server/show", json={})).status_code == 200
    assert (await everything.get(f"/rooms/{GENERAL.id}/me")).status_code == 401
    assert (await everything.post(f"/api/rooms/{ELSEWHERE.id}/events", json=MOVE)).status_code == 404
    assert came(await everything.post(f"{ROOM}/tokens", json={"name": "More"})) == (403, "tokens.in_person")
    assert (await everything.post(f"{ROOM}/press", json={"command": "dashboard"})).status_code == 404
    for wrong in (events.token["secret"][:-64] + "0" * 64, "hearth_", "nonsense"):
        assert came(await events.get("/api/rooms", headers={"Authorization": f"Bearer {wrong}"}))[0] == 401


async def test_only_a_servers_managers_see_and_change_its_tokens(web):
    token = (await program(web)).token
    member, neighbour = await web.signed_in(ANA), await web.signed_in(OWNER, ELSEWHERE)
    assert (await member.get(f"{ROOM}/tokens")).status_code == 403
    assert (await member.post(f"{ROOM}/tokens", json={"name": "Mine"})).status_code == 403
    revoked = await neighbour.post(f"/api/rooms/{ELSEWHERE.id}/tokens/revoke", json={"id": token["id"]})
    assert came(revoked) == (422, "tokens.unknown")
    in_dm = await (await web.signed_in(ANA, ANAS_DM)).post(f"/api/rooms/{ANAS_DM.id}/tokens", json={"name": "Mine"})
    assert came(in_dm) == (422, "tokens.not_in_dms")


async def test_a_server_has_only_so_many_tokens(web):
    manager = await web.signed_in()
    made = [await manager.post(f"{ROOM}/tokens", json={"name": f"n{n}"}) for n in (0, *range(MAX_TOKENS + 1))]
    codes = [one.json()["code"].removeprefix("tokens.") for one in made]
    assert codes == ["made", "name_taken", *["made"] * (MAX_TOKENS - 1), "too_many"]


async def test_a_token_is_not_its_maker(web, world):
    client = await program(web, "everything")
    await world.command("memory add Mira 'beekeeping'")
    assert "beekeeping" not in (await client.post(f"{ROOM}/commands/memory/list", json={"persona": "Mira"})).text
    assert "beekeeping" in await world.command("remembered search beekeeping")
    erasing = {"command": world.answer.buttons[0].command}
    assert came(await client.post(f"{ROOM}/press", json=erasing)) == (422, "memory.not_in_reach")
    found = await client.post(f"{ROOM}/commands/remembered/search", json={"query": "beekeeping"})
    assert found.json()["data"]["memories"] == []
    (file,) = (await client.post(f"{ROOM}/commands/privacy", json={"action": "export"})).json()["files"]
    assert b"beekeeping" not in base64.b64decode(file["data"])
    asked = (await client.post(f"{ROOM}/commands/privacy", json={"action": "erase"})).json()
    assert (await client.post(f"{ROOM}/press", json={"command": asked["buttons"][0]["command"]})).status_code == 200
    assert "beekeeping" in await world.command("memory list Mira")


async def test_a_token_follows_what_its_maker_may_do_now(web, world):
    client = await program(web)
    barred = Audience((Grant(False, frozenset({OWNER.id})), Grant(True, frozenset({EVERYONE}))))
    world.venue.rooms[ASIDE.id] = replace(ASIDE, audience=barred)
    assert (await client.post(f"/api/rooms/{ASIDE.id}/events", json=MOVE)).status_code == 404
    world.venue.members[GENERAL.server, OWNER.id] = replace(OWNER, is_manager=False)
    assert came(await client.post(f"{ROOM}/events", json=MOVE)) == (403, "tokens.maker_demoted")
    world.venue.members[GENERAL.server, OWNER.id] = OWNER
    await world.restart(blocked_members=frozenset({OWNER.id}))
    assert came(await client.post(f"{ROOM}/events", json=MOVE)) == (403, "commands.not_served")
    assert not world.venue.posts


async def test_tokens_spend_their_makers_allowance(web, world):
    first, second = await program(web), await program(web, name="Second")
    assert (await first.post(f"{ROOM}/events", json=MOVE | {"wait": True})).json()["data"]["replies"]
    await world.restart(daily_tokens_per_member=1)
    calls = len(world.model.calls)
    assert (await second.post(f"{ROOM}/events", json=MOVE | {"wait": True})).json()["data"]["replies"] == []
    assert len(world.model.calls) == calls
    world.hearth.gateway.budget.check(GENERAL.server, ANA.id)
    with pytest.raises(OverBudgetError):
        world.hearth.gateway.budget.check(GENERAL.server, OWNER.id)


async def test_a_token_and_what_it_said_go_with_its_makers_data(web, world):
    client = await program(web)
    await client.post(f"{ROOM}/events", json=MOVE | {"wait": True})
    await world.hearth.idle()
    assert "Queen" in repr(await world.hearth.records.find())
    await world.hearth.privacy.erase_person(OWNER.id)
    assert "Queen" not in repr([await world.hearth.records.find(), world.hearth.engine.scenes[GENERAL.id].events])
    assert came(await client.get("/api/rooms")) == (401, "tokens.wrong")


async def test_an_event_that_nobody_answered_goes_with_them_too(web, world):
    await (await program(web)).post(f"{ROOM}/events", json=MOVE | {"text": "Queen takes f7.", "wait": True})
    assert "Queen" in repr(world.hearth.engine.scenes[GENERAL.id].events)
    await world.hearth.privacy.erase_person(OWNER.id)
    assert "Queen" not in repr(world.hearth.engine.scenes[GENERAL.id].events)


@pytest.mark.slow
async def test_a_manager_makes_and_revokes_a_token(web, tab, visit, look):
    await visit("tokens")
    await look("tokens-empty")
    await tab.get_by_label("Name").fill("Chess club")
    await tab.get_by_role("button", name="Make the token").click()
    await expect(tab.locator("#tokens")).to_contain_text("Chess club")
    await look("tokens")
    client, headers = await web.stranger(), {"Authorization": f"Bearer {await tab.inner_text('#secret')}"}
    assert (await client.get("/api/rooms", headers=headers)).status_code == 200
    await tab.get_by_role("button", name="Revoke Chess club").click()
    await tab.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    await expect(tab.locator("#tokens")).to_contain_text("No tokens yet")
    assert (await client.get("/api/rooms", headers=headers)).status_code == 401
