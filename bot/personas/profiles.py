"""Thermal profiles: the shipped ones, under whatever the operator's own file changes or adds."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from bot.errors import ConfigError
from bot.files import find_yaml, read_yaml, shipped
from bot.personas.schema import ThermalOverrides

DEFAULT_PROFILE = "chat"


class ProfileForm(ThermalOverrides):
    room_words: tuple[str, ...] | None = None
    """A channel with one of these words in its name, or in its parent's, takes this profile."""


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
ThermalFile = dict[str, ProfileForm]


def load_profiles(data_dir: Path) -> Profiles:
    """A new profile takes the values that it leaves out from chat, and its room words come before the shipped ones."""
    standard = shipped("data") / "thermal.yaml"
    forms = read_yaml(standard, ThermalFile)
    # In a checkout, this is also the file that the operator edits.
    values = forms.get(DEFAULT_PROFILE, ProfileForm()).model_dump(exclude_none=True, exclude={"room_words"})
    if missing := [field for field in ThermalOverrides.model_fields if field not in values]:
        raise ConfigError(f"{standard}: {DEFAULT_PROFILE}: the other profiles build on it. Add {', '.join(missing)}.")
    profiles = {name: Profile(name, **values).overridden(form) for name, form in forms.items()}
    if own := find_yaml(data_dir, "thermal"):
        forms = read_yaml(own, ThermalFile)
        profiles = {name: profile.overridden(forms.get(name, ProfileForm())) for name, profile in profiles.items()}
        base = replace(profiles[DEFAULT_PROFILE], room_words=())
        added = {name: replace(base, name=name).overridden(forms[name]) for name in forms if name not in profiles}
        profiles = added | profiles
    return profiles


def profile_by_name(profiles: Profiles, *room_names: str) -> Profile:
    """The profile that the first telling name calls for: a thread's own, say, and then its channel's."""
    for name in room_names:
        words = set(re.findall(r"[^\W_]+", name.casefold()))
        for profile in profiles.values():
            if any(word.casefold() in words for word in profile.room_words):
                return profile
    return profiles[DEFAULT_PROFILE]
