"""Events from the HTTP API, on Discord."""

from contextlib import AsyncExitStack
from types import SimpleNamespace
from unittest.mock import AsyncMock

import discord
import pytest

from bot.venue import Face, Post, VenueError
from tests.dashboard.conftest import Web, free_port
from tests.dashboard.programs import MOVE, came


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"web_port": free_port()})


@pytest.fixture
async def client(inn, monkeypatch):
    # The simulator lacks this route.
    monkeypatch.setattr(inn.bot.http, "get_guild_application_command_permissions", AsyncMock(return_value=[]))
    await inn.hearth.start()
    inn.manager = inn.member_with("manage_guild")
    await inn.settle()
    member = await inn.venue.member(str(inn.guild.id), str(inn.manager.id))
    inn.caller = member.caller_in(str(inn.general.id))
    link = await inn.hearth.controls.execute(inn.caller, "dashboard", {})
    async with AsyncExitStack() as closing:
        client = await Web(SimpleNamespace(settings=inn.settings), closing).stranger()
        await client.post("/enter", json={"code": link.url.partition("#")[2]})
        made = await client.post(f"/api/rooms/{inn.general.id}/tokens", json={"name": "Chess club"})
        client.cookies.clear()
        client.headers["Authorization"] = f"Bearer {made.json()['data']['secret']}"
        yield client


async def posted(inn, client, **changes):
    response = await client.post(f"/api/rooms/{inn.general.id}/events", json=MOVE | {"wait": True} | changes)
    await inn.hearth.idle()
    await inn.settle()
    return response.raise_for_status().json()["data"]


async def test_readers_see_an_event_and_deleting_its_notice_takes_it_back(inn, client):
    data = await posted(inn, client)
    notice, reply = inn.general.history()
    assert (str(notice.id), reply.author.name) == (data["id"], "Mira")
    assert notice.content == "-# **White via API** · chess move: Queen takes f7. Your move, Mira!"
    assert "Queen" in repr(await inn.hearth.records.find())
    await inn.venue.delete(inn.room(), data["id"])
    await inn.settle()
    await inn.hearth.idle()
    assert "Queen" not in repr([await inn.hearth.records.find(), inn.hearth.engine.scenes[inn.room().id].events])


async def test_an_event_that_discord_never_saw_goes_the_whole_way(inn, client):
    await inn.ana.send(inn.general, "camp by the night road")
    inn.hearth.engine.scenes[inn.room().id].empty()  # as after a restart, so that the event is the window's first
    data = await posted(inn, client, show=False)
    assert [message.author.name for message in inn.general.history()] == ["ana", "Mira"]
    window = inn.hearth.engine.scenes[inn.room().id].events
    assert [event.author.label for event in window] == ["ana", "White via API", "Mira"]
    assert (await inn.hearth.controls.execute(inn.caller, "why", {"message": data["id"]})).code == "insight.why"

    inn.hearth.engine.absences.note_return()
    assert await inn.answerers("Mira, who is winning?") == ["Mira"]
    assert "Queen" in repr(await inn.hearth.records.find())  # it was not taken for a deleted message
    await inn.hearth.privacy.erase_person(str(inn.manager.id))
    assert "Queen" not in repr(await inn.hearth.records.find())


async def test_nothing_points_to_an_event_that_discord_never_saw(server):
    for face in (Face("Mira"), None):
        await server.venue.post(server.room(), Post(text="Well played.", face=face, reply_to="event_1"))
    assert [message.content for message in server.general.history()] == ["Well played."] * 2
    with pytest.raises(VenueError):
        await server.venue.react(server.room(), "event_1", "👍")


async def test_events_go_only_where_the_maker_may_write(inn, client):
    denial = discord.PermissionOverwrite(send_messages=False)
    news = inn.guild.create_text_channel("news", overwrites={inn.manager: denial})
    await inn.settle()
    assert came(await client.post(f"/api/rooms/{news.id}/events", json=MOVE)) == (403, "events.may_not_write")
