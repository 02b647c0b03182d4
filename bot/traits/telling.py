"""Traits and changes in words, for people."""

from bot.events import Room
from bot.prompts import how_often
from bot.traits.changes import EVERYONE, Change
from bot.venue import Button


def whom(member: str, room: Room) -> str:
    return "for everyone here" if member == EVERYONE and not room.is_dm else "for you"


def tell(change: Change, room: Room) -> str:
    trait = change.trait
    what = {
        "set": f"set **{trait.name}** to “{how_often(trait.strength)}”",
        "remove": f"removed **{trait.name}**",
        "reset": "dropped all learned traits",
        "undo": f"undid change {change.undoes}",
    }[change.action]
    return f"{what}, {whom(change.member, room)}"


def undo_button(change: Change) -> Button:
    return Button("Undo", f"trait undo change={change.id}")
