"""The table of commands, in the form in which Discord stores it."""

from collections.abc import Iterable, Sequence
from textwrap import shorten
from typing import Any

from discord import AppCommandOptionType as OptionType
from discord import AppCommandType, ChannelType, Permissions

from bot.controls import Command, Parameter, RoomId
from bot.events import Attachment
from bot.personas import Persona

Json = dict[str, Any]

DESCRIPTION_LIMIT = 100
TEXT_OPTION_LIMIT = 6000

_IN_SERVERS_AND_OUR_DMS = {"contexts": [0, 1], "integration_types": [0]}
_PERMISSIONS = {"manager": Permissions(manage_guild=True), "moderator": Permissions(manage_messages=True)}
_TYPES: dict[type, OptionType] = {
    int: OptionType.integer,
    float: OptionType.number,
    bool: OptionType.boolean,
    Attachment: OptionType.attachment,
    RoomId: OptionType.channel,
}
_WRITTEN_IN = ("text", "news", "forum", "media", "news_thread", "public_thread", "private_thread")


def define(commands: Sequence[Command]) -> list[Json]:
    """A slash command for each first word of a path, and an entry for each message menu."""
    slashes = [
        _branch(name, members, depth=1) | _top_level(AppCommandType.chat_input, members)
        for name, members in _by_word(commands, 0).items()
    ]
    menus = [{"name": one.menu} | _top_level(AppCommandType.message, [one]) for one in commands if one.menu]
    return slashes + menus


def _top_level(kind: AppCommandType, members: Sequence[Command]) -> Json:
    # Discord hides a whole name or none of it, so a group of mixed ranks stays in everybody's sight.
    rank, *others = {member.rank for member in members}
    needed = None if others else _PERMISSIONS.get(rank)
    permissions = str(needed.value) if needed else None
    return {"type": kind.value, "default_member_permissions": permissions, **_IN_SERVERS_AND_OUR_DMS}


def _by_word(commands: Iterable[Command], index: int) -> dict[str, list[Command]]:
    groups: dict[str, list[Command]] = {}
    for command in commands:
        groups.setdefault(command.path.split()[index], []).append(command)
    return groups


def _branch(name: str, members: Sequence[Command], depth: int) -> Json:
    if leaf := next((member for member in members if len(member.path.split()) == depth), None):
        if len(members) > 1:
            raise ValueError(f"Discord does not let /{leaf.path} be both a command and a group. Rename one.")
        offered = (one for one in leaf.parameters if not (one.option.in_form or one.option.for_programs))
        required_first = sorted(offered, key=lambda parameter: not parameter.is_required)
        kind, about, options = OptionType.subcommand, leaf.help, [_option(one) for one in required_first]
    else:
        options = [_branch(word, below, depth + 1) for word, below in _by_word(members, depth).items()]
        kind, about = OptionType.subcommand_group, ", ".join(option["name"] for option in options)
    return {"type": kind.value, "name": name, "description": _description(about or name), "options": options}


def _option(parameter: Parameter) -> Json:
    option = parameter.option
    completes = parameter.type is Persona or parameter.suggest is not None
    # Suggestions are text, even those for a number.
    kind = OptionType.string if completes else _TYPES.get(parameter.type, OptionType.string)
    fields: Json = {
        "type": kind.value,
        "name": parameter.name,
        "description": _description(option.help or parameter.name),
        "required": parameter.is_required,
    }
    if parameter.choices:
        fields["choices"] = [{"name": choice, "value": choice} for choice in parameter.choices]
    elif completes:
        fields["autocomplete"] = True
    if kind in (OptionType.integer, OptionType.number):
        fields |= {"min_value": option.least, "max_value": option.most}
    elif kind is OptionType.channel:
        fields["channel_types"] = [ChannelType[name].value for name in _WRITTEN_IN]
    elif parameter.type is str and option.most:
        fields["max_length"] = min(option.most, TEXT_OPTION_LIMIT)
    return {key: value for key, value in fields.items() if value is not None}


def _description(text: str) -> str:
    return shorten(text, DESCRIPTION_LIMIT, placeholder="…")
