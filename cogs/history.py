"""The half of the venue that reads: a room's recent messages, and their files."""

from collections.abc import Collection

import discord

from bot.events import Attachment, Event, Room
from cogs.channels import Channels
from cogs.failures import Code, as_venue_error
from cogs.framing import jump_link
from cogs.translator import Translator, is_conversation, is_quotable

PAGE = 100  # the most messages that one call gives


def is_message_id(event_id: str) -> bool:
    """An event that is not chat may have an id that Discord has never seen."""
    return event_id.isdecimal() and int(event_id) < 2**63


class DiscordHistory:
    def __init__(self, client: discord.Client, translator: Translator) -> None:
        self._client = client
        self._channels = Channels(client)
        self._translator = translator

    async def history(self, room: Room, *, limit: int, before: str | None = None) -> list[Event]:
        end = discord.Object(before) if before and is_message_id(before) else None
        with as_venue_error(self._client):
            pages = self._channels.of(room).history(limit=limit, before=end)
            messages = [message async for message in pages if self._is_heard(message)]
        return [self._translator.event(message, room) for message in reversed(messages)]

    async def message(self, room: Room, event_id: str) -> Event | None:
        if not is_message_id(event_id):
            return None
        with as_venue_error(self._client, unless=(Code.UNKNOWN_MESSAGE,)):
            if is_conversation(message := await self._channels.of(room).fetch_message(int(event_id))):
                return self._translator.event(message, room)
        return None

    def link_to(self, room: Room, event_id: str) -> str:
        return jump_link("@me" if room.is_dm else room.server, room.id, event_id)

    async def opener(self, room: Room) -> Event | None:
        """A forum post holds its first message. Any other thread's is in the parent channel, if it grew from one."""
        home = self._channels.home(room)
        channel = home if isinstance(home, discord.TextChannel) else self._channels.of(room)
        with as_venue_error(self._client, unless=(Code.UNKNOWN_MESSAGE, Code.NO_ACCESS)):
            if is_quotable(message := await channel.fetch_message(int(room.id))):
                return self._translator.event(message, room)
        return None

    async def has_posted(self, room: Room | None, account: str, footnote: str, since: float) -> bool:
        with as_venue_error(self._client):
            if not (room or account.isdecimal()):
                return False
            channel = self._channels.of(room) if room else await self._client.create_dm(discord.Object(account))
            page = [message async for message in channel.history(limit=PAGE)]
        ours = (one for one in page if self._translator.is_ours(one) and one.created_at.timestamp() >= since)
        return any(one.content.endswith(footnote or f"<@{account}>") for one in ours)

    async def changed_among(self, room: Room, event_ids: Collection[str]) -> dict[str, Event | None]:
        """As far back as one page reaches."""
        if not self._channels.may_read_back(room):  # without the right to read history, Discord shows an empty room
            return {}
        with as_venue_error(self._client):
            page = {message.id: message async for message in self._channels.of(room).history(limit=PAGE)}
        oldest = min(page) if len(page) == PAGE else int(room.id)  # a thread's first message may be in its parent
        gone = [one for one in event_ids if is_message_id(one) and int(one) > oldest and int(one) not in page]
        edited = (one for one in page.values() if one.edited_at and str(one.id) in event_ids)
        return dict.fromkeys(gone) | {str(one.id): self._translator.event(one, room) for one in edited}

    async def read(self, attachment: Attachment) -> bytes:
        with as_venue_error(self._client):
            return await self._client.http.get_from_cdn(attachment.url)

    def _is_heard(self, message: discord.Message) -> bool:
        return is_conversation(message) or (is_quotable(message) and not self._translator.is_ours(message))
