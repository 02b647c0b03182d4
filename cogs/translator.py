"""Messages as Events. This runs for every line of chat, so the common case does as little as it can."""

from collections.abc import Iterable

import discord
from discord.utils import DISCORD_EPOCH

from bot.events import Attachment, Author, Event, Room
from cogs import markup
from cogs.framing import unframe
from cogs.webhooks import Webhooks

_CONVERSATION = (discord.MessageType.default, discord.MessageType.reply)
_PROXY_APPLICATIONS = (466378653216014359, 431544605209788416)  # PluralKit and Tupperbox
_MANAGING = discord.Permissions(manage_guild=True, administrator=True).value


def is_conversation(message: discord.Message) -> bool:
    """Join notices, pins, boosts and the like are not."""
    return message.type in _CONVERSATION


class Translator:
    def __init__(self, client: discord.Client, webhooks: Webhooks) -> None:
        self._client = client
        self._webhooks = webhooks

    def is_ours(self, message: discord.Message) -> bool:
        if message.webhook_id is None:
            return message.author.id == self._me.id
        return message.application_id == self._client.application_id or self._webhooks.owns(message.webhook_id)

    def event(self, message: discord.Message, room: Room) -> Event:
        speaker, content = None, message.content
        is_bot = message.author.bot or message.webhook_id is not None
        is_foreign_webhook = message.webhook_id is not None
        if is_bot and self.is_ours(message):
            is_foreign_webhook = False
            speaker, content = unframe(content, labelled=message.webhook_id is None)
        text, pings_bot, pinged = markup.read(content, message, self._me)
        attachments = message.attachments

        if message.stickers or message.message_snapshots:
            forwards = message.message_snapshots
            parts = [*(self._quoted(forward, message) for forward in forwards), text, *_noted(message.stickers)]
            text = "\n".join(filter(None, parts))
            attachments = [*attachments, *(file for forward in forwards for file in forward.attachments)]

        reply_to = quote = None
        # Forwards and crossposts have a reference too.
        if (reference := message.reference) and message.type is discord.MessageType.reply and reference.message_id:
            reply_to = str(reference.message_id)
            if isinstance(reference.resolved, discord.Message) and is_conversation(reference.resolved):
                quote = self.event(reference.resolved, room)

        return Event(
            id=str(message.id),
            room=room,
            author=_reposter(message, room)
            if is_foreign_webhook
            else author_of(message.author, speaker, is_bot=is_bot),
            at=((message.id >> 22) + DISCORD_EPOCH) / 1000,
            text=text,
            reply_to=reply_to,
            quote=quote,
            pings_bot=pings_bot,
            pinged=pinged,
            attachments=tuple(map(_attachment, attachments)) if attachments else (),
        )

    @property
    def _me(self) -> discord.ClientUser:
        assert self._client.user, "messages arrive only after logging in"
        return self._client.user

    def _quoted(self, forward: discord.MessageSnapshot, message: discord.Message) -> str:
        """A forward is somebody else's words, so its pings address nobody."""
        text = markup.read(forward.content, message, self._me, addresses_us=False).text
        return "\n".join(f"> {line}" for line in (*text.splitlines(), *_noted(forward.stickers)))


def author_of(account: discord.User | discord.Member, speaker: str | None = None, *, is_bot: bool = False) -> Author:
    name = speaker or account.display_name
    if not isinstance(account, discord.Member):  # a DM, a webhook, or history, which Discord sends without roles
        return Author(id=str(account.id), name=name, is_bot=is_bot)
    # `guild_permissions` would look up and sort the roles a second time.
    guild, roles, permissions = account.guild, [], 0
    for role in account.roles:
        permissions |= role.permissions.value
        if role.id != guild.id:
            roles.append(str(role.id))
    is_manager = bool(permissions & _MANAGING) or account.id == guild.owner_id
    return Author(id=str(account.id), name=name, is_bot=is_bot, is_manager=is_manager, roles=frozenset(roles))


def _reposter(message: discord.Message, room: Room) -> Author:
    """The engine finds out by matching whether a webhook is a proxy. A known proxy speaks for a person regardless."""
    name = message.author.name.replace("\u200a", "").rstrip("\u17b5")  # added to get past Discord's rules on names
    if message.application_id in _PROXY_APPLICATIONS:
        return Author(id=f"proxy:{room.server}", name=name, character=name)
    return Author(id=str(message.author.id), name=name, character=name, is_bot=True)


def _attachment(file: discord.Attachment) -> Attachment:
    media_type = (file.content_type or "application/octet-stream").partition(";")[0]
    return Attachment(name=file.filename, media_type=media_type, size=file.size, url=file.url)


def _noted(stickers: Iterable[discord.StickerItem]) -> list[str]:
    return [f"[sticker: {sticker.name}]" for sticker in stickers]
