"""Thermal profiles: the shipped ones, under whatever the operator's own file changes or adds."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from bot.files import read_yaml, shipped
from bot.personas.schema import ThermalOverrides

DEFAULT_PROFILE = "chat"


class ProfileForm(ThermalOverrides):
    room_words: tuple[str, ...] | None = None
    """A room with one of these words in its name takes this profile."""


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    heat_rate: float
    decay_rate: float
    ambient_absorption: float
    mention_boost: float
    activation_threshold: float
    room_words: tuple[str, ...] = ()

    def overridden(self, overrides: ThermalOverrides) -> "Profile":
        return replace(self, **overrides.model_dump(exclude_none=True))


Profiles = dict[str, Profile]


def load_profiles(data_dir: Path) -> Profiles:
    """A new profile takes the values that it leaves out from chat, and its room words come before the shipped ones."""
    forms = read_yaml(shipped("data") / "thermal.yaml", dict[str, ProfileForm])
    profiles = {name: Profile(name, **form.model_dump(exclude_none=True)) for name, form in forms.items()}
    if (own := data_dir / "thermal.yaml").exists():
        for name, form in read_yaml(own, dict[str, ProfileForm]).items():
            if name in profiles:
                profiles[name] = profiles[name].overridden(form)
            else:
                profiles = {
                    name: replace(profiles[DEFAULT_PROFILE], name=name, room_words=()).overridden(form)
                } | profiles
    return profiles


def profile_by_name(profiles: Profiles, *room_names: str) -> Profile:
    """The profile that the first telling name calls for: a thread's own, say, and then its channel's."""
    for name in room_names:
        words = set(re.findall(r"[^\W_]+", name.casefold()))
        for profile in profiles.values():
            if any(word.casefold() in words for word in profile.room_words):
                return profile
    return profiles[DEFAULT_PROFILE]
