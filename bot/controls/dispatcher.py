"""All the commands in one place: finding one, checking who asks and with what, and running it."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from typing import Annotated, Any

import structlog

from bot.controls.arguments import arguments_for
from bot.controls.commands import Caller, Command, Option, command, commands_of
from bot.controls.naming import check_fits
from bot.controls.results import Answer, Done, Failure, Refusal, RefusalError, Result, refusal_of, render, result_of
from bot.llm import ModelError, OverBudgetError
from bot.personas import Casts, Persona
from bot.personas.names import fold
from bot.scenes import Access
from bot.store import STORE_FAILURES
from bot.venue import VenueError
from bot.wording import WordedError

log = structlog.get_logger()

_VALUE = r"""(?:"([^"]*)"|“([^”]*)”|(\S+))"""

Wrapper = Callable[[Caller], AbstractAsyncContextManager[Caller]]
"""Yields the caller that the command is to see, or raises RefusalError."""


@dataclass(frozen=True, slots=True)
class HelpEntry:
    name: str
    help: str  # of a lone command
    subcommands: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Help(Result):
    code: str = "commands.help"
    commands: tuple[HelpEntry, ...]


class Controls:
    def __init__(self, casts: Casts, access: Access, groups: Iterable[object] = ()) -> None:
        self._casts = casts
        self._access = access
        self.commands: dict[str, Command] = {}
        self._wrappers: dict[str, list[Wrapper]] = {}
        for group in (*groups, self):
            self.add(group)

    def add(self, group: object) -> None:
        """Offer all of this object's `@command` methods, or raise ValueError and offer none."""
        commands = dict(self.commands)
        for one in commands_of(group):
            check_fits(one, commands.values())
            commands[one.path] = one
        self.commands.update(commands)

    def wrap(self, path: str, wrapper: Wrapper) -> None:
        """Run another part's command inside this. Raises ValueError if there is no such command."""
        if path not in self.commands:
            raise ValueError(f"there is no command /{path} to wrap")
        self._wrappers.setdefault(path, []).append(wrapper)

    async def execute(self, caller: Caller, path: str, values: Mapping[str, Any]) -> Result:
        """Values may be typed already, or be text. A refusal or a failure is a result too."""
        if not (command := self.commands.get(path)):
            return Refusal("commands.unknown")
        try:
            self._check(caller, command)
            arguments = arguments_for(command, command.parameters, values, self._casts.of(caller.room.server))
            async with AsyncExitStack() as stack:
                for wrapper in self._wrappers.get(path, ()):
                    caller = await stack.enter_async_context(wrapper(caller))
                return result_of(await command.run(caller, **arguments))
        except WordedError as error:
            return refusal_of(error)
        except OverBudgetError:
            return Failure("commands.over_budget")
        except (ModelError, VenueError) as error:
            log.warning("command.failed", command=path, cause=repr(error))
            return Failure("commands.model_down" if isinstance(error, ModelError) else "commands.venue_down")
        except Exception as error:
            log.exception("command.failed", command=path)
            return Failure("commands.database_down" if isinstance(error, STORE_FAILURES) else "commands.fault")

    async def run(self, caller: Caller, path: str, values: Mapping[str, Any]) -> Answer:
        """`execute`, with its result in Markdown."""
        return render(await self.execute(caller, path, values))

    def parse(self, line: str) -> tuple[Command, dict[str, str]]:
        """Read `trait set Mira rhyme "Speaks in couplets" strength=0.9`, or raise RefusalError.

        An option may also be named as Discord shows it: `strength:0.9`.
        """
        line = " ".join(line.lstrip("/").split())
        found = next((one for path, one in self.commands.items() if f"{line.lower()} ".startswith(f"{path} ")), None)
        if not found:
            near = [one.usage for path, one in self.commands.items() if path.split()[0] == line.split(" ")[0]]
            raise RefusalError.because("commands.incomplete" if near else "commands.unknown", usages=near)
        names = "|".join(parameter.name for parameter in found.parameters) or "(?!)"
        values, bare = {}, []
        for word in re.finditer(rf"(?:({names})(?:=|: ?)|(\w+=))?{_VALUE}", line[len(found.path) :]):
            name, other_name, *quoted = word.groups()
            text = "".join(filter(None, quoted))
            if name:
                values[name] = text
            else:
                bare.append(word[0] if other_name else text)
        unnamed = [one.name for one in found.parameters if one.name not in values and not one.option.for_programs]
        if len(bare) > len(unnamed):
            raise RefusalError.because("commands.needs_quotes", usage=found.usage)
        return found, values | dict(zip(unnamed, bare, strict=False))

    async def open_form(self, caller: Caller, path: str, values: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
        """The line that a command's form completes, and what its fields hold to begin with. May raise RefusalError."""
        self._check(caller, command := self.commands[path])
        outside = [one for one in command.parameters if not one.option.in_form]
        given = arguments_for(command, outside, values, self._casts.of(caller.room.server))
        words = (f'{name}="{value.id if isinstance(value, Persona) else value}"' for name, value in given.items())
        return " ".join([f"/{path}", *words]), await command.prefill(caller, given) if command.prefill else {}

    async def suggest(self, caller: Caller, path: str, name: str, values: Mapping[str, Any]) -> list[str]:
        """What might complete the parameter `name`, given all that is typed so far."""
        parameter = next(one for one in self.commands[path].parameters if one.name == name)
        if parameter.type is Persona:
            fitting = [persona.name for persona in self._casts.of(caller.room.server)]
        elif parameter.suggest and _has_rank(caller, self.commands[path]):
            fitting = list(await parameter.suggest(caller, values))
        else:
            fitting = []
        return [text for text in fitting if fold(str(values.get(name) or "")) in fold(text)]

    @command("help")
    async def help(
        self, caller: Caller, command: Annotated[str, Option("A command to explain, such as memory", most=100)] = ""
    ) -> Help | Done:
        """How to talk to the cast, and the commands that you may use."""
        if command:
            return self._details(caller, " ".join(command.lstrip("/").lower().split()))
        groups: dict[str, list[Command]] = {}
        for one in self.commands.values():
            if one.path != "help" and _has_rank(caller, one):
                groups.setdefault(one.path.split()[0], []).append(one)
        entries = (
            HelpEntry(name, ones[0].help, ())
            if ones[0].path == name
            else HelpEntry(name, "", tuple(one.path.partition(" ")[2] for one in ones))
            for name, ones in groups.items()
        )
        return Help(commands=tuple(entries))

    def _details(self, caller: Caller, path: str) -> Done:
        found = [
            {
                "usage": one.usage,
                "help": one.help,
                "options": [(each.name, each.option.help) for each in one.parameters if not each.option.for_programs],
            }
            for one in self.commands.values()
            if f"{one.path} ".startswith(f"{path} ") and _has_rank(caller, one)
        ]
        if not found:
            raise RefusalError.because("commands.none_for_you")
        return Done("commands.details", {"commands": found})

    def _check(self, caller: Caller, command: Command) -> None:
        if not _has_rank(caller, command):
            is_managers = command.rank == "manager"
            raise RefusalError.because("commands.needs_manager" if is_managers else "commands.needs_moderator")
        if not caller.may_use(command.path):
            raise RefusalError.because("commands.switched_off", name=command.path.split()[0])
        if command.needs != "nothing" and (why := self._access.refusal(caller.author, caller.room)):
            raise RefusalError.because("commands.not_served", why=why)
        if command.needs == "consent" and caller.author.id in self._access.opted_out:
            raise RefusalError.because("commands.opted_out")


def _has_rank(caller: Caller, command: Command) -> bool:
    return {"anyone": True, "moderator": caller.is_moderator, "manager": caller.is_manager}[command.rank]
