"""Discord's view permissions, restated as an Audience. Owners and administrators, who see everything, are left out."""

from collections.abc import Iterable
from dataclasses import replace
from sys import intern

import discord
from discord.abc import GuildChannel, _Overwrites

from bot.audience import EVERYONE, PRIVATE, Audience, Grant

_VIEW, _CONNECT = discord.Permissions.view_channel.flag, discord.Permissions.connect.flag


def audience_of(channel: GuildChannel | discord.Thread) -> Audience:
    if isinstance(channel, discord.Thread):
        inherited = audience_of(channel.parent) if channel.parent else PRIVATE
        return replace(inherited, sealed=True) if channel.is_private() else inherited

    # The public `overwrites` unpacks every permission of each, which takes a second on a large server.
    guild, overwrites = channel.guild, channel._overwrites
    views = [(one, view) for one in overwrites if (view := _says(one, _VIEW)) is not None]
    members = {one.id: view for one, view in views if one.is_member()}
    roles = {one.id: view for one, view in views if one.is_role()}
    base = _base_holders(guild, roles.pop(guild.id, None))
    grants = [
        Grant(allow, _ids(holder for holder, view in tier.items() if view is allow))
        for tier in (members, roles)
        for allow in (True, False)
    ]
    grants.append(Grant(True, base))
    # A voice channel's chat also needs Connect, and grants cannot say "both".
    gated = isinstance(channel, discord.VoiceChannel | discord.StageChannel) and any(
        _says(one, _CONNECT) is False for one in overwrites
    )
    return Audience(tuple(grant for grant in grants if grant.holders), sealed=gated)


def _says(overwrite: _Overwrites, permission: int) -> bool | None:
    return True if overwrite.allow & permission else False if overwrite.deny & permission else None


def _base_holders(guild: discord.Guild, everyone_overwrite: bool | None) -> frozenset[str]:
    """Who can read when no overwrite names them or one of their roles."""
    if everyone_overwrite is not None:
        return frozenset({EVERYONE} if everyone_overwrite else ())
    if guild.default_role and guild.default_role.permissions.view_channel:  # absent while a server is unavailable
        return frozenset({EVERYONE})
    return _ids(role.id for role in guild._roles.values() if role.permissions.view_channel)


def _ids(holders: Iterable[int]) -> frozenset[str]:
    return frozenset(intern(str(holder)) for holder in holders)  # every channel names the same roles
