"""Who may use which command, as a server set it under Integrations. Discord applies this only to its own client."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import discord
from discord import AppCommandPermissionType as Target

Rules = Mapping[tuple[int, int], bool]  # by the kind of target, and its id


@dataclass(frozen=True)
class Overrides:
    for_all: Rules = field(default_factory=dict)
    by_name: Mapping[str, Rules] = field(default_factory=dict)
    needed: Mapping[str, int] = field(default_factory=dict)  # each command's default permissions

    def allow(self, member: discord.Member, channel_id: int, permissions: discord.Permissions, path: str) -> bool:
        """A command's own rules come before those for all commands. A thread goes by its channel's id."""
        if permissions.administrator:
            return True
        own = self.by_name.get(name := path.partition(" ")[0], {})
        places = [(Target.channel.value, one) for one in (channel_id, member.guild.id - 1)]  # the last: all channels
        if not next((rules[place] for rules in (own, self.for_all) for place in places if place in rules), True):
            return False
        if (said := _about(member, own)) is not None:
            return said
        needed = self.needed.get(name, 0)
        return _about(member, self.for_all) is not False and permissions.value & needed == needed


def _about(member: discord.Member, rules: Rules) -> bool | None:
    """The member's own rule, else the kindest of their roles', else that for everybody."""
    if not rules or (Target.user.value, member.id) in rules:
        return rules.get((Target.user.value, member.id))
    everybody, *roles = (rules.get((Target.role.value, role.id)) for role in member.roles)
    return max((said for said in roles if said is not None), default=everybody)


async def fetch_overrides(client: discord.Client, guild_id: int) -> Overrides:
    assert client.application_id
    held = await client.http.get_guild_application_command_permissions(client.application_id, guild_id)
    commands = await client.http.get_global_commands(client.application_id)
    slashes = [one for one in commands if one.get("type", 1) == discord.AppCommandType.chat_input.value]
    rules: dict[int, Rules] = {
        int(one["id"]): {(rule["type"], int(rule["id"])): rule["permission"] for rule in one["permissions"]}
        for one in held
    }
    return Overrides(
        for_all=rules.get(client.application_id, {}),
        by_name={one["name"]: rules.get(int(one["id"]), {}) for one in slashes},
        needed={one["name"]: int(one.get("default_member_permissions") or 0) for one in slashes},
    )
