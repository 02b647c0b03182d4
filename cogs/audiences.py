"""Discord's view permissions, restated as an Audience. Owners and administrators, who see everything, are left out."""

from collections.abc import Iterable
from dataclasses import replace

import discord
from discord.abc import GuildChannel, Snowflake

from bot.audience import EVERYONE, PRIVATE, Audience, Grant


def audience_of(channel: GuildChannel | discord.Thread) -> Audience:
    if isinstance(channel, discord.Thread):
        inherited = audience_of(channel.parent) if channel.parent else PRIVATE
        return replace(inherited, sealed=True) if channel.is_private() else inherited

    guild, overwrites = channel.guild, channel.overwrites
    views = {target: overwrite.view_channel for target, overwrite in overwrites.items()}
    roles = {target: view for target, view in views.items() if _is_role(target) and target.id != guild.id}
    members = {target: view for target, view in views.items() if not _is_role(target)}
    grants = [
        Grant(allow, _ids(target for target, view in tier.items() if view is allow))
        for tier in (members, roles)
        for allow in (True, False)
    ]
    grants.append(Grant(True, _base_holders(guild, views.get(guild.default_role))))
    # A voice channel's chat also needs Connect, and grants cannot say "both".
    gated = isinstance(channel, discord.VoiceChannel | discord.StageChannel) and any(
        overwrite.connect is False for overwrite in overwrites.values()
    )
    return Audience(tuple(grant for grant in grants if grant.holders), sealed=gated)


def _base_holders(guild: discord.Guild, everyone_overwrite: bool | None) -> frozenset[str]:
    """Who can read when no overwrite names them or one of their roles."""
    if everyone_overwrite is not None:
        return frozenset({EVERYONE} if everyone_overwrite else ())
    if guild.default_role and guild.default_role.permissions.view_channel:  # absent while a server is unavailable
        return frozenset({EVERYONE})
    return _ids(role for role in guild.roles if role.permissions.view_channel)


def _is_role(target: Snowflake) -> bool:
    return isinstance(target, discord.Role) or (isinstance(target, discord.Object) and target.type is discord.Role)


def _ids(holders: Iterable[Snowflake]) -> frozenset[str]:
    return frozenset(str(holder.id) for holder in holders)
