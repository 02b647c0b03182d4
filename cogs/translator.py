"""Messages as Events. This runs for every line of chat, so the common case does as little as it can."""

from functools import lru_cache

import discord
from discord.utils import DISCORD_EPOCH

from bot.events import Attachment, Author, Event, Room, Shown
from cogs import markup
from cogs.extras import extras_of, noted
from cogs.framing import unframe
from cogs.webhooks import Webhooks

_CONVERSATION = (discord.MessageType.default, discord.MessageType.reply)
_COMMAND_ANSWERS = (discord.MessageType.chat_input_command, discord.MessageType.context_menu_command)
_PROXY_APPLICATIONS = (466378653216014359, 431544605209788416)  # PluralKit and Tupperbox
_MANAGING = discord.Permissions(manage_guild=True, administrator=True).value


def is_conversation(message: discord.Message) -> bool:
    """Join notices, pins, boosts and the like are not."""
    return message.type in _CONVERSATION


def is_quotable(message: discord.Message) -> bool:
    """So is a bot's answer to a command."""
    return message.type in _CONVERSATION or message.type in _COMMAND_ANSWERS


def answers_a_command(message: discord.Message) -> bool:
    """Such a message comes through a webhook, but is the bot's own and no repost."""
    return message.type in _COMMAND_ANSWERS or message.interaction_metadata is not None


class Translator:
    def __init__(self, client: discord.Client, webhooks: Webhooks) -> None:
        self._client = client
        self._webhooks = webhooks

    def is_ours(self, message: discord.Message) -> bool:
        if message.webhook_id is None:
            return message.author.id == self._me.id
        return message.application_id == self._client.application_id or self._webhooks.owns(message.webhook_id)

    def event(self, message: discord.Message, room: Room) -> Event:
        content, event_id, shown = message.content, str(message.id), tuple[Shown, ...]()
        if (message.author.bot or message.webhook_id is not None) and self.is_ours(message):
            speaker, content = unframe(content, labelled=message.webhook_id is None)
            author = author_of(message.author, speaker, is_bot=True)
        else:
            is_webhook = message.webhook_id is not None and not answers_a_command(message)
            is_bot = message.author.bot
            author = (
                _reposter(message, room)
                if is_webhook
                else author_of(message.author, is_bot=is_bot, is_other_bot=is_bot)
            )
            if message.embeds or message.message_snapshots or message.components or message.poll is not None:
                shown = self._shown(message)
        text, pings_bot, pinged = markup.read(content, message, self._me)
        if message.stickers:
            text = "\n".join(filter(None, [text, *noted(message.stickers)]))
        if event_id == room.id and room.parent:  # a thread has the id of its first message
            shown = (Shown("thread title", room.name), *shown)

        reply_to = quote = None
        # Forwards and crossposts have a reference too.
        if (reference := message.reference) and message.type is discord.MessageType.reply and reference.message_id:
            reply_to = str(reference.message_id)
            if isinstance(reference.resolved, discord.Message) and is_quotable(reference.resolved):
                quote = self.event(reference.resolved, room)

        return Event(
            id=event_id,
            room=room,
            author=author,
            at=((message.id >> 22) + DISCORD_EPOCH) / 1000,
            text=text,
            reply_to=reply_to,
            quote=quote,
            pings_bot=pings_bot,
            pinged=pinged,
            attachments=_attachments(message) if message.attachments or message.message_snapshots else (),
            shown=shown,
        )

    @property
    def _me(self) -> discord.ClientUser:
        assert self._client.user, "messages arrive only after logging in"
        return self._client.user

    def _shown(self, message: discord.Message) -> tuple[Shown, ...]:
        """These are somebody else's words, so their pings address nobody."""
        return tuple(extras_of(message, lambda text: markup.read(text, message, self._me, addresses_us=False).text))


def author_of(
    account: discord.User | discord.Member,
    speaker: str | None = None,
    *,
    is_bot: bool = False,
    is_other_bot: bool = False,
) -> Author:
    roles, permissions = [], 0
    if isinstance(account, discord.Member):  # and not of a DM, a webhook, or history, which Discord sends without roles
        # `guild_permissions` would look up and sort the roles a second time.
        guild = account.guild
        permissions = _MANAGING if account.id == guild.owner_id else 0
        for role in account.roles:
            permissions |= role.permissions.value
            if role.id != guild.id:
                roles.append(role.id)
    return _author(account.id, speaker or account.display_name, tuple(roles), permissions, is_bot, is_other_bot)


@lru_cache(20_000)
def _author(
    account: int, name: str, roles: tuple[int, ...], permissions: int, is_bot: bool, is_other_bot: bool
) -> Author:
    """One object for all of somebody's lines, where each would take more memory than its text."""
    return Author(
        id=str(account),
        name=name,
        is_bot=is_bot,
        is_other_bot=is_other_bot,
        is_manager=bool(permissions & _MANAGING),
        is_moderator=bool(permissions & discord.Permissions.manage_messages.flag),
        roles=frozenset(map(str, roles)),
    )


def _reposter(message: discord.Message, room: Room) -> Author:
    """The engine finds out by matching whether a webhook is a proxy. A known proxy speaks for a person regardless."""
    name = message.author.name.replace("\u200a", "").rstrip("\u17b5")  # added to get past Discord's rules on names
    if message.application_id in _PROXY_APPLICATIONS:
        return Author(id=f"proxy:{room.server}", name=name, character=name)
    return Author(id=str(message.author.id), name=name, character=name, is_bot=True, is_other_bot=True)


def _attachments(message: discord.Message) -> tuple[Attachment, ...]:
    """A voice message that is forwarded is somebody else's voice, and so only a file."""
    own = (_attachment(file, file.duration if file.is_voice_message() else None) for file in message.attachments)
    return (*own, *(_attachment(file) for forward in message.message_snapshots for file in forward.attachments))


def _attachment(file: discord.Attachment, seconds: float | None = None) -> Attachment:
    media_type = (file.content_type or "application/octet-stream").partition(";")[0]
    return Attachment(name=file.filename, media_type=media_type, size=file.size, url=file.url, spoken_seconds=seconds)
