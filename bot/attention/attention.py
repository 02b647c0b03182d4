"""Running the chain for a room's whole cast, and settling who speaks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from bot.attention.adapters import Cue, decide
from bot.attention.gate import Gate
from bot.attention.heat import Heat
from bot.attention.pacing import Pacing
from bot.clock import Clock
from bot.events import Event, Room, joined
from bot.mind import SelfStates
from bot.personas import MAX_ROOMS, Cast, Casts, Persona
from bot.scenes import Decision, Journal, Origin, Scenes, Trace, Turn, Verdict
from bot.settings import Settings

MAX_NAMED = 4
SECONDS_TO_BANTER = 30  # of the turn's deadline must be left for one persona to answer another

_MENTIONS_ONLY = "in this channel personas speak only when spoken to"


class _RoomState(NamedTuple):
    heat: Heat
    pacing: Pacing


class Attention:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        casts: Casts,
        scenes: Scenes,
        journal: Journal,
        gate: Gate,
        states: SelfStates,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._casts = casts
        self._scenes = scenes
        self._journal = journal
        self._gate = gate
        self._states = states
        self._rooms: LRUCache[str, _RoomState] = LRUCache(MAX_ROOMS)

    def heat(self, room: Room) -> Heat:
        return self._state(room, self._casts.at(room), self._clock.now()).heat

    async def consider(self, fragments: Sequence[Event], *, is_new: bool = True) -> Turn | None:
        """Warm the room with the last fragment if it is new, and run the chain. This calls no model."""
        event = joined(fragments)
        cast, scene = self._casts.at(event.room), self._scenes[event.room.id]
        called = await self._called_by(event, cast)
        now = self._clock.now()
        heat, pacing = self._state(event.room, cast, now)
        if is_new:
            pacing.count_line()
            if not event.author.is_bot:
                heat.absorb(called if len(fragments) == 1 else cast.named_in(fragments[-1]), now)
        objection = _MENTIONS_ONLY if cast.mode == "mention" else self._gate.objection or pacing.objection(now)
        cue = Cue(
            event,
            scene.before(fragments),
            cast,
            called,
            heat.read(now),
            self._states.reluctance(event, now),
            self.why_closed(cast),
            objection,
        )
        trace = Trace(tuple(one.id for one in fragments), event.at, [decide(cue, persona) for persona in cast])
        scene.traces.append(trace)
        if all(decision.verdict is Verdict.SILENT for decision in trace.decisions):
            return None
        trace.decisions = _take_turns(trace.decisions, list(called))
        is_prompted = any(one.verdict is not Verdict.SILENT and one.adapter != "llm" for one in trace.decisions)
        return Turn(fragments, trace, is_prompted=is_prompted)

    def summon(self, persona: str, event: Event, origin: Origin, reason: str, *, guidance: str = "") -> Turn:
        """A turn that no new message asked for: a reroll, say, or a reminder."""
        temperature = self.heat(event.room).read(self._clock.now())[persona]
        threshold = self._casts.at(event.room).profiles[persona].activation_threshold
        decision = Decision(persona, Verdict.SPEAK, "request", reason, temperature, threshold)
        self._scenes[event.room.id].traces.append(trace := Trace((event.id,), event.at, [decision]))
        return Turn([event], trace, guidance=guidance, origin=origin)

    def why_closed(self, cast: Cast) -> str | None:
        if cast.mode == "off":
            return "this channel is switched off, or the bot may not post in it"
        return "this channel is muted" if cast.muted_until > self._clock.now() else None

    async def ask_gate(self, turn: Turn) -> None:
        """Turn every `ask` in the turn's trace into `speak` or `silent`."""
        cast, now = self._casts.at(turn.room), self._clock.now()
        if not (candidates := [cast.personas[key] for key in turn.trace.who(Verdict.ASK) if key in cast.personas]):
            return
        pacing = self._state(turn.room, cast, now).pacing
        chosen, reason = None, self._gate.objection or (None if turn.is_prompted else pacing.objection(now))
        if not reason:
            if not turn.is_prompted:
                pacing.count_gate_call(now)
            earlier = self._scenes[turn.room.id].before(turn.fragments)
            chosen, reason = await self._gate.choose(turn, candidates, earlier, cast)
        for index, decision in enumerate(turn.trace.decisions):
            if decision.persona == chosen:
                turn.is_prompted = decision.adapter != "llm"
                turn.trace.decisions[index] = decision._replace(verdict=Verdict.SPEAK, adapter="llm", reason=reason)
            elif decision.verdict is Verdict.ASK:
                why = "the gate chose another persona" if chosen else reason
                turn.trace.decisions[index] = decision._replace(verdict=Verdict.SILENT, adapter="llm", reason=why)

    def speakers(self, turn: Turn) -> Iterator[Persona]:
        """Each speaker in turn. Post one's reply before asking for the next, since it may call on another."""
        cast = self._casts.at(turn.room)
        lineup = [key for key in turn.trace.who(Verdict.SPEAK) if key in cast.personas]
        for position, key in enumerate(lineup):  # it grows as we go
            seen = len(turn.replies)
            yield cast.personas[key]
            now = self._clock.now()
            heat, pacing = self._state(turn.room, cast, now)
            heat.exert(key, now)
            if not turn.is_prompted:
                pacing.count_unprompted_post(now)
            if turn.is_hidden:
                return
            if not turn.is_prompted or turn.origin != "message" or turn.deadline - now < SECONDS_TO_BANTER:
                continue
            for post in turn.replies[seen:]:
                for other in cast.named_in(post):
                    # Thanking the last speaker by name must not start a rally; a question may.
                    is_due = other not in lineup[position:] and (other not in lineup or "?" in post.text)
                    if is_due and len(lineup) < self._settings.posts_per_message:
                        lineup.append(other)
                        _note_banter(turn.trace, other, cast.personas[key])

    async def _called_by(self, event: Event, cast: Cast) -> dict[str, str]:
        """Whom the event addresses outright, and how."""
        called = dict.fromkeys(cast.named_in(event), "named in the message")
        if event.quote and (author := event.quote.author.persona) and author in cast.personas:
            called = {author: "the message replies to its post"} | called
        if not called and (how := _how_it_calls_the_bot(event, cast)) and cast.personas:
            partner = await self._journal.last_partner(event)
            host = partner if partner and partner in cast.personas else next(iter(cast.personas))
            called[host] = how
        return called

    def _state(self, room: Room, cast: Cast, now: float) -> _RoomState:
        if (state := self._rooms.get(room.id)) is None:
            state = self._rooms[room.id] = _RoomState(Heat(), Pacing(self._settings))
        state.heat.tune(cast.profiles, now)
        return state


def _how_it_calls_the_bot(event: Event, cast: Cast) -> str | None:
    if event.pings_bot:
        return "the bot was pinged"
    if event.room.is_dm:
        return "this is a private conversation"
    return "every message is answered in this channel" if cast.mode == "always" else None


def _take_turns(decisions: Sequence[Decision], called: Sequence[str]) -> list[Decision]:
    """One speaker to a message, unless several were called: those speak in the order of the call."""
    willing = [decision for decision in decisions if decision.verdict is Verdict.SPEAK]
    if not willing:
        return list(decisions)
    named = [decision for key in called for decision in willing if decision.persona == key]
    speakers = named[:MAX_NAMED] or [max(willing, key=lambda decision: decision.temperature)]
    others = (
        one if one.verdict is Verdict.SILENT else one._replace(verdict=Verdict.SILENT, reason="another speaks instead")
        for one in decisions
        if one not in speakers
    )
    return [*speakers, *others]


def _note_banter(trace: Trace, persona: str, caller: Persona) -> None:
    trace.decisions = [
        one._replace(verdict=Verdict.SPEAK, adapter="mention", reason=f"named by {caller.name}")
        if one.persona == persona and one.verdict is Verdict.SILENT
        else one
        for one in trace.decisions
    ]
