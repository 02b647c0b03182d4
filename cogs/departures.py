"""Tells the hearth which servers and channels are gone, so that their data can follow them."""

import discord
from discord.ext.commands import Cog

from bot.app import Hearth


class Departures(Cog):
    def __init__(self, hearth: Hearth) -> None:
        self._privacy = hearth.privacy

    @Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self._privacy.joined([str(guild.id)])

    @Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._privacy.left(str(guild.id))

    @Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._privacy.room_deleted(str(channel.guild.id), str(channel.id))

    @Cog.listener()
    async def on_raw_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        await self._privacy.room_deleted(str(deletion.guild_id), str(deletion.thread_id))
