"""Each persona's temperature in one room."""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Mapping

from bot.clock import HOUR, MINUTE
from bot.personas import Profile

COLD_CAST, HOT_CAST, BALANCE = 0.3, 0.8, 0.1
SAMPLE_SECONDS = 45  # changes closer together than this are merged, which bounds a busy room's history
LEVELS = 200  # of a past temperature, which is kept in a byte
# A room is slow while its lines come this far apart. There a line weighs more, and the usual pause does not cool.
SLOW_PACE, LONGEST_PAUSE, HEAVIEST_LINE = 20, 15 * MINUTE, 3

_FEELS = ((0.2, "cold"), (0.5, "warming"), (0.8, "hot"))


def feel(temperature: float) -> str:
    return next((word for ceiling, word in _FEELS if temperature < ceiling), "chaotic")


class Heat:
    """Nothing ticks: cooling is worked out when the temperatures are read or changed."""

    __slots__ = ("_at", "_heard_at", "_pace", "_past", "_profiles", "_temperatures", "_times", "posts")

    def __init__(self) -> None:
        self._profiles: Mapping[str, Profile] = {}
        self._temperatures: dict[str, float] = {}
        self._at = 0.0
        self._heard_at: float | None = None
        self._pace = 0.0  # a running mean of the seconds between people's lines
        self._times = array("d")  # of the last hour's changes
        self._past = bytearray()  # a byte for each persona at each of those, which is enough for a chart
        self.posts: list[tuple[float, str]] = []  # when in the last hour, and by whom

    def tune(self, profiles: Mapping[str, Profile], now: float) -> None:
        """Set who is here, each under which profile. Those who stay keep their temperature."""
        if profiles is not self._profiles:
            before, places = self._cooled(now), {persona: place for place, persona in enumerate(self._profiles)}
            rows = [self._row(index) for index in range(len(self._times))]
            self._past = bytearray(row[places[key]] if key in places else 0 for row in rows for key in profiles)
            self._profiles, self._at = profiles, now
            self._temperatures = {persona: before.get(persona, 0.0) for persona in profiles}

    def absorb(self, named: Collection[str], now: float) -> None:
        """A person has spoken."""
        pace, pause = self._pace, 0 if self._heard_at is None else max(0, now - self._heard_at)
        self._heard_at, self._pace = now, pace + (min(pause, LONGEST_PAUSE) - pace) / 3
        usual, weight = 0.0, 1.0
        if pace > SLOW_PACE and pause <= LONGEST_PAUSE:
            usual, weight = min(pause, 3 * pace), min(max(1, min(pace, pause) / MINUTE), HEAVIEST_LINE)
        warmed, self._at = self._cooled(now - usual), now
        for persona, profile in self._profiles.items():
            gain = profile.mention_boost if persona in named else profile.ambient_absorption * weight
            value = warmed[persona] + gain
            warmed[persona] = value if value < 1 else 1.0  # not `min`, whose call would double the cost of this loop
        self._temperatures = warmed
        self._note(now)

    def exert(self, persona: str, now: float) -> None:
        """A persona has spoken."""
        self._temperatures, self._at = self._cooled(now), now
        if profile := self._profiles.get(persona):
            self._temperatures[persona] = min(1.0, self._temperatures[persona] + profile.heat_rate)
        self._note(now)
        self.posts = [*(post for post in self.posts if now - post[0] <= HOUR), (now, persona)]

    def rebuff(self, personas: Collection[str], now: float) -> None:
        """The gate has passed them over, which costs what a post gains. Nothing else would cool a busy room."""
        self._temperatures, self._at = dict(self._cooled(now)), now
        for persona in self._profiles.keys() & personas:
            self._temperatures[persona] = max(0.0, self._temperatures[persona] - self._profiles[persona].heat_rate)
        self._note(now)

    def read(self, now: float) -> dict[str, float]:
        return _balanced(self._cooled(now))

    def recall(self, then: float) -> dict[str, float]:
        """About what `read` gave at some time in the last hour."""
        index = bisect_right(self._times, then)
        at, row = (self._times[index - 1], self._row(index - 1)) if index else (then, bytearray())
        values = {persona: level / LEVELS for persona, level in zip(self._profiles, row, strict=False)}
        lost = {persona: profile.decay_rate * (then - at) for persona, profile in self._profiles.items()}
        return _balanced({persona: max(0.0, values.get(persona, 0.0) - lost[persona]) for persona in lost})

    def has_sample(self, start: float, end: float) -> bool:
        """Whether `recall` knows of a change in this stretch. It does not if that was merged into a later one."""
        index = bisect_right(self._times, end)
        return index > 0 and self._times[index - 1] >= start

    def _row(self, index: int) -> bytearray:
        return self._past[index * len(self._profiles) : (index + 1) * len(self._profiles)]

    def _note(self, now: float) -> None:
        times, past, width = self._times, self._past, len(self._profiles)
        if len(times) > 1 and now - times[-2] < SAMPLE_SECONDS:
            del times[-1], past[len(past) - width :]
        times.append(now)
        past.extend([int(value * LEVELS + 0.5) for value in self._temperatures.values()])
        while len(times) > 1 and now - times[1] > HOUR:
            del times[0], past[:width]

    def _cooled(self, now: float) -> dict[str, float]:
        if (elapsed := now - self._at) <= 0:
            return self._temperatures
        before = self._temperatures
        return {
            key: left if (left := before[key] - profile.decay_rate * elapsed) > 0 else 0.0
            for key, profile in self._profiles.items()
        }


def _balanced(temperatures: dict[str, float]) -> dict[str, float]:
    """The temperatures that count: a cold cast reads warmer, and a hot one cooler."""
    mean = sum(temperatures.values()) / (len(temperatures) or 1)
    offset = BALANCE if mean < COLD_CAST else -BALANCE if mean > HOT_CAST else 0
    return {
        key: 0.0 if (felt := value + offset) < 0 else 1.0 if felt > 1 else felt for key, value in temperatures.items()
    }
