"""Drops what we have cached about a server when Discord says that it changed."""

import discord
from discord.abc import GuildChannel
from discord.ext.commands import Cog

from cogs.rooms import Rooms
from cogs.webhooks import Webhooks


class Upkeep(Cog):
    def __init__(self, rooms: Rooms, webhooks: Webhooks) -> None:
        self._rooms = rooms
        self._webhooks = webhooks

    @Cog.listener("on_shard_connect")
    async def session_began(self, _shard: int) -> None:
        self._rooms.forget_all_servers()  # a new session does not replay what the last one missed

    @Cog.listener("on_guild_available")
    @Cog.listener("on_guild_join")
    @Cog.listener("on_guild_update")
    @Cog.listener("on_guild_remove")
    async def server_changed(self, guild: discord.Guild, _after: object = None) -> None:
        self._rooms.forget_server(guild)

    @Cog.listener("on_guild_role_create")
    @Cog.listener("on_guild_role_update")
    @Cog.listener("on_guild_role_delete")
    async def role_changed(self, role: discord.Role, _after: object = None) -> None:
        self._rooms.forget_server(role.guild)

    @Cog.listener("on_member_update")
    async def member_changed(self, _before: discord.Member, member: discord.Member) -> None:
        if member == member.guild.me:  # our roles decide where we can post
            self._rooms.forget_server(member.guild)

    @Cog.listener("on_guild_channel_update")
    @Cog.listener("on_guild_channel_delete")
    async def channel_changed(self, channel: GuildChannel, _after: object = None) -> None:
        self._rooms.forget(channel.id)
        self._webhooks.forget(channel.id)
        for thread in channel.guild.threads:
            if thread.parent_id == channel.id:
                self._rooms.forget(thread.id)

    @Cog.listener("on_raw_thread_update")
    @Cog.listener("on_raw_thread_delete")
    async def thread_changed(self, change: discord.RawThreadUpdateEvent | discord.RawThreadDeleteEvent) -> None:
        self._rooms.forget(change.thread_id)

    @Cog.listener("on_thread_remove")
    async def thread_lost(self, thread: discord.Thread) -> None:
        self._rooms.forget(thread.id)

    @Cog.listener("on_webhooks_update")
    async def webhooks_changed(self, channel: GuildChannel) -> None:
        # A moderator can move a webhook, after which it posts in its new channel. The event may name either one.
        for sibling in channel.guild.channels:
            self._webhooks.forget(sibling.id)
