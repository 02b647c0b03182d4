"""Every route and every command, tried by those who should not get through. A new route needs a row in NEEDS."""

import re
from dataclasses import replace
from unittest.mock import Mock

import httpx2
import pytest
from fastapi.routing import iter_route_contexts

from bot.api import Author, Room, load_config
from bot.audience import Audience
from bot.dashboard import rates
from bot.dashboard.app import make_app
from bot.dashboard.playground import members
from bot.dashboard.playground.opening import open_playground
from tests.dashboard.conftest import free_port
from tests.fakes import FakeMember
from tests.world import ANA, ELSEWHERE, GENERAL, OWNER

NEEDS = {
    "GET /static": "nothing",
    "GET /api/openapi.json": "nothing",
    "GET /enter": "nothing",
    "POST /enter": "nothing",
    "POST /leave": "nothing",
    "GET /": "session",
    "GET /api/rooms": "session",
    "GET /api/rooms/{room}/faces/{persona}": "anyone",
    "GET /api/rooms/{room}/zones": "anyone",
    "GET /rooms/{room}/live": "anyone",
    "GET /rooms/{room}/live/now": "anyone",
    "GET /rooms/{room}/live/changes": "anyone",
    "GET /rooms/{room}/me": "anyone",
    "POST /api/rooms/{room}/commands/{path}": "anyone",  # and then the command's own rank
    "POST /api/rooms/{room}/press": "anyone",
    "GET /rooms/{room}/cast": "anyone",
    "GET /rooms/{room}/cast/personas/{persona}": "anyone",
    "GET /rooms/{room}/cast/personas/{persona}/edit": "manager",
    "GET /rooms/{room}/cast/new": "manager",
    "GET /rooms/{room}/cast/lorebook": "manager",
    "POST /api/rooms/{room}/trial": "manager",
    "GET /rooms/{room}/tuning": "manager",
    "POST /api/rooms/{room}/tuning": "manager",
    "POST /api/rooms/{room}/tuning/replay": "manager",
    "GET /rooms/{room}/usage": "anyone",
    "GET /rooms/{room}/moderation": "moderator",
    "GET /rooms/{room}/knowledge": "moderator",
    "GET /rooms/{room}/stories": "anyone",
    "GET /rooms/{room}/tokens": "manager",
    "GET /api/rooms/{room}/tokens": "manager",
    "POST /api/rooms/{room}/tokens": "manager",
    "POST /api/rooms/{room}/tokens/revoke": "manager",
    "POST /api/rooms/{room}/events": "manager",
    "GET /api/rooms/{room}/events/{event}": "manager",
    "GET /api/rooms/{room}/live": "anyone",
    "GET /api/rooms/{room}/tuning": "manager",
    "POST /api/rooms/{room}/playground/say": "playground",
    "GET /rooms/{room}/playground/panels": "playground",
    "GET /rooms/{room}/playground/files/{line}/{index}": "playground",
}
RANKS = {"anyone": ANA, "moderator": Author(id="7", name="mod", is_moderator=True), "manager": OWNER}
OUTSIDER = Author(id="8", name="cy", is_manager=True)
HIDDEN = Room(id="12", server=GENERAL.server, name="hidden", audience=Audience(()))
ADULT = Room(id="13", server=GENERAL.server, name="late", is_adult=True)
FILLERS = {"persona": "mira", "path": "heat"}


def routes(*, in_playground=False):
    found = iter_route_contexts(make_app(Mock(playground=in_playground, root="")).routes)
    return {
        f"{method} {route.path if route.methods is None else route.path_format}"
        for route in found
        for method in (route.methods or {"GET"}) - {"HEAD"}
    }


def needing(*needs):
    return sorted(route for route in routes(in_playground=True) if NEEDS.get(route) in needs)


async def ask(client, route, room=GENERAL):
    """The status, and the text of all but a stream."""
    method, path = re.sub(r"{(\w+)}", lambda name: (FILLERS | {"room": room.id}).get(name[1], "1"), route).split()
    async with client.stream(method, path, json=None if method == "GET" else {}) as response:
        is_stream = "event-stream" in response.headers.get("content-type", "")
        return response.status_code, "" if is_stream else (await response.aread()).decode(errors="replace")


def is_refused(answer, status, code):
    return answer[0] == status and f'"code":"{code}"' in answer[1]


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    monkeypatch.setattr(rates, "PER_MINUTE", dict.fromkeys(rates.PER_MINUTE, 10_000))


def test_every_route_has_a_row():
    assert routes(in_playground=True) == set(NEEDS)
    assert all("{room}" in route for route in needing(*RANKS, "playground"))


async def test_no_route_serves_a_stranger_another_servers_manager_or_a_hidden_room(web):
    web.world.venue.rooms[HIDDEN.id] = HIDDEN
    stranger, outsider, manager = await web.stranger(), await web.signed_in(OUTSIDER, ELSEWHERE), await web.signed_in()
    for route in needing("session", *RANKS):
        assert is_refused(await ask(stranger, route), 401, "dashboard.signed_out"), route
    for route in needing(*RANKS):
        assert is_refused(await ask(outsider, route), 404, "dashboard.no_room"), route
        assert is_refused(await ask(manager, route, HIDDEN), 404, "dashboard.no_room"), route


