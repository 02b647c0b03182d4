"""From a Room back to Discord's channel, and what the bot may do there."""

from dataclasses import dataclass

import discord

from bot.events import Room
from cogs.rooms import may_post
from cogs.webhooks import Home


@dataclass
class Channels:
    client: discord.Client

    def of(self, room: Room) -> discord.PartialMessageable:
        """Needs no cache, so it also reaches DMs and archived threads."""
        return self.client.get_partial_messageable(int(room.id), guild_id=None if room.is_dm else int(room.server))

    def message(self, room: Room, message_id: str) -> discord.PartialMessage:
        return self.of(room).get_partial_message(int(message_id))

    def guild(self, room: Room) -> discord.Guild | None:
        return None if room.is_dm else self.client.get_guild(int(room.server))

    def home(self, room: Room) -> Home | None:
        """The channel whose webhook and permissions a room uses: its own, or a thread's parent."""
        guild = self.guild(room)
        channel = guild.get_channel(int(room.parent or room.id)) if guild else None
        return channel if isinstance(channel, Home) else None

    def may_speak(self, room: Room) -> bool:
        home = self.home(room)  # None for a DM, or a channel that only Discord can judge
        return not home or may_post(home, in_thread=room.parent is not None)

    def may_read_back(self, room: Room) -> bool:
        """Which a reply needs too."""
        home = self.home(room)
        return not home or home.permissions_for(home.guild.me).read_message_history
