"""Away from Discord, somebody has the rights that they have on it."""

import asyncio
from datetime import timedelta

import discord
import pytest

from bot.controls import Caller
from bot.venue import VenueDownError
from cogs import members
from tests.cogs.server import Server


@pytest.fixture
def inn(inn: Server, monkeypatch: pytest.MonkeyPatch) -> Server:
    async def all_overrides(_application: int, guild: int) -> list[dict]:  # the simulator lacks this route
        held = inn.env.backend.command_permissions.items()
        return [{"id": str(key), "permissions": rules} for (where, key), rules in held if where == guild]

    monkeypatch.setattr(inn.bot.http, "get_guild_application_command_permissions", all_overrides)
    return inn


async def member(inn: Server, who, max_age: float = 0):
    await inn.settle()
    return await inn.venue.member(str(inn.guild.id), str(who.id), max_age=max_age)


async def caller(inn: Server, who, channel=None, max_age: float = 0) -> Caller | None:
    return (await member(inn, who, max_age)).caller_in(str((channel or inn.general).id))


def channel_with(inn: Server, name: str, who, **permissions: bool):
    return inn.guild.create_text_channel(name, overwrites={who: discord.PermissionOverwrite(**permissions)})


@pytest.mark.parametrize("permission", ["add_reactions", "manage_messages", "manage_guild", "administrator"])
async def test_the_caller_is_the_one_that_a_slash_command_has(inn: Server, permission: str) -> None:
    who, seen, execute = inn.member_with(permission), [], inn.hearth.controls.execute
    inn.hearth.controls.execute = lambda by, *rest: seen.append(by) or execute(by, *rest)
    odd = channel_with(inn, "odd", who, manage_messages=True, read_message_history=False)
    for channel in (inn.general, odd, await inn.thread()):
        await who.slash(channel, "heat")
        assert await caller(inn, who, channel) == seen.pop()


async def test_only_rooms_where_they_could_give_a_command_are_theirs(inn: Server) -> None:
    elsewhere = inn.env.create_guild("Elsewhere")
    elsewhere.add_member(inn.ana.user)
    shut = [
        channel_with(inn, "hidden", inn.ana, view_channel=False),
        channel_with(inn, "no-commands", inn.ana, use_application_commands=False),
        voice := inn.guild.create_voice_channel("voice"),
        inn.guild.create_category("category"),
        inn.guild.create_forum_channel("forum"),
        elsewhere.create_text_channel("general"),
        private := await inn.thread(discord.ChannelType.private_thread),
    ]
    await inn.live(voice).set_permissions(inn.live(voice).guild.default_role, connect=False)
    public, ana = await inn.thread(), await member(inn, inn.ana)
    assert [room.id for room in ana.rooms()] == [str(inn.general.id), str(public.id)]
    assert not any(map(ana.caller_in, [*(str(one.id) for one in shut), "", "x", "٣", "9" * 5000]))
    assert await caller(inn, inn.member_with("manage_threads"), private)


async def test_a_role_that_is_taken_away_counts_once_the_answer_is_too_old(inn: Server) -> None:
    boss = inn.member_with("manage_guild")
    assert (await caller(inn, boss)).is_manager
    inn.env.backend.get_guild(inn.guild.id).members[boss.id].role_ids.clear()
    assert (await caller(inn, boss, max_age=600)).is_manager
    assert not (await caller(inn, boss)).is_manager


async def test_a_time_out_closes_every_room(inn: Server) -> None:
    assert await caller(inn, inn.ana)
    await (await inn.live(inn.general).guild.fetch_member(inn.ana.id)).timeout(timedelta(hours=1))
    assert (await member(inn, inn.ana)).rooms() == []


async def test_who_left_or_was_banned_is_no_member(inn: Server) -> None:
    assert await member(inn, inn.ana) and await member(inn, inn.ben)
    inn.guild.remove_member(inn.ana)
    await inn.live(inn.general).guild.ban(discord.Object(inn.ben.id))
    assert (await member(inn, inn.ana), await member(inn, inn.ben)) == (None, None)


