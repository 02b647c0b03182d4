"""The way out to Discord. discord.py already retries what is safe to retry; another layer could post twice."""

import asyncio
import io
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import discord
import structlog
from cachetools import LRUCache
from discord.utils import MISSING

from bot.controls.members import Member
from bot.events import Room
from bot.venue import Face, File, Post, VenueError
from cogs.archive import DiscordArchive
from cogs.components import view_of
from cogs.faces import Faces
from cogs.failures import Code, as_venue_error, describe
from cogs.framing import TEXT_LIMIT, frame, in_small_print
from cogs.history import DiscordHistory, is_message_id
from cogs.linking import linked
from cogs.members import Members
from cogs.rooms import Rooms
from cogs.translator import Translator
from cogs.webhooks import Webhooks, can_wear

log = structlog.get_logger()

NO_PINGS = discord.AllowedMentions.none()
TYPING_RENEWAL_SECONDS = 8  # Discord shows it for ten
REMEMBERED_POSTS = 2000


class DiscordVenue(DiscordHistory):
    _client: discord.AutoShardedClient
    max_length = TEXT_LIMIT
    seconds_between_edits = 1.2  # Discord allows about five in five seconds

    def __init__(
        self, client: discord.AutoShardedClient, rooms: Rooms, webhooks: Webhooks, translator: Translator
    ) -> None:
        super().__init__(client, translator)
        self._rooms = rooms
        self._webhooks = webhooks
        self._faces = Faces(client)
        self._members = Members(client, rooms)
        self.archive = DiscordArchive(client, rooms, translator)
        self._senders: LRUCache[int, discord.Webhook | None] = LRUCache(REMEMBERED_POSTS)  # None: a plain post

    def serves(self, server: str) -> bool:
        if not server.removeprefix("dm:").isdecimal():
            return False
        return self._client.shard_ids is None or self.shard_of(server) in self._client.shard_ids

    def shard_of(self, server: str) -> int:
        """DMs arrive on the first."""
        return (int(server) >> 22) % (self._client.shard_count or 1) if server.isdecimal() else 0

    def room(self, room_id: str) -> Room | None:
        return self._rooms.get(int(room_id)) if room_id.isdecimal() else None  # the terminal may share our store

    async def member(self, server: str, account: str, *, max_age: float = 0) -> Member | None:
        return await self._members.get(server, account, max_age) if self.serves(server) else None

    @asynccontextmanager
    async def typing(self, room: Room) -> AsyncIterator[None]:
        if home := self._channels.home(room):
            self._webhooks.prepare(home)
        indicator = asyncio.create_task(self._keep_typing(room))
        try:
            yield
        finally:
            indicator.cancel()

    async def post(self, room: Room, post: Post) -> str:
        if post.ping and not post.ping.isdecimal():  # a proxied character whose account is not known
            post = replace(post, ping=None)
        # A webhook would post even where the moderators have silenced the bot.
        if not self._channels.may_speak(room):
            raise VenueError("The bot has no permission to send messages here.")
        with as_venue_error(self._client):
            post_id = await self._post_as(post.face, room, post) if post.face else None
            return str(post_id or await self._post_plainly(room, post))

    async def edit(self, room: Room, post_id: str, post: Post) -> None:
        attachments, view = uploads(post.files) or MISSING, view_of(post.buttons)
        with as_venue_error(self._client, unless=(Code.BAD_FIELD,) if post.buttons else ()):
            if webhook := await self._sender(room, int(post_id)):
                await webhook.edit_message(
                    int(post_id),
                    content=frame(self._text(room, post), answering=self._link(room, post)),
                    attachments=attachments,
                    view=view,
                    thread=_thread(room),
                    allowed_mentions=NO_PINGS,
                )
            else:
                await self._channels.message(room, post_id).edit(
                    content=self._plain_text(room, post), attachments=attachments, view=view, allowed_mentions=NO_PINGS
                )
            return
        await self.edit(room, post_id, replace(post, buttons=()))  # not every webhook may have them

    async def delete(self, room: Room, post_id: str) -> None:
        with as_venue_error(self._client, unless=(Code.UNKNOWN_MESSAGE, Code.UNKNOWN_CHANNEL)):
            if webhook := await self._sender(room, int(post_id)):
                await webhook.delete_message(int(post_id), thread=_thread(room))
            else:
                await self._channels.message(room, post_id).delete()

    async def react(self, room: Room, event_id: str, emoji: str) -> None:
        if not is_message_id(event_id):
            raise VenueError("That is no Discord message.")
        with as_venue_error(self._client):
            await self._channels.message(room, event_id).add_reaction(emoji)

    async def dm(self, account: str, post: Post) -> None:
        if not account.isdecimal():
            raise VenueError("That is no Discord account.")
        with as_venue_error(self._client):
            channel = await self._client.create_dm(discord.Object(account))
            await self._post_plainly(self._rooms.dm(channel.id, int(account)), post)

    async def _post_as(self, face: Face, room: Room, post: Post) -> int | None:
        """Post through the webhook. None means that this cannot be done, and that nothing was posted."""
        if not can_wear(face) or not (home := self._channels.home(room)):
            return None
        for _attempt in ("known webhook", "its replacement"):
            if not (webhook := await self._webhooks.get(home)):
                break
            try:
                message = await webhook.send(
                    frame(self._text(room, post), answering=self._link(room, post)),
                    username=face.name,
                    avatar_url=await self._faces.address(face),
                    files=uploads(post.files),
                    view=view_of(post.buttons) or MISSING,
                    thread=_thread(room),
                    allowed_mentions=_pings(post),
                    wait=True,
                )
            except discord.HTTPException as refusal:
                if refusal.code == Code.BAD_FIELD and post.buttons:  # the face matters more
                    return await self._post_as(face, room, replace(post, buttons=()))
                if refusal.code == Code.BAD_FIELD:
                    log.warning("webhook.face_refused", room=room.id, persona=face.name, error=describe(refusal))
                    break
                if refusal.code not in (Code.UNKNOWN_WEBHOOK, Code.BAD_WEBHOOK_TOKEN):
                    raise
                self._webhooks.discard(home, webhook)
            else:
                self._senders[message.id] = webhook
                return message.id
        return None

    async def _post_plainly(self, room: Room, post: Post) -> int:
        reference = None
        if post.reply_to and is_message_id(post.reply_to) and self._channels.may_read_back(room):
            reference = self._channels.message(room, post.reply_to).to_reference(fail_if_not_exists=False)
        message = await self._channels.of(room).send(
            self._plain_text(room, post),
            files=uploads(post.files),
            view=view_of(post.buttons),  # type: ignore[arg-type]
            reference=reference,  # type: ignore[arg-type]  # None is its default, though no overload says so
            allowed_mentions=_pings(post),
        )
        self._senders[message.id] = None
        return message.id

    def _text(self, room: Room, post: Post) -> str:
        text = in_small_print(post.text) if post.is_small_print else post.text
        if post.face and (guild := self._channels.guild(room)):
            text = linked(text, guild, room, TEXT_LIMIT - len(post.footnote))
        ping = f"<@{post.ping}>" if post.ping else ""
        return "\n".join(filter(None, [text, in_small_print(f"{ping} {post.footnote}")]))

    def _plain_text(self, room: Room, post: Post) -> str:
        link = None if self._channels.may_read_back(room) else self._link(room, post)
        return frame(self._text(room, post), speaker=post.face.name if post.face else None, answering=link)

    def _link(self, room: Room, post: Post) -> str | None:
        return self.link_to(room, post.reply_to) if post.reply_to and is_message_id(post.reply_to) else None

    async def _sender(self, room: Room, post_id: int) -> discord.Webhook | None:
        """The webhook that made a post of ours, which alone can change it; None for a plain post."""
        if post_id in self._senders:
            return self._senders[post_id]
        message = await self._channels.of(room).fetch_message(post_id)
        if message.author == self._client.user:
            return None
        home = self._channels.home(room) if message.webhook_id else None
        webhook = await self._webhooks.get(home) if home else None
        if not webhook or webhook.id != message.webhook_id:
            raise VenueError("That post is not ours, or the webhook that made it is out of reach.")
        return webhook

    async def _keep_typing(self, room: Room) -> None:
        with suppress(VenueError), as_venue_error(self._client):
            while self._channels.may_speak(room):
                await self._channels.of(room).typing()
                await asyncio.sleep(TYPING_RENEWAL_SECONDS)


def _pings(post: Post) -> discord.AllowedMentions:
    return NO_PINGS.merge(discord.AllowedMentions(users=[discord.Object(post.ping)])) if post.ping else NO_PINGS


def _thread(room: Room) -> discord.abc.Snowflake:
    return discord.Object(room.id) if room.parent else MISSING


def uploads(files: Iterable[File]) -> list[discord.File]:
    return [discord.File(io.BytesIO(file.data), file.name) for file in files]
