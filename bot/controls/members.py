"""What a venue may add, so that its members can give commands from elsewhere with the rights that they have there."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from bot.controls.commands import Caller
from bot.events import Room


class Member(Protocol):
    """Somebody on a server, with the rooms that they can use and their rights in each."""

    def rooms(self) -> Sequence[Room]:
        """Those that they can read and give commands in, in the venue's own order."""

    def caller_in(self, room_id: str) -> Caller | None:
        """As if they gave a command in that room. None if they could not, as in another server's."""


@runtime_checkable
class KnowsMembers(Protocol):
    """What a venue may add, so that the dashboard can look a member up."""

    async def member(self, server: str, account: str, *, max_age: float = 0) -> Member | None:
        """With roles that are at most `max_age` seconds old. None if they are no member. May raise VenueError."""
