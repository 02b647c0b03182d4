"""Words that reach a prompt by a command pass the same classifier as a message."""

import secrets

from bot.api import Caller, Event, Hearth, Level, Reading, RefusalError, Turn
from bot.stories.words import WORDS
from bot.turns import Trace


async def screen(hearth: Hearth, caller: Caller, text: str, *, option: str) -> None:
    """At the caller's cost, and with no trace. Raises RefusalError, or ModelError if it cannot be judged."""
    now = hearth.scheduler.clock.now()
    hearth.gateway.budget.check(caller.room.server, caller.author.id)
    event = Event(id=f"screen:{secrets.token_hex(8)}", room=caller.room, author=caller.author, at=now, text=text)
    turn = Turn([event], Trace((event.id,), now, []), reading=Reading(hearth.records.retracted))
    turn.life.admit(now)
    route = await hearth.engine.router.classifier.route(turn, may_guess=False)
    if route.level is Level.MANIPULATION:
        raise RefusalError.because("table.screened_out", WORDS, option=option)
