"""Each persona's temperature in one room."""

from collections.abc import Collection, Mapping

from bot.personas import Profile

COLD_CAST, HOT_CAST, BALANCE = 0.3, 0.8, 0.1

_FEELS = ((0.2, "cold"), (0.5, "warming"), (0.8, "hot"))


def feel(temperature: float) -> str:
    return next((word for ceiling, word in _FEELS if temperature < ceiling), "chaotic")


class Heat:
    """Nothing ticks: cooling is worked out when the temperatures are read or changed."""

    __slots__ = ("_at", "_profiles", "_temperatures")

    def __init__(self) -> None:
        self._profiles: Mapping[str, Profile] = {}
        self._temperatures: dict[str, float] = {}
        self._at = 0.0

    def tune(self, profiles: Mapping[str, Profile], now: float) -> None:
        """Set who is here, each under which profile. Those who stay keep their temperature."""
        if profiles is not self._profiles:
            before = self._cooled(now)
            self._profiles, self._at = profiles, now
            self._temperatures = {persona: before.get(persona, 0.0) for persona in profiles}

    def absorb(self, named: Collection[str], now: float) -> None:
        """A person has spoken."""
        self._temperatures, self._at = self._cooled(now), now
        for persona, profile in self._profiles.items():
            gain = profile.mention_boost if persona in named else profile.ambient_absorption
            self._temperatures[persona] = min(1.0, self._temperatures[persona] + gain)

    def exert(self, persona: str, now: float) -> None:
        """A persona has spoken."""
        self._temperatures, self._at = self._cooled(now), now
        if profile := self._profiles.get(persona):
            self._temperatures[persona] = min(1.0, self._temperatures[persona] + profile.heat_rate)

    def read(self, now: float) -> dict[str, float]:
        """The temperatures that count: a cold cast reads warmer, and a hot one cooler."""
        cooled = self._cooled(now)
        mean = sum(cooled.values()) / (len(cooled) or 1)
        offset = BALANCE if mean < COLD_CAST else -BALANCE if mean > HOT_CAST else 0
        return {persona: min(1.0, max(0.0, value + offset)) for persona, value in cooled.items()}

    def _cooled(self, now: float) -> dict[str, float]:
        if (elapsed := now - self._at) <= 0:
            return self._temperatures
        profiles = self._profiles
        return {key: max(0.0, value - profiles[key].decay_rate * elapsed) for key, value in self._temperatures.items()}
