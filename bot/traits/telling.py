"""A change to a trait, as people are told of it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from bot.events import Room
from bot.prompts import how_often
from bot.traits.changes import ALL_MEMBERS, Asker, Change, Learned
from bot.traits.guards import plain
from bot.venue import Button, Post
from bot.wording import say


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeSummary:
    number: int
    action: str
    at: datetime
    by: str
    is_for_everyone: bool
    name: str  # empty, as is the description, where the reader may not see it
    description: str
    strength: float
    often: str
    undoes: int


def is_for_everyone(member: str, room: Room) -> bool:
    return member == ALL_MEMBERS and not room.is_dm


def summarise(change: Change, room: Room) -> ChangeSummary:
    return ChangeSummary(
        number=change.id,
        action=change.action,
        at=datetime.fromtimestamp(change.at, UTC),
        by=change.by,
        is_for_everyone=is_for_everyone(change.member, room),
        name=change.trait.name,
        description=change.trait.description,
        strength=change.trait.strength,
        often=how_often(change.trait.strength),
        undoes=change.undoes,
    )


def noted(persona: str, change: Change, room: Room, asked: str = "") -> Post:
    """What a room is told after a request in conversation.

    A trait in the words that were `asked` is quoted, since its name alone reads as the opposite of "be less gloomy".
    """
    text = say(
        "traits.noted",
        persona=persona,
        change=summarise(change, room),
        leaves_the_room=_leaves(change, room),
        is_quoted=change.action == "set" and change.trait.strength and plain(change.trait.description) in plain(asked),
    )
    return Post(text=text, buttons=(undo_button(change),), is_small_print=True)


def offer(persona: str, trait: Learned, asker: Asker) -> Post:
    text = say(
        "traits.offer",
        persona=persona,
        member=asker.author.label,
        trait=trait,
        often=how_often(trait.strength),
        is_for_everyone=is_for_everyone(asker.member, asker.room),
        leaves_the_room=not _is_open(asker.room),
    )
    button = Button(say("traits.accept_button"), f"trait accept message={asker.messages[-1].id}")
    return Post(text=text, buttons=(button,), is_small_print=True)


def tell(change: Change, room: Room) -> str:
    return say("traits.change", change=summarise(change, room))


def warning(change: Change, room: Room) -> str:
    return say("traits.goes_everywhere", wording=change.trait.description) if _leaves(change, room) else ""


def undo_button(change: Change) -> Button:
    return Button(say("traits.undo_button"), f"trait undo change={change.id}")


def _leaves(change: Change, room: Room) -> bool:
    """A trait holds across its server, so it carries words out of a room that not everybody can read."""
    return change.action == "set" and not _is_open(room)


def _is_open(room: Room) -> bool:
    return room.is_dm or (room.audience.admits(set()) and not room.audience.sealed)
