"""The playground's rooms, and the people in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.api import Author, Caller, Room

SERVER = "playground"  # no number, so no Discord bot on the same data takes it for one of its own
ROOMS = {
    room.id: room
    for name in ("general", "help", "roleplay")  # the last name gives its room the profile for games
    for room in [Room(id=f"{SERVER}-{name}", server=SERVER, name=name, server_name="Playground")]
}
GENERAL, HELP, STORY = ROOMS.values()
MANAGERS_NAME = "You"


def person(name: str) -> Author:
    """A name is all there is to a member, so they are remembered from one run to the next."""
    is_manager = name.casefold() == MANAGERS_NAME.casefold()
    name = MANAGERS_NAME if is_manager else name
    return Author(id=f"{SERVER}:{name.casefold()}", name=name, is_manager=is_manager, is_moderator=is_manager)


MANAGER = person(MANAGERS_NAME)


def caller_of(author: Author, room: Room) -> Caller:
    return Caller(author=author, room=room, reads_everything=author.is_manager)


@dataclass(frozen=True)
class Player:
    author: Author

    def rooms(self) -> Sequence[Room]:
        return list(ROOMS.values())

    def caller_in(self, room_id: str) -> Caller | None:
        room = ROOMS.get(room_id)
        return caller_of(self.author, room) if room else None