async def test_nobody_is_a_member_of_a_server_that_this_process_does_not_serve(inn: Server, monkeypatch) -> None:
    ana, server = str(inn.ana.id), str(inn.guild.id)
    for where, who in [("123", ana), ("terminal", ana), (f"dm:{inn.ben.id}", ana), (server, "proxy:1")]:
        assert await inn.venue.member(where, who) is None
    with monkeypatch.context() as patch:
        patch.setattr(inn.bot, "shard_ids", [1])
        assert await inn.venue.member(server, ana) is None


async def test_a_dm_is_a_server_with_one_room(inn: Server) -> None:
    ana = await inn.venue.member(f"dm:{inn.ana.id}", str(inn.ana.id))
    (room,) = ana.rooms()
    assert (room.id, room.server) == (str(inn.ana.user.dm_channel.id), f"dm:{inn.ana.id}")
    assert ana.caller_in(room.id).is_manager and not ana.caller_in(str(inn.general.id))


async def test_those_who_ask_together_share_one_request_even_if_one_gives_up(inn: Server) -> None:
    first, *rest = (asyncio.create_task(inn.venue.member(str(inn.guild.id), str(inn.ana.id))) for _ in range(5))
    await asyncio.sleep(0)
    first.cancel()
    assert all(await asyncio.gather(*rest))
    assert len(inn.requests("GET", f"/members/{inn.ana.id}")) == 1


async def test_an_outage_is_no_answer_and_is_not_kept(inn: Server, monkeypatch) -> None:
    async def down(*_: object) -> None:
        raise OSError

    with monkeypatch.context() as patch:
        patch.setattr(inn.bot.http, "get_member", down)
        with pytest.raises(VenueDownError):
            await member(inn, inn.ana)
    assert await member(inn, inn.ana, max_age=600)
    inn.live(inn.general).guild.unavailable = True
    with pytest.raises(VenueDownError):
        await member(inn, inn.ana)


async def test_a_servers_overrides_allow_what_discord_would_offer(inn: Server, monkeypatch) -> None:
    monkeypatch.setattr(members, "OVERRIDE_SECONDS", 0)
    backend, guild, everybody = inn.env.backend, inn.guild, inn.guild.default_role
    boss, aside, role = inn.member_with("manage_guild"), guild.create_text_channel("aside"), guild.create_role("fans")
    fan, admin = guild.add_member(inn.env.create_user("di"), roles=[role]), inn.member_with("administrator")
    rules = {
        "heat": {everybody: False, role: True, inn.ben: True},
        "why": {inn.general: False},
        "mood": {role: False},
        "usage": {role: True, fan: False},
        "dashboard": {boss: True, aside: True},
        "help": {aside: True},
    }
    for name, rule in rules.items():
        guild.set_command_permissions(int(backend.find_command(name, None)["id"]), rule)
    thread, names = await inn.thread(), {path.split()[0] for path in inn.hearth.controls.commands}
    for for_all in ({}, {aside: False, boss: False}):
        guild.set_command_permissions(backend.application_id, for_all)
        for who in (inn.ana, inn.ben, fan, boss, admin):
            for channel in (inn.general, aside, thread):
                offered = {path.split()[0] for path in who.available_commands(channel)}
                assert set(filter((await caller(inn, who, channel)).may_use, names)) == offered
    assert (await inn.hearth.controls.execute(await caller(inn, inn.ana), "heat", {})).code == "commands.switched_off"
    assert (await inn.hearth.controls.execute(await caller(inn, fan), "heat", {})).code == "insight.heat"
    guild.set_command_permissions(int(backend.find_command("dashboard", None)["id"]), {everybody: False, role: True})
    assert not (await member(inn, inn.ana)).rooms() and (await member(inn, fan)).rooms()
