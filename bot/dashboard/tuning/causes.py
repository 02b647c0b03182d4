"""Why a change did less than a manager would expect."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.api import Persona, Room
from bot.dashboard.words import WORDS
from bot.operations.rehearsal import Rehearsed
from bot.personas.cast import room_profile
from bot.personas.profiles import Profile
from bot.store import Choices

# As the persona editor calls them.
LABELS = {
    "ambient_absorption": "gain from a message",
    "activation_threshold": "warmth needed",
    "decay_rate": "cooling",
    "mention_boost": "gain from its name",
    "heat_rate": "gain from speaking",
}


def own_values(persona: Persona) -> list[str]:
    """Those that it keeps under any profile of a room's."""
    return [label for field, label in LABELS.items() if getattr(persona.thermal, field) is not None]


@dataclass(frozen=True)
class Trial:
    """A replay, with the choices that it ran under."""

    run: Rehearsed
    room: Room
    choices: Choices

    @property
    def profile(self) -> Profile:
        """The room's, before any persona departs from it."""
        return room_profile(self.run.profiles, self.choices.at(self.room), self.room)

    def picked_for(self, key: str) -> Profile | None:
        return self.run.profiles.get(self.choices.at(self.room).profiles.get(key, ""))

    def warm_lines(self, key: str) -> int:
        decisions = (one for line in self.run.decisions.values() for one in line if one.persona == key)
        return sum(one.temperature >= one.threshold for one in decisions)


def holdouts(before: Trial, after: Trial) -> list[str]:
    """The ids of the personas that do not take the room's new profile whole."""
    if before.profile == after.profile or after.run.replayed.cast.mode != "normal":
        return []
    return [key for key, profile in after.run.replayed.cast.profiles.items() if profile != after.profile]


def causes(before: Trial, after: Trial, *, is_level: bool) -> Iterator[str]:
    """In plain sentences. Unless the totals are level, only a holdout needs explaining."""
    old, new, holding = before.run.replayed.cast, after.run.replayed.cast, holdouts(before, after)
    if not is_level:
        yield from (_of_persona(key, before, after, is_holdout=True) for key in holding)
    elif old.mode == new.mode != "normal":
        yield _say("mode_decides", mode=new.mode)
    elif not holding and (old.mode, old.pacing, old.profiles) == (new.mode, new.pacing, new.profiles):
        yield _say("same_settings" if old.host == new.host else "only_host")
    elif "normal" in (old.mode, new.mode):
        yield from (_of_persona(key, before, after, is_holdout=key in holding) for key in new.personas)
        yield _say("warmth_is_not_all")
    else:
        yield _say("modes_alike", old=old.mode, new=new.mode)


def _of_persona(key: str, before: Trial, after: Trial, *, is_holdout: bool) -> str:
    persona = after.run.replayed.cast.personas[key]
    return _say(
        "persona",
        name=persona.name,
        picked=after.picked_for(key) if is_holdout else None,
        kept=own_values(persona) if is_holdout else [],
        before=before.warm_lines(key),
        after=after.warm_lines(key),
    )


def _say(key: str, **data: object) -> str:
    return WORDS.fill(f"causes.{key}", data, markdown=False)
