"""Who is present in a room, and under which thermal profile."""

from collections.abc import Iterator, Sequence

from cachetools import LRUCache

from bot.events import Event, Room
from bot.personas.library import Library
from bot.personas.names import Names
from bot.personas.profiles import Profile, profile_by_name
from bot.personas.schema import Persona

MAX_ROOMS = 5000  # kept in memory, here and in every other table by room; the least recently used go first


class Cast:
    def __init__(self, personas: Sequence[Persona], profile: Profile) -> None:
        self.personas = {persona.id: persona for persona in personas}
        self.profiles = {persona.id: profile.overridden(persona.thermal) for persona in personas}
        self._names = Names({persona.id: persona.names for persona in personas})

    def __iter__(self) -> Iterator[Persona]:
        return iter(self.personas.values())

    def name_of(self, persona_id: str) -> str:
        return self.personas[persona_id].name if persona_id in self.personas else persona_id

    def named_in(self, event: Event) -> tuple[str, ...]:
        """The ids of those whom the event names, in its order."""
        return self._names.find(event.text, ignoring=event.pinged)


class Casts:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._by_profile: dict[str, Cast] = {}
        self._by_room: LRUCache[str, tuple[Room, Cast]] = LRUCache(MAX_ROOMS)

    def at(self, room: Room) -> Cast:
        known_room, cast = self._by_room.get(room.id, (None, None))
        if not cast or known_room is not room:  # a changed room comes as a new object
            profile = profile_by_name(self.library.profiles, room.name, room.parent_name)
            cast = self._by_profile.get(profile.name) or Cast(self.library.personas, profile)
            self._by_profile[profile.name], self._by_room[room.id] = cast, (room, cast)
        return cast
