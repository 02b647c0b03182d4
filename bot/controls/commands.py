"""What a command is. Each is one method, which every front end offers in its own way."""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from bot.controls.results import Answer as Answer  # released here, as was RefusalError
from bot.controls.results import RefusalError as RefusalError
from bot.controls.results import Result
from bot.events import Author, Room

F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """Who gave a command, in which room, and with what rights."""

    author: Author
    room: Room
    may_moderate: bool = False  # may remove other people's messages here
    may_read_back: bool = True  # may read what was said here before they looked
    may_moderate_server: bool = False  # has that right from a role, and not from this channel alone
    reads_everything: bool = False  # whatever a room's audience, as a server's owner and administrators do
    # Is told how long work is getting on, in words. It never waits, and a front end may show only some of them.
    progress: Callable[[str], object] = field(default=bool, compare=False, repr=False)
    # Whether they can post in the room with that id. None where all who read may write.
    writes_in: Callable[[str], bool] | None = field(default=None, compare=False, repr=False)
    # Whether the venue lets them use the command with that path. It matters where the venue has not checked.
    may_use: Callable[[str], bool] = field(default=bool, compare=False, repr=False)
    runs_scene: bool = False  # a game master is no passer-by, however quiet

    @property
    def is_manager(self) -> bool:
        """Everybody manages their own DM."""
        return self.author.is_manager or self.room.is_dm

    @property
    def is_moderator(self) -> bool:
        return self.may_moderate or self.is_manager

    @property
    def moderates_server(self) -> bool:
        return self.is_manager or (self.may_moderate and self.may_moderate_server)

    def moderates(self, room: Room) -> bool:
        """A channel's threads count as that channel."""
        is_this_channel = (room.parent or room.id) == (self.room.parent or self.room.id)
        return room.server == self.room.server and (self.moderates_server or (self.is_moderator and is_this_channel))

    def looks_after(self, room: Room) -> bool:
        """Whether they both moderate and can read it. Even for an administrator, a private thread must be this one."""
        return self.moderates(room) and self.may_read(room) and (room.id == self.room.id or not room.audience.sealed)

    def may_write(self, room: Room) -> bool:
        return room.server == self.room.server and (self.writes_in(room.id) if self.writes_in else self.may_read(room))

    def may_read(self, room: Room | None) -> bool:
        """Unknown means no, so a private thread counts only for somebody who is calling from it."""
        if not room or room.server != self.room.server:
            return False
        is_admitted = not room.audience.sealed and room.audience.admits({self.author.id, *self.author.roles})
        return is_admitted or room.id == self.room.id or self.reads_everything


@dataclass(frozen=True, slots=True)
class Option:
    """Annotates each of a command's parameters."""

    help: str
    suggest: str | None = None  # a method beside the command: (caller, the values typed so far) -> what might fit
    least: float | None = None  # for a number its value; for a text, unused
    most: int | None = None  # for a number its value; for a text its length
    in_form: bool = False  # a text that is asked for in a form, where a front end has forms; it may be emptied
    tidy: Callable[[str], str] | None = None  # applied to its text first, as to make an id of a link
    for_programs: bool = False  # nobody would type it, so Discord does not offer it and no usage line names it


class RoomId(str):
    """The type of an option that names a channel, a forum or a thread. The command must check who may read it."""

    __slots__ = ()


Suggest = Callable[[Caller, Mapping[str, Any]], Awaitable[Sequence[str]]]
Rank = Literal["anyone", "moderator", "manager"]
# Whether a command needs the operator to serve the caller, and (as it keeps their words) them not to have opted out.
Needs = Literal["nothing", "service", "consent"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter:
    name: str
    type: type  # str, int, float, bool, Attachment, RoomId, or Persona, which is given by name
    option: Option
    is_required: bool
    choices: tuple[str, ...] = ()
    suggest: Suggest | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    path: str  # such as "trait set"
    help: str
    rank: Rank
    needs: Needs
    menu: str | None  # its entry in a message's menu, which passes that message's id as `message`
    parameters: tuple[Parameter, ...]
    prefill: Callable[[Caller, Mapping[str, Any]], Awaitable[dict[str, str]]] | None  # what its form opens with
    run: Callable[..., Awaitable[Result | Answer]]

    @property
    def usage(self) -> str:
        typed = (one for one in self.parameters if not one.option.for_programs)
        names = (one.name if one.is_required else f"[{one.name}]" for one in typed)
        return " ".join([f"/{self.path}", *names])


def command(
    path: str, *, rank: Rank = "anyone", needs: Needs = "service", menu: str | None = None, prefill: str | None = None
) -> Callable[[F], F]:
    """Mark an async method `(self, caller, ...) -> Result`. Its docstring is its help, of 100 characters at most.

    Annotate each parameter with an Option. `rank` says who may run it, and `needs="consent"` refuses members who have
    opted out. `menu` also puts it in a message's menu, and passes that message's id as `message`.

    Long work calls `caller.progress(text)`. Discord shows the latest text every two seconds, and sends the answer by DM
    if the work takes over 15 minutes.
    """

    def mark(method: F) -> F:
        vars(method)["command"] = {"path": path, "rank": rank, "needs": needs, "menu": menu, "prefill": prefill}
        return method

    return mark


def commands_of(group: object) -> Iterator[Command]:
    kind: type = type(group)
    for name, function in vars(kind).items():
        if marks := getattr(function, "command", None):
            parameters = tuple(
                replace(one, suggest=getattr(group, one.option.suggest)) if one.option.suggest else one
                for one in _parameters(kind, function)
            )
            method, prefill = getattr(group, name), getattr(group, marks["prefill"]) if marks["prefill"] else None
            yield Command(
                **marks | {"prefill": prefill}, help=inspect.getdoc(method) or "", parameters=parameters, run=method
            )


@cache  # a group is read when it is checked, and again when it is added
def _parameters(group: type, function: Callable[..., object]) -> tuple[Parameter, ...]:
    hints = get_type_hints(function, include_extras=True)
    _caller, *rest = inspect.signature(function.__get__(group)).parameters.values()
    return tuple(_parameter(group, one, hints[one.name]) for one in rest)


def _parameter(group: type, parameter: inspect.Parameter, hint: Any) -> Parameter:
    option = None
    while get_origin(hint) in (Annotated, Union, UnionType):
        hint, *extras = (part for part in get_args(hint) if part is not NoneType)
        option = next((extra for extra in extras if isinstance(extra, Option)), option)
    if not option:
        raise TypeError(f"{group.__name__}: annotate `{parameter.name}` with an Option")
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    return Parameter(
        name=parameter.name,
        type=str if choices else hint,
        option=option,
        is_required=parameter.default is parameter.empty,
        choices=choices,
    )
