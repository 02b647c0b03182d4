"""Discord's part of the doctor. It uses REST only, so it is safe beside a running bot."""

from collections.abc import AsyncIterator

import discord

from bot.operations.checks import CheckResult
from bot.settings import Settings
from cogs.client import PERMISSIONS
from cogs.connection import BAD_TOKEN, NO_INTENT, PORTAL, can_be_sent, explain, has_content_intent
from cogs.failures import FAILURES

MAX_CHANNELS_NAMED = 5
PUBLIC = (
    f"It is on, so anybody can add the bot and spend your tokens. Open your application at {PORTAL}, set "
    "Installation > Install Link to None, then switch Bot > Public Bot off. Or set ALLOWED_SERVERS."
)
TWO_FACTOR = (
    "It requires two-factor authentication (2FA) of moderators, so Discord refuses the bot its webhooks, and personas "
    "have no faces of their own. Switch 2FA on for the Discord account that owns the application."
)


async def examine_discord(settings: Settings) -> AsyncIterator[CheckResult]:
    if not settings.discord_token:
        yield CheckResult(
            "note", "Token", "DISCORD_TOKEN is empty, so the bot cannot join Discord. `hearthside init` has the steps."
        )
        return
    token = settings.discord_token.get_secret_value()
    if not can_be_sent(token):
        yield CheckResult("FAIL", "Token", BAD_TOKEN)
        return
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # we never join a call
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        try:
            await client.login(token)
            assert client.application and client.user
            yield CheckResult("ok", "Token", f"belongs to {client.user.name}")
            yield _intent(client.application)
            yield _publicity(client.application, settings)
            invite = discord.utils.oauth_url(client.application.id, permissions=PERMISSIONS)
            guilds = [guild async for guild in client.fetch_guilds(limit=None)]
            if not guilds:
                yield CheckResult("note", "Servers", f"The bot is in none yet. Invite it: {invite}")
            for guild in guilds:
                yield await _server(client, guild, invite, settings)
        except FAILURES as failure:
            yield CheckResult("FAIL", "Discord", explain(failure))


def _intent(application: discord.AppInfo) -> CheckResult:
    if has_content_intent(application):
        return CheckResult("ok", "Message Content intent", "on")
    return CheckResult("FAIL", "Message Content intent", NO_INTENT)


def _publicity(application: discord.AppInfo, settings: Settings) -> CheckResult:
    if not application.bot_public:
        return CheckResult("ok", "Public Bot", "off")
    if settings.allowed_servers:
        return CheckResult("ok", "Public Bot", "on, but only ALLOWED_SERVERS are served")
    return CheckResult("note", "Public Bot", PUBLIC)


async def _server(client: discord.Client, listed: discord.Guild, invite: str, settings: Settings) -> CheckResult:
    assert client.user
    subject = f"Server {listed.name}"
    if not settings.allows_server(str(listed.id)):
        return CheckResult("note", subject, f"It is ignored. To serve it, add {listed.id} to ALLOWED_SERVERS.")
    try:
        guild = await client.fetch_guild(listed.id)  # the list comes without roles
        me, channels = await guild.fetch_member(client.user.id), await guild.fetch_channels()
    except FAILURES as failure:
        return CheckResult("FAIL", subject, explain(failure))
    if guild.mfa_level is discord.MFALevel.require_2fa and not client.user.mfa_enabled:  # no permission shows this
        return CheckResult("FAIL", subject, TWO_FACTOR)
    held = [(channel.name, channel.permissions_for(me)) for channel in channels if _is_for_chat(channel)]
    # A channel may grant what the role lacks, and that is a fair way to keep a bot in a few rooms.
    if not any(permissions >= PERMISSIONS for _, permissions in held):
        if lacking := _lacking(me.guild_permissions):
            return CheckResult("FAIL", subject, f"The bot lacks {lacking}. Edit its role, or invite it again: {invite}")
        return CheckResult("FAIL", subject, "No channel lets the bot do all it needs. See Edit Channel > Permissions.")
    gaps = [f"#{name} ({lacking})" for name, has in held if has.view_channel and (lacking := _lacking(has))]
    if gaps:
        named = ", ".join(gaps[:MAX_CHANNELS_NAMED]) + (" and more" if len(gaps) > MAX_CHANNELS_NAMED else "")
        return CheckResult("note", subject, f"Permissions are missing in {named}. See Edit Channel > Permissions.")
    return CheckResult("ok", subject, "has every permission in the channels that it can see")


def _is_for_chat(channel: discord.abc.GuildChannel) -> bool:
    return isinstance(channel, discord.TextChannel | discord.ForumChannel)


def _lacking(held: discord.Permissions) -> str:
    """In the words of Discord's settings, which no longer say Read Messages."""
    names = (name for name, is_lacking in PERMISSIONS & ~held if is_lacking)
    return ", ".join(name.replace("read_messages", "view_channel").replace("_", " ").title() for name in names)
