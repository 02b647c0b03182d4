"""What somebody's permissions in a room mean to the commands, whichever way they give one."""

from dataclasses import replace
from functools import partial

import discord

from bot.controls import Caller
from bot.events import Room
from cogs.rooms import may_write
from cogs.translator import author_of


def caller_of(person: discord.User | discord.Member, room: Room, permissions: discord.Permissions) -> Caller:
    author = author_of(person)
    if room.is_dm:
        return Caller(author=author, room=room)
    allowed = discord.Permissions.all() if permissions.administrator else permissions
    return Caller(
        author=replace(author, is_manager=allowed.manage_guild),
        room=room,
        may_moderate=allowed.manage_messages,
        may_read_back=allowed.read_message_history,
        writes_in=partial(may_write, person) if isinstance(person, discord.Member) else lambda _: False,
        reads_everything=allowed.administrator,
        may_moderate_server=isinstance(person, discord.Member) and person.guild_permissions.manage_messages,
    )
