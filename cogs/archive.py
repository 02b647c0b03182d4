"""Reading a channel's past, its pins and its threads, and telling the staff's messages from the rest."""

from contextlib import suppress
from dataclasses import dataclass, field

import discord
from cachetools import TTLCache

from bot.agents import answerable_for
from bot.clock import HOUR
from bot.events import Room
from bot.scenes.activity import Stretch, Threads, Written
from bot.venue import VenueDownError, VenueError
from cogs.failures import Code, as_venue_error
from cogs.rooms import Rooms, describe_room
from cogs.translator import Translator, is_quotable
from cogs.webhooks import Home

REMEMBERED_MEMBERS = 2000


@dataclass
class DiscordArchive:
    client: discord.Client
    rooms: Rooms
    translator: Translator
    _members: TTLCache[tuple[int, int], discord.Member | None] = field(
        default_factory=lambda: TTLCache(REMEMBERED_MEMBERS, HOUR)
    )

    async def look_up(self, server: str, room_id: str) -> Room | None:
        self._guild(server)
        room = None
        if room_id.isdecimal():
            with as_venue_error(self.client, unless=(Code.UNKNOWN_CHANNEL,)):
                room = self.rooms.get(int(room_id)) or await self.rooms.fetch(int(room_id))
        return room if room and room.server == server else None

    async def may_read_back(self, room: Room, account: str) -> bool:
        home = self._home(room)
        with as_venue_error(self.client):
            return _may_read_back(home, await home.guild.fetch_member(int(answerable_for(account))))

    async def threads(self, room: Room, limit: int) -> Threads:
        if room.parent or not isinstance(home := self._home(room), discord.TextChannel | discord.ForumChannel):
            return Threads()
        active = sorted(home.threads, key=lambda thread: -(thread.last_message_id or thread.id))
        archived, failure = [], None
        try:
            with as_venue_error(self.client):
                archived = [thread async for thread in home.archived_threads(limit=limit)]
        except VenueError as error:
            failure = error
        public = {thread.id: thread for thread in (*active, *archived) if not thread.is_private()}
        return Threads([describe_room(thread) for thread in public.values()][:limit], failure)

    async def latest(self, room: Room, limit: int, *, only_pins: bool = False) -> Stretch:
        if isinstance(home := self._home(room), discord.ForumChannel) and not room.parent:
            return Stretch()
        channel = self.client.get_partial_messageable(int(room.id), guild_id=home.guild.id)
        with as_venue_error(self.client):
            pages = channel.pins(limit=limit) if only_pins else channel.history(limit=limit)
            found: list[discord.Message] = [message async for message in pages]
            found.sort(key=lambda message: message.id)
            is_closed = _is_closed(home, in_thread=room.parent is not None)
            messages = [await self._written(one, room, is_closed) for one in found if is_quotable(one)]
            opener = await self._opener(room, found) if room.parent and found else None
        return Stretch(messages, len(found) < limit, opener)

    async def _opener(self, thread: Room, known: list[discord.Message]) -> Written | None:
        """A forum post holds its first message. Any other thread's is in the channel, if it grew from one."""
        home = self._home(thread)
        room = thread if isinstance(home, discord.ForumChannel) else describe_room(home)
        message = next((one for one in known if str(one.id) == thread.id and is_quotable(one)), None)
        with suppress(discord.NotFound):
            channel = self.client.get_partial_messageable(int(room.id), guild_id=home.guild.id)
            if is_quotable(message := message or await channel.fetch_message(int(thread.id))):
                return await self._written(message, room, _is_closed(home, in_thread=False))
        return None

    async def _written(self, message: discord.Message, room: Room, is_closed: bool) -> Written:
        event, home = self.translator.event(message, room), self._home(room)
        edited_at = message.edited_at.timestamp() if message.edited_at else 0
        if message.author.bot or message.webhook_id:
            return Written(event, is_closed or message.pinned, edited_at)
        # History comes without roles. Whoever wrote in a closed channel and has since left was of the staff.
        member = await self._member(home.guild, message.author.id)
        return Written(event, _is_staff(home.permissions_for(member)) if member else is_closed, edited_at)

    async def _member(self, guild: discord.Guild, account: int) -> discord.Member | None:
        with suppress(KeyError):
            return self._members[guild.id, account]
        member = None
        with suppress(discord.NotFound):
            member = await guild.fetch_member(account)
        self._members[guild.id, account] = member
        return member

    def _guild(self, server: str) -> discord.Guild:
        if not (guild := self.client.get_guild(int(server))) or guild.unavailable:
            raise VenueDownError("The server is out of reach.")
        return guild

    def _home(self, room: Room) -> Home:
        """Checked here, since without the right to read history Discord shows an empty room and no error."""
        home = self._guild(room.server).get_channel(int(room.parent or room.id))
        if not isinstance(home, Home) or not _may_read_back(home, home.guild.me):
            raise VenueError("The bot may not read that channel's history.")
        return home


def _may_read_back(home: Home, member: discord.Member) -> bool:
    allowed = home.permissions_for(member)
    return allowed.view_channel and allowed.read_message_history


def _is_staff(allowed: discord.Permissions) -> bool:
    return allowed.manage_guild or allowed.manage_messages


def _is_closed(home: Home, *, in_thread: bool) -> bool:
    """Whether no role but the staff's and the bots' may write there."""
    roles = (home.permissions_for(role) for role in home.guild.roles if not role.is_bot_managed())
    return not any(
        one.view_channel and (one.send_messages_in_threads if in_thread else one.send_messages) and not _is_staff(one)
        for one in roles
    )
