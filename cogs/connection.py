"""Logging in and staying connected, with a plain explanation where that cannot work."""

import discord
import structlog

from bot.errors import ConfigError
from cogs.client import PERMISSIONS
from cogs.failures import FAILURES, describe

log = structlog.get_logger()

PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = (
    f"Discord does not accept DISCORD_TOKEN. Open your application at {PORTAL}, choose Bot, then Reset Token, "
    "and put the new token in .env."
)
NO_INTENT = (
    f"The bot cannot read messages, because its Message Content intent is off. Open your application at {PORTAL}, "
    "choose Bot, and switch on Message Content Intent."
)
BAD_SHARDS = "Discord does not accept these shards. Raise SHARD_COUNT, or unset it and SHARD_IDS to let Discord choose."
CLOSE_CODES = {4004: BAD_TOKEN, 4010: BAD_SHARDS, 4011: BAD_SHARDS, 4014: NO_INTENT}


async def stay_connected(client: discord.Client, token: str) -> None:
    """Run until cancelled. discord.py rides out a lost connection by itself; what it gives up on is a ConfigError."""
    if not can_be_sent(token):
        raise ConfigError(BAD_TOKEN)
    try:
        await client.login(token)
        assert client.application
        if not has_content_intent(client.application):
            raise ConfigError(NO_INTENT)
        log.info("discord.invite", link=discord.utils.oauth_url(client.application.id, permissions=PERMISSIONS))
        await client.connect()
    except FAILURES as failure:
        raise ConfigError(explain(failure)) from None


def can_be_sent(token: str) -> bool:
    """As a header."""
    return token.isascii() and token.isprintable()


def has_content_intent(application: discord.AppInfo) -> bool:
    return application.flags.gateway_message_content or application.flags.gateway_message_content_limited


def explain(failure: Exception) -> str:
    match failure:
        case discord.LoginFailure():
            return BAD_TOKEN
        case discord.PrivilegedIntentsRequired():
            return NO_INTENT
        case discord.ConnectionClosed(code=code) if code in CLOSE_CODES:
            return CLOSE_CODES[code]
    cause = f"HTTP {failure.status}" if isinstance(failure, discord.HTTPException) else describe(failure)
    return f"Could not reach Discord ({cause}). Check the network and https://discordstatus.com, then start again."
