"""All the commands in one place: finding one, checking who asks and with what, and running it."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import structlog

from bot.controls.commands import Answer, Caller, Command, Parameter, RefusalError, command, commands_of
from bot.events import Attachment
from bot.llm import ModelError, OverBudgetError
from bot.personas import Casts, Persona
from bot.personas.names import fold
from bot.scenes import Access
from bot.store import STORE_FAILURES
from bot.venue import VenueError

log = structlog.get_logger()

_WORD = re.compile(r"""(?:(\w+)=)?(?:"([^"]*)"|“([^”]*)”|(\S+))""")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_HOW_TO_TALK = (
    "**Talking.** Say a persona's name, reply to its post, or ping me; after that, just carry on. "
    'Ask one to change ("be more concise") and it will. A line that opens with `//` or `((` goes unseen.'
)


class Controls:
    def __init__(self, casts: Casts, access: Access, groups: Iterable[object]) -> None:
        self._casts = casts
        self._access = access
        self.commands = {one.path: one for group in (*groups, self) for one in commands_of(group)}

    async def run(self, caller: Caller, path: str, values: Mapping[str, Any]) -> Answer:
        """Values may be typed already, or be text. A refusal or a failure is an answer too."""
        try:
            return await self._run(caller, self.commands[path], values)
        except RefusalError as refusal:
            return Answer(str(refusal))
        except OverBudgetError:
            return Answer("That needs a model call, and today's allowance is used up. It renews at midnight UTC.")
        except (ModelError, VenueError) as error:
            log.warning("command.failed", command=path, cause=repr(error))
            what = "The model is not answering" if isinstance(error, ModelError) else "I am not able to do that here"
            return Answer(f"{what} just now. Please try again in a little while.")
        except STORE_FAILURES:
            log.exception("command.failed", command=path)
            return Answer("The database is not answering, so that was not saved. Please try again in a little while.")
        except Exception:
            log.exception("command.failed", command=path)
            return Answer("Something went wrong on my side. The log has the details.")

    def parse(self, line: str) -> tuple[Command, dict[str, str]]:
        """Read `trait set Mira rhyme "Speaks in couplets" strength=0.9`, or raise RefusalError."""
        line = " ".join(line.lstrip("/").split())
        found = next((one for path, one in self.commands.items() if f"{line.lower()} ".startswith(f"{path} ")), None)
        if not found:
            near = [one.usage for path, one in self.commands.items() if path.split()[0] == line.split(" ")[0]]
            raise RefusalError("\n".join(near) or "There is no such command. /help lists them.")
        names = [parameter.name for parameter in found.parameters]
        values, bare = {}, []
        for word in _WORD.finditer(line[len(found.path) :]):
            text = word[2] or word[3] or word[4] or ""
            if word[1] in names:
                values[word[1]] = text
            else:
                bare.append(word[0] if word[1] else text)
        unnamed = [name for name in names if name not in values]
        if len(bare) > len(unnamed):
            raise RefusalError(f"Put quotes around a value of several words: {found.usage}")
        return found, values | dict(zip(unnamed, bare, strict=False))

    async def open_form(self, caller: Caller, path: str, values: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
        """The line that a command's form completes, and what its fields hold to begin with. May raise RefusalError."""
        self._check(caller, command := self.commands[path])
        given = self._arguments(caller, command, [one for one in command.parameters if not one.option.in_form], values)
        words = (f'{name}="{value.id if isinstance(value, Persona) else value}"' for name, value in given.items())
        return " ".join([f"/{path}", *words]), await command.prefill(caller, given) if command.prefill else {}

    async def suggest(self, caller: Caller, path: str, name: str, values: Mapping[str, Any]) -> list[str]:
        """What might complete the parameter `name`, given all that is typed so far."""
        parameter = next(one for one in self.commands[path].parameters if one.name == name)
        if parameter.type is Persona:
            fitting = [persona.name for persona in self._casts.of(caller.room.server)]
        elif parameter.suggest and not _lacks_rank(caller, self.commands[path]):
            fitting = list(await parameter.suggest(caller, values))
        else:
            fitting = []
        return [text for text in fitting if fold(str(values.get(name) or "")) in fold(text)]

    @command("help")
    async def help(self, caller: Caller) -> Answer:
        """How to talk to the cast, and the commands that you may use."""
        groups: dict[str, list[Command]] = {}
        for one in self.commands.values():
            if one.path != "help" and not _lacks_rank(caller, one):
                groups.setdefault(one.path.split()[0], []).append(one)
        lines = [
            f"`/{name}` {ones[0].help}"
            if ones[0].path == name
            else f"`/{name} {' | '.join(one.path.split()[1] for one in ones)}`"
            for name, ones in groups.items()
        ]
        return Answer("\n".join([_HOW_TO_TALK, "", *lines]))

    async def _run(self, caller: Caller, command: Command, values: Mapping[str, Any]) -> Answer:
        self._check(caller, command)
        return await command.run(caller, **self._arguments(caller, command, command.parameters, values))

    def _check(self, caller: Caller, command: Command) -> None:
        if why := _lacks_rank(caller, command):
            raise RefusalError(why)
        if command.needs != "nothing" and (why := self._access.refusal(caller.author, caller.room)):
            raise RefusalError(f"Sorry: {why}.")
        if command.needs == "consent" and caller.author.id in self._access.opted_out:
            raise RefusalError("You have opted out, so none of your words may be kept. /privacy lets you opt in again.")

    def _arguments(
        self, caller: Caller, command: Command, parameters: Iterable[Parameter], values: Mapping[str, Any]
    ) -> dict[str, Any]:
        given = {}
        for parameter in parameters:
            value, may_be_empty = values.get(parameter.name), parameter.option.in_form and not parameter.is_required
            if value is not None and (may_be_empty or str(value).strip()):
                given[parameter] = value
            elif parameter.is_required:
                raise RefusalError(f"`{parameter.name}` is missing: {command.usage}")
        # Read last, since a value that is left out shifts the rest into the wrong places.
        return {parameter.name: self._read(caller, parameter, value) for parameter, value in given.items()}

    def _read(self, caller: Caller, parameter: Parameter, value: Any) -> object:
        text, name, option = str(value).strip(), parameter.name, parameter.option
        if isinstance(value, Attachment):
            return value
        if parameter.type is Persona:
            return self._persona(caller, text)
        if parameter.type is bool:
            if text.lower() not in _TRUTHS:
                raise RefusalError(f"`{name}` should be yes or no.")
            return _TRUTHS[text.lower()]
        if parameter.type in (int, float):
            return _number(parameter, text)
        if parameter.choices:
            if text.lower() not in parameter.choices:
                raise RefusalError(f"`{name}` should be one of: {', '.join(parameter.choices)}.")
            return text.lower()
        if option.most and len(text) > option.most:
            raise RefusalError(f"`{name}` may have {option.most} characters at most; this has {len(text)}.")
        return text

    def _persona(self, caller: Caller, name: str) -> Persona:
        personas = self._casts.of(caller.room.server)
        if found := next((persona for persona in personas if persona.is_called(name)), None):
            return found
        near = difflib.get_close_matches(name.title(), [persona.name for persona in personas], n=1)
        raise RefusalError(
            "Nobody here has that name. " + (f"Did you mean {near[0]}?" if near else "See /persona list.")
        )


def _lacks_rank(caller: Caller, command: Command) -> str | None:
    if command.rank == "manager" and not caller.is_manager:
        return "That needs the Manage Server permission."
    if command.rank == "moderator" and not caller.is_moderator:
        return "That needs the Manage Messages or Manage Server permission."
    return None


def _number(parameter: Parameter, text: str) -> float:
    option = parameter.option
    least, most = -math.inf if option.least is None else option.least, math.inf if option.most is None else option.most
    try:
        number: float = parameter.type(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        kind = "whole number" if parameter.type is int else "number"
        raise RefusalError(
            f"`{parameter.name}` should be a {kind}" + (f" from {least} to {most}." if option.most else ".")
        )
    return number
