"""Reading a chat log: plain JSON Lines, or DiscordChatExporter's JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from bot.audience import PRIVATE, PUBLIC
from bot.errors import ConfigError
from bot.events import Author, Event, Room
from bot.files.kinds import EXPORT, LOG, kind_of_text
from bot.files.problems import field_name, reworded
from bot.files.text import read_text

T = TypeVar("T", bound=BaseModel)

_SHAPE = 'Each line should be like {"id": 1, "ts": "2024-05-08T13:56:00Z", "author": "ana", "text": "hello"}.'
_EXPORT_AGAIN = "Export the channel again with DiscordChatExporter, as JSON."
_GAP = re.compile(r"[\s\ufeff\u200b\x1a]*")  # joined files have a byte order mark in the middle
_SPOKEN = ("Default", "Reply")  # the exporter's other types are notices of pins, joins and calls


@dataclass(frozen=True, slots=True)
class ChatLog:
    events: list[Event]  # in the file's order
    ids: Mapping[str, str | int]  # each event's id with the type that the file gave it
    is_export: bool  # from Discord, so its ids and its room are real


def _seconds(text: object) -> float:
    """Pydantic's own times would take 20240508 for a count of seconds."""
    try:
        moment = datetime.fromisoformat(text.strip().upper() if isinstance(text, str) else "")
    except ValueError:
        raise ValueError(f"is {text!r:.40}, which is not an ISO 8601 time") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


_Time = Annotated[float, BeforeValidator(_seconds)]
_Id = Annotated[str, BeforeValidator(lambda given: str(given) if type(given) is int else given)]


class _Line(BaseModel):
    id: _Id
    ts: _Time
    author: _Id
    text: str


class _Entity(BaseModel):
    """An export's server, channel or author."""

    id: _Id
    name: str | None = None
    nickname: str | None = None
    type: Any = None
    is_bot: bool | None = Field(None, alias="isBot")
    category: _Id | None = Field(None, alias="categoryId")  # for a thread, that is its channel


class _Message(BaseModel):
    id: _Id
    type: Any = "Default"
    timestamp: _Time
    author: _Entity
    content: str
    reply_to: _Id | None = Field(None, validation_alias=AliasPath("reference", "messageId"))


class _Export(BaseModel):
    guild: _Entity | None = None
    channel: _Entity
    messages: list[_Message]


def read_log(path: Path, room: Room) -> ChatLog:
    """A plain log's events happen in `room`; an export names its own. A time with no zone is UTC."""
    return parse_log(read_text(path, any_size=True), path, room)


def parse_log(text: str, path: Path, room: Room) -> ChatLog:
    """`path` only names the file in an error."""
    try:
        return _read(list(_values(text, path)), path, room)
    except ConfigError:
        if (kind := kind_of_text(text)) and kind not in (EXPORT, LOG):
            raise ConfigError(f"{path}: is {kind}.") from None
        raise


def _read(values: list[tuple[int, Any]], path: Path, room: Room) -> ChatLog:
    if len(values) == 1 and isinstance(export := values[0][1], dict) and "messages" in export:
        return _exported(_checked(_Export, export, str(path), _EXPORT_AGAIN), path)
    events: dict[str, Event] = {}
    ids = {}
    for number, value in values:
        line = _checked(_Line, value, where := f"{path}, line {number}", _SHAPE)
        event = Event(
            id=line.id, room=room, author=Author(id=line.author, name=line.author), at=line.ts, text=line.text
        )
        if events.setdefault(event.id, event) != event:
            raise ConfigError(f"{where}: an earlier message has the id {value['id']!r} too. Give each its own.")
        ids[event.id] = value["id"]
    return ChatLog(list(events.values()), ids, is_export=False)


def _values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the file, and the line on which it starts."""
    decoder, number, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        number, start = number + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            where = f"line {number}" if error.lineno == number else f"lines {number} to {error.lineno}"
            raise ConfigError(f"{path}, {where}: is not JSON ({error.msg}). {_SHAPE}") from None
        except (RecursionError, ValueError):
            raise ConfigError(f"{path}, line {number}: nests too deeply, or has too long a number. {_SHAPE}") from None
        yield number, value


def _checked(form: type[T], value: Any, where: str, remedy: str) -> T:
    try:
        return form.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        complaint = "is not a JSON object" if first["type"] == "model_type" else reworded(first)
        raise ConfigError(
            ": ".join(filter(None, [where, field_name(first["loc"]), f"{complaint}. {remedy}"]))
        ) from None


def _exported(export: _Export, path: Path) -> ChatLog:
    channel, kind = export.channel, str(export.channel.type)
    if kind.startswith("Direct"):
        people = sorted({one.author.id for one in export.messages if not one.author.is_bot})
        room = Room(id=channel.id, server=f"dm:{'+'.join(people)}", audience=PRIVATE, is_dm=True)
    elif export.guild:
        parent = channel.category if kind.endswith("Thread") else None
        audience = PRIVATE if "Private" in kind else PUBLIC
        room = Room(id=channel.id, server=export.guild.id, name=channel.name or "", parent=parent, audience=audience)
    else:
        raise ConfigError(f"{path}: guild: is missing. {_EXPORT_AGAIN}")
    events = [_event(message, room) for message in export.messages if message.type in _SPOKEN]
    return ChatLog(events, {event.id: event.id for event in events}, is_export=True)


def _event(message: _Message, room: Room) -> Event:
    who = message.author
    author = Author(id=who.id, name=who.nickname or who.name or who.id, is_bot=bool(who.is_bot))
    return Event(
        id=message.id, room=room, author=author, at=message.timestamp, text=message.content, reply_to=message.reply_to
    )
