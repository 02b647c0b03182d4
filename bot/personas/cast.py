"""Who is present in a room, and under which rules."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from cachetools import LRUCache

from bot.events import Event, Room
from bot.personas.first_names import first_names, words_of
from bot.personas.library import Library
from bot.personas.names import Mention, Names
from bot.personas.profiles import Profile, Profiles, profile_by_name
from bot.personas.schema import Persona
from bot.personas.server_personas import ServerPersonas
from bot.store import Choices, Chosen, Mode
from bot.store.choices import Pace

MAX_ROOMS = 5000  # kept in memory, here and in every other table by room; the least recently used go first
LARGE_SERVER = 200  # members; above this, a bot that joins in unasked would be a nuisance to somebody


class Cast:
    def __init__(
        self,
        personas: Sequence[Persona],
        profiles: dict[str, Profile],
        mode: Mode,
        muted_until: float,
        *,
        host: str | None = None,
        pacing: Pace | None = None,
        absent: Sequence[Persona] = (),
    ) -> None:
        self.personas = {persona.id: persona for persona in personas}
        self.profiles = profiles
        # Worked out once, since every message needs them.
        self.thresholds = {key: profile.activation_threshold for key, profile in profiles.items()}
        self.chains = {one.id: [name for name in one.chain if name != "rules" or one.rules] for one in personas}
        self.mode = mode
        self.muted_until = muted_until
        self.host, self.pacing = host, pacing  # where a manager chose them
        self.first_names = first_names([*personas, *absent])  # a disabled persona keeps its claim to a name
        firsts = {key: (name,) for name, key in self.first_names.items()}
        self._names = Names({persona.id: (*persona.names, *firsts.get(persona.id, ())) for persona in personas})

    def __iter__(self) -> Iterator[Persona]:
        return iter(self.personas.values())

    def named_in(self, event: Event, earlier: Sequence[Event] = ()) -> tuple[str, ...]:
        """The ids of those whom the event names, in its order."""
        _, mentions = self.mentions_in(event, earlier)
        return tuple(dict.fromkeys(key for mention in mentions for key in mention.personas))

    def mentions_in(self, event: Event, earlier: Sequence[Event] = ()) -> tuple[str, list[Mention]]:
        """A first name is not a persona's while a member who bears it too is in the conversation."""
        text, mentions = self._names.locate(event.text, ignoring=event.pinged)
        if any(one.name in self.first_names for one in mentions):
            authors = (one.author for one in (*earlier, event, event.quote) if one)
            people = {*event.pinged, *(author.label for author in authors if not author.persona)}
            taken = self.first_names.keys() & {word for name in people for word in words_of(name)}
            mentions = [one for one in mentions if one.name not in taken]
        return text, mentions


def room_profile(profiles: Profiles, chosen: Chosen, room: Room) -> Profile:
    """The one that was chosen, or else the one that its name calls for."""
    return profiles.get(chosen.profile or "") or profile_by_name(profiles, room.name, room.parent_name)


class Casts:
    """Gives the cast of each room: the personas that may speak there."""

    def __init__(self, library: Library, choices: Choices, server_personas: ServerPersonas) -> None:
        self.library = library
        self.server_personas = server_personas
        self._personas_version = server_personas.version
        self._choices = choices
        self._by_room: LRUCache[str, tuple[Room, int, Cast]] = LRUCache(MAX_ROOMS)
        self._shared: LRUCache[str, Cast] = LRUCache(MAX_ROOMS)  # most rooms are alike
        self._latest: tuple[Room, int, Cast] | None = None  # one message asks several times

    def replace(self, library: Library) -> None:
        self.library = library
        self._forget()

    def _forget(self) -> None:
        self._latest, self._personas_version = None, self.server_personas.version
        self._by_room.clear()
        self._shared.clear()

    def of(self, server: str) -> list[Persona]:
        """All of a server's personas, enabled or not, with their nicknames there among their aliases."""
        nicknames = self._choices.own(server).nicknames
        return [
            persona.model_copy(update={"aliases": (*persona.aliases, nickname)})
            if (nickname := nicknames.get(persona.id))
            else persona
            for persona in (*self.library.personas, *self.server_personas.by_server.get(server, {}).values())
        ]

    def disabled_on(self, servers: Collection[str] | None) -> Counter[str]:
        """By persona id, how many of these servers disable it. With none given, every server counts."""
        chosen = map(self._choices.own, servers or self._choices.servers)
        return Counter(key for one in chosen for key, is_enabled in one.enabled.items() if not is_enabled)

    def at(self, room: Room) -> Cast:
        if self._personas_version != self.server_personas.version:
            self._forget()
        known = self._latest if self._latest and self._latest[0] is room else self._by_room.get(room.id)
        if not known or known[0] is not room or known[1] != self._choices.version:  # a changed room is a new object
            known = self._by_room[room.id] = (room, self._choices.version, self._gather(room))
        self._latest = known
        return known[2]

    def _gather(self, room: Room) -> Cast:
        chosen, profiles = self._choices.at(room), self.library.profiles
        profile = room_profile(profiles, chosen, room)
        mode = chosen.mode or ("mention" if room.server_size > LARGE_SERVER else "normal")
        if not room.can_post:  # an answer would be paid for and then refused
            mode = "off"
        owner = room.server if room.server in self.server_personas.by_server else ""
        if (key := f"{owner} {profile.name} {mode} {chosen.model_dump_json()}") not in self._shared:
            personas = [persona for persona in self.of(room.server) if chosen.enabled.get(persona.id, True)]
            tuned = {persona.id: self._profile_of(persona, chosen, profile) for persona in personas}
            absent = [persona for persona in self.of(room.server) if persona.id not in tuned]
            self._shared[key] = Cast(
                personas, tuned, mode, chosen.muted_until or 0, host=chosen.host, pacing=chosen.pacing, absent=absent
            )
        return self._shared[key]

    def _profile_of(self, persona: Persona, chosen: Chosen, rooms_profile: Profile) -> Profile:
        """A profile that a moderator picked for this very persona holds whole; the room's yields to its YAML."""
        picked = self.library.profiles.get(chosen.profiles.get(persona.id, ""))
        return picked or rooms_profile.overridden(persona.thermal)
