"""Finding out what Discord did not tell us while we were away, in a bounded number of calls."""

import random
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime

import discord
import structlog

from bot.app import Hearth
from bot.clock import DAY
from bot.events import Event, Room
from bot.scenes.absences import RECENT_SECONDS
from bot.store import presence
from bot.venue import VenueError
from cogs.client import HearthBot
from cogs.failures import FAILURES, Code

log = structlog.get_logger()

CHANNELS_READ, DMS_READ, ROOMS_CHECKED, CHANNELS_CONFIRMED = 40, 20, 20, 20  # one call each


class CatchingUp:
    def __init__(self, bot: HearthBot, hearth: Hearth, shard: int | None = None) -> None:
        """For that shard, or else for all of this process's."""
        self._bot = bot
        self._shard = shard
        self._guilds = [guild for guild in bot.guilds if shard in (None, guild.shard_id)]
        self._hearth = hearth
        self._database, self._absences = hearth.records.database, hearth.engine.absences

    async def unanswered(self) -> AsyncIterator[Event]:
        latest = await self._latest_rooms()
        dms = [room for room in latest if room.is_dm]
        for room in (*self._written_in(latest)[:CHANNELS_READ], *dms[:DMS_READ]):
            try:
                for event in await self._absences.unanswered(room):
                    yield event
            except VenueError as error:
                log.warning("history.unavailable", room=room.id, cause=str(error))

    async def erase_deleted(self) -> None:
        """Other rooms' messages are checked when somebody is next answered there."""
        for server, channel in (await self._missing_channels())[:CHANNELS_CONFIRMED]:
            if await self._is_deleted(channel):
                await self._hearth.privacy.room_deleted(server, channel)
        for room in (await self._latest_rooms())[:ROOMS_CHECKED]:
            await self._absences.erase_deleted(room)

    async def _latest_rooms(self) -> list[Room]:
        """Discord lists no DMs, so those are known only from here."""
        venue, since = self._bot.venue, self._hearth.scheduler.clock.now() - 7 * DAY
        rooms = (
            self._bot.rooms.dm(int(room), int(server.removeprefix("dm:")))
            if server.startswith("dm:")
            else venue.room(room)
            for room, server in (await presence.latest_rooms(self._database, since)).items()
            if venue.serves(server) and self._shard in (None, venue.shard_of(server)) and room.isdecimal()
        )
        return [room for room in rooms if room]

    def _written_in(self, latest: list[Room]) -> list[Room]:
        """Those that are not known to have been quiet, beginning with where the cast last spoke."""
        since = datetime.fromtimestamp(self._hearth.scheduler.clock.now() - RECENT_SECONDS, UTC)
        oldest, ranks = discord.utils.time_snowflake(since), {int(room.id): n for n, room in enumerate(latest)}
        channels = list[discord.TextChannel | discord.VoiceChannel | discord.Thread]()
        for guild in self._guilds:
            channels += [*guild.text_channels, *guild.voice_channels, *guild.threads]
        channels = [channel for channel in channels if (channel.last_message_id or oldest) >= oldest]
        channels.sort(key=lambda channel: (ranks.get(channel.id, len(ranks)), -(channel.last_message_id or 0)))
        rooms = (self._bot.rooms.get(channel.id) for channel in channels[: 2 * CHANNELS_READ])
        return [room for room in rooms if room and room.can_post]

    async def _missing_channels(self) -> list[tuple[str, str]]:
        """With their servers. Most missing threads are only archived, so they come last, and others at each start."""
        guilds = {str(guild.id): guild for guild in self._guilds if not guild.unavailable}
        channels, threads = set[tuple[str, str]](), set[tuple[str, str]]()
        for place in await presence.places_spoken_in(self._database):
            if (guild := guilds.get(place.server)) and place.room.isdecimal():
                if not guild.get_channel(int(home := place.parent or place.room)):
                    channels.add((place.server, home))
                elif place.parent and not guild.get_thread(int(place.room)):
                    threads.add((place.server, place.room))
        return [one for some in (channels, threads) for one in random.sample(list(some), len(some))]

    async def _is_deleted(self, channel: str) -> bool:
        with suppress(*FAILURES):
            try:
                await self._bot.fetch_channel(int(channel))
            except discord.NotFound as refusal:
                return refusal.code == Code.UNKNOWN_CHANNEL
        return False
