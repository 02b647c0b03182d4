"""The note that a server gets when the bot joins it."""

import discord
import structlog
from discord.ext.commands import Cog

from bot.controls import welcome
from bot.personas import Casts
from bot.settings import Settings
from bot.speech.splitting import split
from bot.venue import Post, VenueError
from cogs.client import HearthBot

log = structlog.get_logger()


class Greeter(Cog):
    def __init__(self, bot: HearthBot, casts: Casts, settings: Settings) -> None:
        self._bot = bot
        self._casts = casts
        self._settings = settings

    @Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        if not self._settings.allows_server(str(guild.id)):
            return  # nobody there would be answered
        venue = self._bot.venue
        channels = (guild.system_channel, *guild.text_channels)
        rooms = (venue.room(str(channel.id)) for channel in channels if channel and not channel.is_news())
        if not (room := next((room for room in rooms if room and room.can_post), None)):
            log.info("welcome.nowhere", server=str(guild.id))
            return
        try:
            for part in split(welcome(self._casts, room.server, room.server_size), venue.max_length):
                await venue.post(room, Post(text=part))
        except VenueError as error:
            log.warning("welcome.failed", server=room.server, error=str(error))
