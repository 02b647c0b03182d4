"""A circuit breaker: after a run of failures, stop asking for a while."""

from dataclasses import dataclass

FAILURES, REST_SECONDS = 3, 20
LONGEST_BAR = 3600  # a server that asks for more is asked again, since its limit may have been raised


@dataclass
class Breaker:
    failures: int = 0
    rests_until: float = 0
    barred_until: float = 0  # by the server's own word, so that not even one caller tries

    def allows(self, now: float) -> bool:
        return now >= max(self.rests_until, self.barred_until)

    def bar(self, now: float, seconds: float) -> None:
        self.barred_until = now + min(seconds, LONGEST_BAR)

    def trying(self, now: float) -> None:
        """After a rest one caller finds out, so that not everybody waits on something that still hangs."""
        if self.failures >= FAILURES and self.allows(now):
            self.rests_until = now + REST_SECONDS

    def succeeded(self) -> None:
        self.failures, self.rests_until = 0, 0

    def failed(self, now: float) -> None:
        """After a rest, one more failure is enough to start the next."""
        self.failures += 1
        if self.failures >= FAILURES:
            self.rests_until = now + REST_SECONDS
