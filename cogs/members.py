"""What somebody could do on Discord just now. Without the members intent no event tells us, so we ask."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import discord
from discord.abc import GuildChannel, Messageable
from discord.channel import VocalGuildChannel

from bot.controls import Caller
from bot.controls.members import Member
from bot.events import Room
from bot.venue import VenueDownError
from cogs.callers import caller_of
from cogs.failures import Code, as_venue_error
from cogs.lookups import Lookups
from cogs.overrides import Overrides, fetch_overrides
from cogs.rooms import Rooms

OVERRIDE_SECONDS = 60
WAY_IN = "dashboard"  # where a server has switched this command off, it has switched off what it leads to


@dataclass(frozen=True)
class _InServer:
    person: discord.Member
    overrides: Overrides
    known: Rooms

    def rooms(self) -> Sequence[Room]:
        guild, threads = self.person.guild, defaultdict(list)
        for thread in guild.threads:
            threads[thread.parent_id].append(thread)
        homes = (channel for _category, channels in guild.by_category() for channel in channels)
        channels = (one for home in homes for one in (home, *threads[home.id]))
        return [room for one in channels if self._permissions_in(one) and (room := self.known.get(one.id))]

    def caller_in(self, room_id: str) -> Caller | None:
        channel = self.person.guild.get_channel_or_thread(int(room_id)) if _is_id(room_id) else None
        if not (channel and (allowed := self._permissions_in(channel)) and (room := self.known.get(channel.id))):
            return None
        may_use = partial(self.overrides.allow, self.person, _home_id(channel), allowed)
        return replace(caller_of(self.person, room, allowed), may_use=may_use)

    def _permissions_in(self, channel: GuildChannel | discord.Thread) -> discord.Permissions | None:
        """None where they could give no command. A time-out takes that permission away."""
        is_thread = isinstance(channel, discord.Thread)
        if not isinstance(channel, Messageable) or (isinstance(channel, discord.Thread) and not channel.parent):
            return None
        allowed = channel.permissions_for(self.person)
        is_open = (
            allowed.view_channel
            and allowed.use_application_commands
            and (allowed.connect or not isinstance(channel, VocalGuildChannel))
            # Who is in a private thread would take a request for each, so only those who see them all count.
            and (allowed.manage_threads or not (is_thread and channel.type is discord.ChannelType.private_thread))
            and self.overrides.allow(self.person, _home_id(channel), allowed, WAY_IN)
        )
        return allowed if is_open else None


@dataclass(frozen=True)
class _InDm:
    caller: Caller

    def rooms(self) -> Sequence[Room]:
        return [self.caller.room]

    def caller_in(self, room_id: str) -> Caller | None:
        return self.caller if room_id == self.caller.room.id else None


class Members:
    def __init__(self, client: discord.Client, rooms: Rooms) -> None:
        self._client = client
        self._rooms = rooms
        self._people = Lookups(self._fetch_member)
        self._dms = Lookups(self._fetch_dm)
        self._overrides = Lookups(partial(fetch_overrides, client))

    async def get(self, server: str, account: str, max_age: float) -> Member | None:
        if not _is_id(account):
            return None
        if not self._client.is_ready():
            raise VenueDownError("Discord has not yet said which servers the bot is in.")
        with as_venue_error(self._client, unless=(Code.UNKNOWN_MEMBER, Code.UNKNOWN_USER, Code.UNKNOWN_GUILD)):
            if server == f"dm:{account}":
                return await self._dms.get(int(account), max_age)
            if not (guild := self._client.get_guild(int(server)) if _is_id(server) else None):
                return None
            if guild.unavailable:
                raise VenueDownError("Discord says that this server is unavailable.")
            if person := await self._people.get((guild, int(account)), max_age):
                person.guild = guild  # a new session of the gateway makes a new one
                is_exempt = person.guild_permissions.administrator
                overrides = Overrides() if is_exempt else await self._overrides.get(guild.id, OVERRIDE_SECONDS)
                return _InServer(person, overrides, self._rooms)
        return None

    async def _fetch_member(self, key: tuple[discord.Guild, int]) -> discord.Member | None:
        guild, account = key
        with as_venue_error(self._client, unless=(Code.UNKNOWN_MEMBER,)):
            return await guild.fetch_member(account)
        return None

    async def _fetch_dm(self, account: int) -> _InDm:
        person = await self._client.fetch_user(account)
        room = self._rooms.dm((await self._client.create_dm(person)).id, account)
        return _InDm(caller_of(person, room, discord.Permissions.none()))


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 20


def _home_id(channel: GuildChannel | discord.Thread) -> int:
    return channel.parent_id if isinstance(channel, discord.Thread) else channel.id
