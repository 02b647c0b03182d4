"""Which past wordings a room may be shown. A trait leaves the room that it was set in only while it is in force."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.events import Room
from bot.traits.changes import ALL_MEMBERS, Change, Learned, traits_after


def as_seen_in(room: Room, changes: Sequence[Change], find_room: Callable[[str], Room | None]) -> list[Change]:
    """One persona's history for one member, without the names and descriptions that must stay where they were said."""
    standing = {(trait.name, trait.description) for trait in traits_after(changes, ALL_MEMBERS).values()}

    def may_show(change: Change) -> bool:
        if change.room == room.id or (change.trait.name, change.trait.description) in standing:
            return True
        source = find_room(change.room)
        return bool(source and room.audience.is_within(source.audience))

    shown = {one.id for one in changes if one.action == "set" and one.member == ALL_MEMBERS and may_show(one)}
    # A removal repeats a name, which is as private as where it was set, wherever it was removed.
    names = {one.trait.name for one in changes if one.id in shown}
    shown |= {one.id for one in changes if one.action == "remove" and one.trait.name in names}
    return [
        one
        if one.id in shown or one.member != ALL_MEMBERS
        else replace(one, trait=Learned(name="", strength=one.trait.strength))
        for one in changes
    ]
