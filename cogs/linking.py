"""A persona's `:emoji:` and `#channel`, as the markup that makes Discord show them. `markup` reads them back."""

import re

import discord

from bot.events import Room
from bot.speech.code import CODE
from cogs.audiences import audience_of

_NAME = re.compile(
    rf"""
      {CODE} | https?://\S+ | <[^<>\s]{{1,100}}> | \\.
    | :(?P<emoji>\w{{2,32}}):
    | (?<![\w&]) \#(?P<channel> (?: [\w-] | [^\x00-\x7f\s…—–’”。、，！？] ){{1,100}} )
    """,
    re.VERBOSE,
)


def linked(text: str, guild: discord.Guild, room: Room, limit: int) -> str:
    """Markup is longer than a name, so those that would take the text past `limit` stay as they are."""
    spare = limit - len(text)

    def link(name: re.Match[str]) -> str:
        nonlocal spare
        markup = _emoji(name["emoji"], guild) if name["emoji"] else _channel(name["channel"], guild, room)
        if not markup or len(markup) - len(name[0]) > spare:
            return name[0]
        spare -= len(markup) - len(name[0])
        return markup

    return _NAME.sub(link, text)


def _emoji(name: str, guild: discord.Guild) -> str | None:
    return next((str(emoji) for emoji in guild.emojis if emoji.name == name and emoji.is_usable()), None)


def _channel(name: str | None, guild: discord.Guild, room: Room) -> str | None:
    """A link would give away that a channel exists, so it is only to one that all who read here can see."""
    for channel in (*guild.channels, *guild.threads) if name else ():
        is_named = channel.name == name and not isinstance(channel, discord.CategoryChannel)
        if is_named and (str(channel.id) == room.id or room.audience.is_within(audience_of(channel))):
            return channel.mention
    return None
