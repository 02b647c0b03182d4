"""Running a chat log through the real attention code, on the log's own clock. Nothing is posted or stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from bot.app import Config, open_hearth
from bot.attention import Attention
from bot.clock import ManualClock
from bot.events import Author, Event, Room
from bot.llm import Models
from bot.personas import Cast
from bot.store import WHOLE_SERVER
from bot.turns import Decision, Turn, Verdict

# These say whom the running bot serves, and a log has neither its servers nor anybody's roles.
OPEN_TO_ALL = {"allowed_servers": (), "allowed_roles": (), "enable_dms": True}


@dataclass
class Replayed:
    cast: Cast
    lines: list[Event] = field(default_factory=list)  # those that the cast had to decide on
    asked: set[tuple[str, str]] = field(default_factory=set)  # event and persona: it spoke, or reached the gate
    spoke: dict[tuple[str, str], Decision] = field(default_factory=dict)
    gate_calls: int = 0
    temperatures: list[tuple[float, dict[str, float]]] = field(default_factory=list)
    posts: list[tuple[float, str]] = field(default_factory=list)


class NoVenue:
    """Attention never posts. It only reacts, and asks whether other rooms are known."""

    async def react(self, room: Room, event_id: str, emoji: str) -> None:
        pass

    def room(self, room_id: str) -> Room | None:
        return None


async def replay(
    config: Config, log: Sequence[Event], *, use_model: bool, profile: str | None = None, stand_in: str | None = None
) -> Replayed:
    """With `stand_in`, that author's lines are the posts of the only persona. Otherwise posts are imagined."""
    clock = ManualClock(log[0].at)
    config = replace(config, settings=config.settings.model_copy(update=OPEN_TO_ALL))
    if not use_model:  # the gate's calls are still counted and limited
        config = replace(config, models=Models(chat=(), utility=(), is_cautious=False))
    async with open_hearth(config, cast(Any, NoVenue()), clock) as hearth:
        await hearth.choices.change(log[0].room.server, WHOLE_SERVER, lambda _: {"profile": profile})
        return await play(hearth.engine.attention, clock, log, stand_in)


async def play(attention: Attention, clock: ManualClock, log: Sequence[Event], stand_in: str | None = None) -> Replayed:
    """`attention` must run on this clock, and serve no real room."""
    scenes, room = attention.scenes, log[0].room
    result, waiting = Replayed(attention.casts.at(room)), list[Turn]()

    def post(event: Event, persona: str) -> None:
        author = Author(id=persona, name=result.cast.personas[persona].name, persona=persona, is_bot=True)
        scenes[room.id].events.append(replace(event, author=author))
        result.posts.append((clock.now(), persona))

    async def take_turns() -> None:
        await attention.scheduler.idle()
        while waiting:
            turn = waiting.pop(0)
            asking = turn.who(Verdict.ASK)
            result.asked |= {(turn.event.id, one.persona) for one in (*asking, *turn.who(Verdict.SPEAK))}
            result.gate_calls += bool(asking)
            turn = await attention.ask_gate(turn)
            result.spoke |= {(turn.event.id, one.persona): one for one in turn.who(Verdict.SPEAK)}
            for persona in () if stand_in else attention.speakers(turn):
                asked = turn.event.id
                reply = replace(turn.event, id=f"{asked} {persona.id}", at=clock.now(), text="", reply_to=asked)
                post(reply, persona.id)

    for event in log:
        await asyncio.sleep(0)  # the loop may be the running bot's
        while (alarm := clock.next_alarm) is not None and alarm <= event.at:
            clock.advance(alarm - clock.now())
            await take_turns()
        clock.advance(max(0, event.at - clock.now()))
        if event.author.label == stand_in:
            post(event, stand_in)
            attention.note_post(room, stand_in)
        elif result.posts or not stand_in:
            result.lines.append(event)
            if heard := await scenes.add(event):
                attention.consider([heard], waiting.append)
                await take_turns()
        else:
            await scenes.add(event)
        result.temperatures.append((clock.now(), attention.heat(room).read(clock.now())))
    return result
