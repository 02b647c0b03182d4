"""Whether a command can stand beside the others. Discord is the strictest front end, and refuses all for one."""

import re
from collections.abc import Collection

from bot.controls.commands import Command

MAX_WORDS, MAX_TOP_LEVEL, MAX_CHILDREN, MAX_MENUS, MAX_MENU_NAME = 3, 100, 25, 15, 32

_NAME = re.compile(r"[\w-]{1,32}")


def check_fits(command: Command, others: Collection[Command]) -> None:
    if problem := _flaw(command) or _clash(command, others):
        raise ValueError(f"/{command.path} cannot be added: {problem}.")


def _flaw(command: Command) -> str | None:
    words, parameters = command.path.split(" "), command.parameters
    for name in (*words, *(one.name for one in parameters)):
        if not _NAME.fullmatch(name) or name != name.lower():
            return f"{name!r} should be 1 to 32 lower-case letters, digits, dashes or underscores"
    if len(words) > MAX_WORDS:
        return f"a path has {MAX_WORDS} words at most"
    if max([len(parameters), *(len(one.choices) for one in parameters)]) > MAX_CHILDREN:
        return f"a command has {MAX_CHILDREN} options at most, and an option as many choices"
    if command.menu and len(command.menu) > MAX_MENU_NAME:
        return f"a menu entry has {MAX_MENU_NAME} characters at most"
    return None


def _clash(command: Command, others: Collection[Command]) -> str | None:
    words = command.path.split()
    paths = [other.path.split() for other in others if other.path.startswith(words[0])]
    for path in paths:
        if path == words:
            return "that path is taken"
        if path[: len(words)] == words[: len(path)]:
            return f"beside /{' '.join(path)}, one name would be both a command and a group"
    if len({words[0], *[other.path.partition(" ")[0] for other in others]}) > MAX_TOP_LEVEL:
        return f"there is room for only {MAX_TOP_LEVEL} names at that level"
    for depth in range(1, len(words)):
        if len({path[depth] for path in (*paths, words) if path[:depth] == words[:depth]}) > MAX_CHILDREN:
            return f"there is room for only {MAX_CHILDREN} names at that level"
    menus = {other.menu for other in others if other.menu}
    if command.menu in menus:
        return f"the menu entry {command.menu!r} is taken"
    if command.menu and len(menus) >= MAX_MENUS:
        return f"a message's menu has {MAX_MENUS} entries at most"
    return None
