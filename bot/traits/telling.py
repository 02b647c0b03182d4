"""Traits and changes in words, for people."""

from bot.events import Room
from bot.prompts import how_often
from bot.traits.changes import ALL_MEMBERS, Change
from bot.venue import Button


def whom(member: str, room: Room) -> str:
    return "for everyone here" if member == ALL_MEMBERS and not room.is_dm else "for you"


def tell(change: Change, room: Room) -> str:
    trait = change.trait
    what = {
        "set": f"set **{trait.name}** to “{how_often(trait.strength)}”",
        "remove": f"removed **{trait.name}**",
        "reset": "dropped all learned traits",
        "undo": f"undid change {change.undoes}",
    }[change.action]
    return f"{what}, {whom(change.member, room)}"


def warning(change: Change, room: Room) -> str:
    """A trait holds across its server, so it carries words out of a room that not everybody can read."""
    is_open = room.is_dm or (room.audience.admits(set()) and not room.audience.sealed)
    if is_open or change.action != "set":
        return ""
    return f"Its wording goes to every channel: “{change.trait.description}”"


def undo_button(change: Change) -> Button:
    return Button("Undo", f"trait undo change={change.id}")
