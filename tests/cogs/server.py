"""A small simulated Discord server, with what the tests keep asking of it."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

import discord
import simcord

from bot.app import load_config, open_hearth
from bot.clock import ManualClock
from bot.engine import Engine
from bot.events import Event, Room
from bot.settings import Settings
from cogs.client import HearthBot
from cogs.serve import cogs_for
from cogs.venue import DiscordVenue
from tests.fakes import FakeModel


def new_bot(settings: Settings) -> HearthBot:
    return HearthBot(settings.model_copy(update={"shard_count": 1}))  # the simulator recommends no number


class Server:
    def __init__(self, env: simcord.Env, settings: Settings) -> None:
        self.env, self.settings = env, settings
        self.guild = env.create_guild("Tavern")
        self.general = self.guild.create_text_channel("general")
        self.ana = self.guild.add_member(env.create_user("ana"))
        self.ben = self.guild.add_member(env.create_user("ben"), nick="Benji")
        self.model, self.clock = FakeModel(), ManualClock(env.now().timestamp())
        self._opened = AsyncExitStack()
        self.heard: list[Event] = []
        self.edited: list[Event] = []
        self.deleted: list[str] = []

    @property
    def bot(self) -> HearthBot:
        return self.env.bot

    @property
    def venue(self) -> DiscordVenue:
        return self.bot.venue

    async def open(self) -> None:
        opening = open_hearth(load_config(self.settings), self.venue, self.clock, {"openai": self.model})
        self.hearth = await self._opened.enter_async_context(opening)
        for cog in cogs_for(self.bot, self.hearth):
            await self.bot.add_cog(cog)
        self._overhear(self.hearth.engine)
        await self.connect()

    async def close(self) -> None:
        await self._opened.aclose()

    async def connect(self, shard: int = 0) -> None:
        """The simulator connects before the cogs can be added, so they are told again."""
        await self.bot.get_cog("Commands").on_shard_connect(shard)

    def member_with(self, *permissions: str) -> simcord.MemberActor:
        role = self.guild.create_role("staff", permissions=discord.Permissions(**dict.fromkeys(permissions, True)))
        return self.guild.add_member(self.env.create_user("cy"), roles=[role])

    async def answerers(self, text: str, channel: Any = None, *, by: Any = None) -> list[str]:
        """Say something, and return the names of the personas who answer."""
        channel = channel or self.general
        asked = await (by or self.ana).send(channel, text)
        return [message.author.name for message in channel.history() if message.id > asked.id and message.webhook_id]

    def _overhear(self, engine: Engine) -> None:
        """Note what reaches the engine, which still gets all of it."""

        def tap(method: Callable[..., Awaitable[None]], note: Callable[..., None]) -> Callable[..., Awaitable[None]]:
            async def tapped(*arguments: Any) -> None:
                note(*arguments)
                await method(*arguments)

            return tapped

        engine.hear = tap(engine.hear, self.heard.append)
        engine.edited = tap(engine.edited, self.edited.append)
        engine.deleted = tap(engine.deleted, lambda _room, ids: self.deleted.extend(ids))

    async def settle(self) -> None:
        await self.env.settle(idle=0.001)  # the default pause between looks adds up to seconds

    def room(self, channel: Any = None) -> Room:
        room = self.venue.room(str((channel or self.general).id))
        assert room
        return room

    def live(self, channel: Any) -> Any:
        """The bot's own object for a channel, through which a test can change it."""
        return self.bot.get_channel(channel.id)

    async def channel_where_the_bot_lacks(self, permission: str) -> simcord.ChannelHandle:
        denial = discord.PermissionOverwrite(**{permission: False})
        channel = self.guild.create_text_channel("strict", overwrites={self.bot.user: denial})
        await self.settle()
        return channel

    async def thread(self, kind: discord.ChannelType = discord.ChannelType.public_thread) -> simcord.ChannelHandle:
        await self.live(self.general).create_thread(name="side quest", type=kind)
        await self.settle()
        return self.general.threads[-1]

    async def replay(self, event: str, message: discord.Message, **changes: Any) -> None:
        """Send a message down the gateway again, with fields that the simulator cannot set."""
        payload = await self.bot.http.get_message(message.channel.id, message.id)
        self.env.backend.emit(event, {**payload, "guild_id": str(self.guild.id), **changes})
        await self.settle()

    async def restart(self) -> None:
        was_open = self.bot.get_cog("Commands") is not None
        await self.close()
        await self.env.restart_bot(new_bot(self.settings))
        if was_open:
            await self.open()

    def requests(self, method: str, part: str) -> list[simcord.HttpLogEntry]:
        return [request for request in self.env.http_requests if request.method == method and part in request.path]

    @property
    def webhooks_made(self) -> int:
        return sum(request.path.endswith("/webhooks") for request in self.requests("POST", "/channels/"))
