"""Telling a room, once and in the bot's own voice, why an answer is not coming."""

import structlog
from cachetools import LRUCache

from bot.clock import DAY, MINUTE, Clock
from bot.llm import MalformedError, ModelError, OverBudgetError, RefusedError
from bot.personas import MAX_ROOMS
from bot.scenes import Turn
from bot.venue import Post, Venue, VenueError

log = structlog.get_logger()

REPEAT_SECONDS = 30 * MINUTE
STILL_WAITING = "⏳"  # in place of the same notice again, so that nobody feels ignored

_SPENT = {"member": "Your allowance", "server": "This server's allowance", "total": "My allowance"}


class Notices:
    def __init__(self, venue: Venue, clock: Clock) -> None:
        self._venue = venue
        self._clock = clock
        self._quiet_until: LRUCache[tuple[str, str], float] = LRUCache(MAX_ROOMS)  # by room and cause

    async def explain(self, turn: Turn, error: Exception) -> None:
        now = self._clock.now()
        cause, quiet_until = "fault", now  # a fault of one message gets its notice every time
        match error:
            case OverBudgetError(nearly=True):
                text = "Little of today's allowance is left, and it is kept for people who ask."
            case OverBudgetError(limit=limit):
                text = f"{_SPENT[limit]} for today is used up. It renews at midnight UTC."
                cause, quiet_until = turn.event.author.id if limit == "member" else limit, (now // DAY + 1) * DAY
            case RefusedError():
                text = "The model declined to answer that."
            case MalformedError():
                text = "The model gave no usable answer. Please try again."
            case ModelError() | TimeoutError():
                text = "The model is not answering just now. Please try again in a little while."
                cause, quiet_until = "outage", now + REPEAT_SECONDS
            case VenueError():
                text = "I could not post my answer here."
            case _:
                text = "Something went wrong on my side. The log has the details."
        is_expected = isinstance(error, ModelError | TimeoutError | VenueError)
        log.warning("turn.failed", cause=repr(error), exc_info=None if is_expected else error)
        turn.trace.mishap = text
        if not turn.is_prompted or turn.origin == "errand":
            return
        try:
            if now < self._quiet_until.get((turn.room.id, cause), now):
                await self._venue.react(turn.room, turn.event.id, STILL_WAITING)
            else:
                self._quiet_until[turn.room.id, cause] = quiet_until
                await self._venue.post(turn.room, Post(text=text))
        except VenueError as refusal:
            log.warning("notice.failed", cause=str(refusal))

    def all_well(self, turn: Turn) -> None:
        """The next outage here is a new one."""
        self._quiet_until.pop((turn.room.id, "outage"), None)
