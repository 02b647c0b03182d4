"""A change to a persona's traits, and what a list of changes adds up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.events import Author, Event, Room
from bot.personas import Persona
from bot.personas.names import fold
from bot.personas.schema import Trait
from bot.text.echoes import Passage
from bot.wording import WordedError

ALL_MEMBERS = ""  # in place of a member's id


class TraitError(WordedError):
    """The change was not made. The message tells whoever asked why, and what would work."""


@dataclass(frozen=True, slots=True)
class Asker:
    author: Author
    room: Room
    just_me: bool = False
    messages: Sequence[Event] = ()  # in which they asked, unless it was by a command
    offer: Sequence[Passage] = ()  # what they accepted, which knows the words that it took from those messages

    @property
    def is_manager(self) -> bool:
        return self.author.is_manager or self.room.is_dm

    @property
    def member(self) -> str:
        """Whom their changes hold for."""
        return ALL_MEMBERS if self.is_manager and not self.just_me else self.author.id


@dataclass(frozen=True, slots=True, kw_only=True)
class Learned:
    name: str
    description: str = ""
    strength: float = 0  # 0 is a habit to avoid
    masks: bool = False  # hides a core trait of the same name
    request: str = ""  # a digest of the words that asked for it, to know them if they come again

    @property
    def key(self) -> str:
        return key_of(self.name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    action: Literal["set", "remove", "reset", "undo"]
    persona: str
    member: str  # whom it holds for
    by: str  # a name, for the history
    at: float
    trait: Learned = Learned(name="")
    undoes: int = 0
    id: int = 0  # given when it is kept, as is the room
    room: str = ""  # where it was asked for


@dataclass(frozen=True, slots=True)
class Character:
    """A persona's traits as one member meets them. Each is by key."""

    persona: Persona
    shared: dict[str, Learned]
    own: dict[str, Learned]

    @property
    def core(self) -> list[Trait]:
        return [trait for trait in self.persona.traits if trait.strength and not self.is_masked(trait.name)]

    @property
    def learned(self) -> list[Learned]:
        """Those for the prompt. A core trait that is turned off is just left out."""
        traits = (self.shared | self.own).values()
        return [trait for trait in traits if trait.strength or not (trait.masks and self.is_core(trait.name))]

    def asking(self, asker: Asker, trait: Learned) -> Asker:
        """A manager's own trait would hide a change to the server's from them, so that is the one to change."""
        return replace(asker, just_me=True) if trait.key in self.own else asker

    def is_core(self, name: str) -> bool:
        return any(key_of(trait.name) == key_of(name) for trait in self.persona.traits)

    def is_masked(self, name: str) -> bool:
        return (trait := self.shared.get(key_of(name))) is not None and trait.masks


def key_of(name: str) -> str:
    return fold(name.replace("_", " ").replace("-", " "))


def in_force(changes: Iterable[Change]) -> list[Change]:
    """Those that are not undone, newest first as they came. Undoing an undo brings its change back."""
    undone, standing = set(), []
    for change in changes:
        if change.id not in undone:
            undone.add(change.undoes)
            standing.append(change)
    return standing


def traits_after(changes: Sequence[Change], member: str) -> dict[str, Learned]:
    """What one persona's changes, newest first, leave for this member alone, or for ALL_MEMBERS."""
    traits: dict[str, Learned] = {}
    for change in reversed(in_force(one for one in changes if one.member == member)):
        match change.action:
            case "set":
                traits[change.trait.key] = change.trait
            case "remove":
                traits.pop(change.trait.key, None)
            case "reset":
                traits.clear()
    return traits
