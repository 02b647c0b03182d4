import json
from datetime import UTC, datetime
from random import Random

import pytest

from bot.clock import ManualClock
from bot.events import Author, Event, Room
from bot.personas import Persona
from bot.scenes import Trace, Turn
from bot.tools.toolbox import Use


@pytest.fixture
def use():
    clock = ManualClock(datetime(2025, 7, 4, 22, 30, tzinfo=UTC).timestamp())
    event = Event(id="1", room=Room(id="r", server="s"), author=Author(id="a", name="ana"), at=clock.now(), text="hi")
    return Use(
        persona=Persona(name="Mira"),
        turn=Turn([event], Trace((event.id,), event.at, [])),
        clock=clock,
        random=Random(1),
    )


@pytest.fixture
def run(use):
    """Call a tool as a model would, with JSON."""
    return lambda tool, **arguments: tool.run(use, json.dumps(arguments))
