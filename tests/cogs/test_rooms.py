"""Rooms, and who can read them."""

from datetime import timedelta
from typing import Any

import discord
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.audience import PUBLIC
from cogs.audiences import audience_of
from tests.cogs.server import Server

VIEW = discord.Permissions(view_channel=True).value
GUILD, CHANNEL, READER, OTHER_MEMBER, ROLES = 1, 2, 3, 4, (11, 12, 13)
STATE = discord.Client(intents=discord.Intents(guilds=True))._connection


def overwrite(target: int, allow: bool) -> dict[str, Any]:
    is_member = target in (READER, OTHER_MEMBER)
    return {"id": target, "type": int(is_member), "allow": VIEW * allow, "deny": VIEW * (not allow)}


@settings(max_examples=150, deadline=None)
@given(
    viewing_roles=st.sets(st.sampled_from((GUILD, *ROLES))),
    overwrites=st.dictionaries(st.sampled_from((GUILD, *ROLES, READER, OTHER_MEMBER)), st.booleans()),
    held=st.sets(st.sampled_from(ROLES)),
)
def test_an_audience_admits_exactly_those_whom_discord_lets_read(
    viewing_roles: set[int], overwrites: dict[int, bool], held: set[int]
) -> None:
    roles = [{"id": role, "name": "", "permissions": VIEW * (role in viewing_roles)} for role in (GUILD, *ROLES)]
    listed = [overwrite(*pair) for pair in overwrites.items()]
    channels = [{"id": CHANNEL, "type": 0, "name": "", "position": 0, "permission_overwrites": listed}]
    guild = discord.Guild(data={"id": GUILD, "roles": roles, "channels": channels}, state=STATE)
    user = {"id": READER, "username": "ana", "discriminator": "0", "avatar": None}
    reader = discord.Member(data={"user": user, "roles": held, "flags": 0}, guild=guild, state=STATE)
    channel = guild.get_channel(CHANNEL)
    assert audience_of(channel).admits({str(READER), *map(str, held)}) == channel.permissions_for(reader).view_channel


async def test_a_room_and_its_threads_follow_changes_to_the_channel(server: Server) -> None:
    thread = await server.thread()
    assert (server.room(thread).parent, server.room(thread).parent_name) == (server.room().id, "general")
    assert (server.room().parent, server.room().parent_name) == (None, "")
    assert server.room(thread).audience == server.room().audience == PUBLIC
    changes = {"nsfw": True, "permission_overwrites": [overwrite(server.guild.id, allow=False)]}
    server.env.backend.emit("CHANNEL_UPDATE", await server.bot.http.get_channel(server.general.id) | changes)
    await server.settle()
    for room in (server.room(), server.room(thread)):
        assert room.is_adult and not room.audience.admits({str(server.ana.id)})


async def test_a_room_follows_its_topic_and_its_servers_name(server: Server) -> None:
    thread, channel = await server.thread(), server.live(server.general)
    assert (server.room(thread).server_name, server.room(thread).topic) == ("Tavern", "")
    await channel.edit(topic="Stars")
    await server.settle()
    assert server.room().topic == server.room(thread).topic == "Stars"
    await channel.guild.edit(name="Inn")
    await server.settle()
    assert server.room().server_name == "Inn"


async def test_a_room_follows_changes_to_roles(server: Server) -> None:
    assert server.room().audience.admits({str(server.ana.id)})
    await server.live(server.general).guild.default_role.edit(permissions=discord.Permissions.none())
    await server.settle()
    assert not server.room().audience.admits({str(server.ana.id)})


async def test_a_thread_follows_its_own_renaming(server: Server) -> None:
    thread = await server.thread()
    assert server.room(thread).name == "side quest"
    await server.live(thread).edit(name="main quest")
    await server.settle()
    assert server.room(thread).name == "main quest"


async def test_nothing_may_leave_a_private_thread_or_a_locked_voice_channel(server: Server) -> None:
    thread = await server.thread(discord.ChannelType.private_thread)
    call = server.guild.create_voice_channel("call")
    await server.settle()
    assert not server.room(call).audience.sealed
    await server.live(call).set_permissions(server.live(call).guild.default_role, connect=False)
    await server.settle()
    assert server.room(thread).audience.sealed and server.room(call).audience.sealed


async def test_a_deleted_channel_and_its_threads_are_rooms_no_more(server: Server) -> None:
    rooms = [server.room(), server.room(await server.thread())]
    await server.live(server.general).delete()
    await server.settle()
    assert [server.venue.room(room.id) for room in rooms] == [None, None]


async def test_a_room_of_another_front_end_is_unknown(server: Server) -> None:
    assert server.venue.room("terminal") is None


async def test_no_model_is_called_where_the_bot_may_not_post(inn: Server) -> None:
    await inn.ana.send(await inn.channel_where_the_bot_lacks("send_messages"), "hi Mira")
    assert inn.heard and not inn.model.calls


async def test_where_the_bot_can_post_follows_its_roles_and_time_outs(server: Server) -> None:
    gag = server.guild.create_role("gagged")
    denial = discord.PermissionOverwrite(send_messages=False)
    channel = server.guild.create_text_channel("hall", overwrites={gag: denial})
    await server.settle()
    me = await server.bot.http.get_member(server.guild.id, server.bot.user.id) | {"guild_id": str(server.guild.id)}

    async def become(**changes: Any) -> bool:
        # Discord sends the bot its own updates without the members intent; the simulator does not.
        server.bot._connection.parse_guild_member_update(me | changes)
        await server.settle()
        return server.room(channel).can_post

    assert await become()
    assert not await become(roles=[str(gag.id)])
    assert not await become(communication_disabled_until=(server.env.now() + timedelta(minutes=1)).isoformat())
    await server.env.advance_time(61)
    assert server.room(channel).can_post


async def test_the_bot_cannot_post_in_a_locked_thread_unless_it_manages_threads(server: Server) -> None:
    thread = await server.thread()
    await server.live(thread).edit(locked=True)
    await server.settle()
    assert server.room(thread).can_post
    await server.live(server.general).set_permissions(server.live(thread).guild.me, manage_threads=False)
    await server.settle()
    assert not server.room(thread).can_post and server.room().can_post
