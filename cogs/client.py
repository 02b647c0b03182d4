"""The Discord client, asking for and keeping as little as it can."""

from typing import Any

import discord
from discord.ext import commands

from bot.settings import Settings
from cogs.rooms import Rooms
from cogs.translator import Translator
from cogs.upkeep import Upkeep
from cogs.venue import NO_PINGS, DiscordVenue
from cogs.webhooks import Webhooks

INTENTS = discord.Intents(guilds=True, messages=True, message_content=True, webhooks=True, expressions=True)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    read_message_history=True,
    send_messages=True,
    send_messages_in_threads=True,
    manage_webhooks=True,
    embed_links=True,
    attach_files=True,
    add_reactions=True,
)


class _IdleTree(discord.app_commands.CommandTree["HearthBot"]):
    """Our commands come from a table, so discord.py's own tree is empty and would report each as unknown."""

    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        return False


class HearthBot(commands.AutoShardedBot):
    """Open a hearth on `venue`, then add the `cogs_for` that hearth."""

    def __init__(self, settings: Settings) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # we never join a call
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=_IdleTree,
            intents=INTENTS,
            allowed_mentions=NO_PINGS,
            max_messages=None,
            chunk_guilds_at_startup=False,
            shard_count=settings.shard_count,
        )
        self.shard_ids = list(settings.shard_ids) or None
        self.rooms = Rooms(self)
        self._webhooks = Webhooks()
        self.translator = Translator(self, self._webhooks)
        self.venue = DiscordVenue(self, self.rooms, self._webhooks, self.translator)

    async def setup_hook(self) -> None:
        await self.add_cog(Upkeep(self.rooms, self._webhooks))

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        if event != "socket_event_type":  # it comes before every event, and nothing listens for it
            super().dispatch(event, *args, **kwargs)

    async def on_message(self, message: discord.Message, /) -> None:
        """There are no prefix commands."""

    async def close(self) -> None:
        self._webhooks.cancel_lookups()
        await super().close()
