"""Reading a chat log: plain JSON Lines, or DiscordChatExporter's JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bot.audience import PRIVATE, PUBLIC
from bot.errors import ConfigError
from bot.events import Author, Event, Room
from bot.files import decode

_SHAPE = 'Each line should be like {"id": 1, "ts": "2024-05-08T13:56:00Z", "author": "ana", "text": "hello"}.'
_GAP = re.compile(r"[\s\ufeff\u200b\x1a]*")  # joined files have a byte order mark in the middle
_SPOKEN = ("Default", "Reply")  # the exporter's other types are notices of pins, joins and calls


@dataclass(frozen=True, slots=True)
class ChatLog:
    events: list[Event]  # in the file's order
    ids: Mapping[str, str | int]  # each event's id with the type that the file gave it
    is_export: bool  # from Discord, so its ids and its room are real


def read_log(path: Path, room: Room) -> ChatLog:
    """A plain log's events happen in `room`; an export names its own. A time with no zone is UTC."""
    values = list(_values(path))
    if len(values) == 1 and isinstance(export := values[0][1], dict) and "messages" in export:
        return _export(path, export)
    events: dict[str, Event] = {}
    ids = {}
    for number, line in values:
        with _blaming(f"{path}, line {number}", _SHAPE):
            name, given = str(_field(line, "author", str, int)), _field(line, "id", str, int)
            author, text = Author(id=name, name=name), _field(line, "text", str)
            event = Event(id=str(given), room=room, author=author, at=_time(line, "ts"), text=text)
        if events.setdefault(event.id, event) != event:
            raise ConfigError(f"{path}, line {number}: an earlier message has the id {given!r} too. Give each its own.")
        ids[event.id] = given
    return ChatLog(list(events.values()), ids, is_export=False)


def _values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the file, and the line on which it starts."""
    try:
        text = re.sub(r"\r+\n?", "\n", decode(path.read_bytes()))
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise ConfigError(f"{path}: is in an unknown encoding, or a mix of two. Save it again as UTF-8.") from None
    decoder, number, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        number, start = number + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            where = f"line {number}" if error.lineno == number else f"lines {number} to {error.lineno}"
            raise ConfigError(f"{path}, {where}: is not JSON ({error.msg}). {_SHAPE}") from None
        yield number, value


def _export(path: Path, export: dict[str, Any]) -> ChatLog:
    remedy = "Export the channel again with DiscordChatExporter, as JSON."
    with _blaming(str(path), remedy):
        messages, room = _field(export, "messages", list), _exported_room(export)
    events = []
    for number, message in enumerate(messages, 1):
        with _blaming(f"{path}, message {number}", remedy):
            author = _field(message, "author", dict)
            name = author.get("nickname") or _field(author, "name", str)
            event = Event(
                id=str(_field(message, "id", str, int)),
                room=room,
                author=Author(id=str(_field(author, "id", str, int)), name=name, is_bot=bool(author.get("isBot"))),
                at=_time(message, "timestamp"),
                text=_field(message, "content", str),
                reply_to=(message.get("reference") or {}).get("messageId"),
            )
        if message.get("type", "Default") in _SPOKEN:
            events.append(event)
    return ChatLog(events, {event.id: event.id for event in events}, is_export=True)


def _exported_room(export: dict[str, Any]) -> Room:
    channel = _field(export, "channel", dict)
    room_id, kind = str(_field(channel, "id", str, int)), str(channel.get("type"))
    if kind.startswith("Direct"):
        authors = (_field(message, "author", dict) for message in export["messages"])
        people = sorted({str(author.get("id")) for author in authors if not author.get("isBot")})
        return Room(id=room_id, server=f"dm:{'+'.join(people)}", audience=PRIVATE, is_dm=True)
    return Room(
        id=room_id,
        server=str(_field(_field(export, "guild", dict), "id", str, int)),
        name=channel.get("name", ""),
        parent=channel.get("categoryId") if kind.endswith("Thread") else None,  # for a thread, that is its channel
        audience=PRIVATE if "Private" in kind else PUBLIC,
    )


def _field(fields: Any, name: str, *types: type) -> Any:
    if not isinstance(fields, dict):
        raise ValueError("is not a JSON object")
    if name not in fields:
        raise ValueError(f'has no "{name}"')
    if type(fields[name]) not in types:
        raise ValueError(f'"{name}" cannot be {json.dumps(fields[name])[:40]}')
    return fields[name]


def _time(fields: Any, name: str) -> float:
    text = _field(fields, name, str)
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError(f'"{name}" is {text[:40]!r}, which is not an ISO 8601 time') from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@contextmanager
def _blaming(where: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ConfigError(f"{where}: {error}. {remedy}") from None