async def test_an_age_restricted_room_opens_only_to_those_who_came_from_one(web):
    web.world.venue.rooms[ADULT.id] = ADULT
    unproven, proven = await web.signed_in(), await web.signed_in(where=ADULT)
    for route in needing(*RANKS):
        assert is_refused(await ask(unproven, route, ADULT), 403, "dashboard.age_restricted"), route
    assert (await ask(proven, "GET /rooms/{room}/live", ADULT))[0] == 200
    for name, maker, status in (("a", unproven, 403), ("b", proven, 200)):
        made = await maker.post(f"/api/rooms/{GENERAL.id}/tokens", json={"name": name, "scope": "everything"})
        headers = {"Authorization": f"Bearer {made.json()['data']['secret']}"}
        assert (await proven.get(f"/api/rooms/{ADULT.id}/live", headers=headers)).status_code == status


@pytest.mark.parametrize("rank", RANKS)
async def test_each_route_needs_its_rank_and_no_more(web, rank):
    client, order = await web.signed_in(RANKS[rank]), list(RANKS)
    for route in needing(*RANKS):
        answer = await ask(client, route)
        if order.index(rank) < order.index(NEEDS[route]):
            assert is_refused(answer, 403, f"commands.needs_{NEEDS[route]}"), route
        else:
            assert answer[0] not in (401, 500) and '"code":"commands.needs_m' not in answer[1], route


async def test_a_rank_that_is_taken_away_counts_in_a_session_that_is_open(web):
    client = await web.signed_in()
    web.world.venue.members[GENERAL.server, OWNER.id] = replace(OWNER, is_manager=False)
    for route in needing("moderator", "manager"):
        assert (await ask(client, route))[0] == 403, route


async def test_whom_the_operator_does_not_serve_sees_nothing_of_the_room_or_the_cast(web):
    await web.world.restart(blocked_members=(OWNER.id,))
    await web.world.say("Mira, I keep bees")
    client = await web.signed_in()
    for route in needing(*RANKS):
        status, text = await ask(client, route)
        assert status != 500 and "bees" not in text and "astronomer" not in text, route
        assert status == 403 or NEEDS[route] == "anyone", route


async def test_what_a_server_has_switched_off_in_discord_is_not_shown_or_done(web, monkeypatch):
    await web.world.say("Mira, I keep bees")
    client, caller_in = await web.signed_in(), FakeMember.caller_in

    def restricted(member, room_id):
        return (caller := caller_in(member, room_id)) and replace(caller, may_use=lambda _: False)

    monkeypatch.setattr(FakeMember, "caller_in", restricted)
    for route in needing(*RANKS):
        status, text = await ask(client, route)
        assert status != 500 and "bees" not in text and "astronomer" not in text, route
        assert route.startswith("GET") or status in (403, 404, 422), route


async def test_a_token_opens_no_page_no_other_server_and_nothing_after_its_makers_erasure(web):
    async def bearer(by, where, scope):
        made = await (await web.signed_in(by, where)).post(
            f"/api/rooms/{where.id}/tokens", json={"name": "game", "scope": scope}
        )
        client = await web.stranger()
        client.headers["Authorization"] = f"Bearer {made.json()['data']['secret']}"
        return client

    foreign, narrow = await bearer(OUTSIDER, ELSEWHERE, "everything"), await bearer(OWNER, GENERAL, "events")
    for route in needing(*RANKS):
        assert (await ask(foreign, route))[0] in ((403, 404) if " /api/" in route else (401,)), route
        expected = {"events": 422, "{event}": 404}.get(route.rpartition("/")[2], 403 if " /api/" in route else 401)
        assert (await ask(narrow, route))[0] == expected, route
    await web.world.command("privacy erase sure=yes")
    assert (await narrow.get("/api/rooms")).status_code == 401


async def test_the_playgrounds_routes_are_only_there_and_need_its_session(web, tmp_path):
    assert routes(in_playground=True) - routes() == set(needing("playground"))
    manager = await web.signed_in()
    config = load_config(web.world.settings.model_copy(update={"data_dir": tmp_path / "other"}))
    async with (
        open_playground(config, free_port(), providers={"openai": web.world.model}) as opened,
        httpx2.AsyncClient(base_url=opened.hearth.settings.web_address, trust_env=False) as stranger,
    ):
        for route in needing("playground"):
            assert is_refused(await ask(manager, route), 404, "dashboard.not_found"), route
            assert is_refused(await ask(stranger, route, members.GENERAL), 401, "dashboard.signed_out"), route


async def test_every_command_is_refused_by_both_ways_to_those_without_the_right(web):
    stranger, outsider = await web.stranger(), await web.signed_in(OUTSIDER, ELSEWHERE)
    member, moderator = await web.signed_in(ANA), await web.signed_in(RANKS["moderator"])
    below = {"anyone": [], "moderator": [member], "manager": [member, moderator]}
    for path, command in web.world.hearth.controls.commands.items():
        tries = [(stranger, "dashboard.signed_out"), (outsider, "dashboard.no_room")]
        tries += [(client, f"commands.needs_{command.rank}") for client in below[command.rank]]
        for way, body in ((f"commands/{path.replace(' ', '/')}", {}), ("press", {"command": path})):
            for client, code in tries:
                response = await client.post(f"/api/rooms/{GENERAL.id}/{way}", json=body)
                assert response.json()["code"] == code, path


async def test_a_session_cannot_renew_itself(web):
    client = await web.signed_in()
    for way, body in (("commands/dashboard", {}), ("press", {"command": "/Dashboard"})):
        assert (await client.post(f"/api/rooms/{GENERAL.id}/{way}", json=body)).status_code == 404
