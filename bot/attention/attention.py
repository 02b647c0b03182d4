"""Running the chain for a room's whole cast, and settling who speaks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from cachetools import LRUCache

from bot.attention.adapters import Cue, decide, is_barred
from bot.attention.exchange import is_answered, is_engaged, read_lines
from bot.attention.gate import Gate
from bot.attention.heat import Heat
from bot.attention.lineup import invite, take_turns
from bot.attention.pacing import Pacing
from bot.attention.wording import is_question
from bot.clock import MINUTE, Cancel
from bot.events import Event, Room, joined
from bot.mind import SelfStates
from bot.personas import MAX_ROOMS, Cast, Casts, Persona
from bot.scenes import Decision, Journal, Origin, Scenes, Trace, Turn, Verdict
from bot.scheduler import Scheduler
from bot.settings import Settings

SECONDS_TO_BANTER = 30  # of the turn's deadline must be left for one persona to answer another
OVERDUE_SECONDS = 2 * MINUTE
OPEN_QUESTIONS = 4
SHORTEST_QUESTION = 15  # bytes; "what?" and "you sure?" are not put to the room

Start = Callable[[Turn], None]


@dataclass(slots=True)
class _RoomState:
    heat: Heat
    pacing: Pacing
    questions: tuple[tuple[str, Cancel], ...] = ()  # whose are open, and how to stop waiting for an answer

    def wait_for(self, question: Event, cancel: Cancel) -> None:
        """Only for each author's latest, and for a few authors."""
        kept = [one for one in self.questions if one[0] != question.author.id][1 - OPEN_QUESTIONS :]
        for dropped in set(self.questions) - set(kept):
            dropped[1]()
        self.questions = (*kept, (question.author.id, cancel))


@dataclass
class Attention:
    settings: Settings
    scheduler: Scheduler
    casts: Casts
    scenes: Scenes
    journal: Journal
    states: SelfStates
    gate: Gate | None  # None where the utility model is too weak to be asked
    _rooms: LRUCache[str, _RoomState] = field(default_factory=lambda: LRUCache(MAX_ROOMS))
    _partners: LRUCache[tuple[str, str], str | None] = field(default_factory=lambda: LRUCache(MAX_ROOMS))

    def heat(self, room: Room) -> Heat:
        return self._state(room, self.casts.at(room), self.scheduler.clock.now()).heat

    async def meet(self, event: Event) -> None:
        """Look up whom the author last spoke with, where `consider` will need that. It then never has to wait."""
        key = event.room.server, event.author.id
        if _how_it_calls_the_bot(event, self.casts.at(event.room)) and key not in self._partners:
            self._partners.setdefault(key, await self.journal.last_partner(event))

    def consider(
        self, fragments: Sequence[Event], start: Start, *, is_new: bool = True, is_overdue: bool = False
    ) -> None:
        """Warm the room with the last fragment if it is new, and run the chain. This calls no model."""
        event = joined(fragments)
        cast, scene = self.casts.at(event.room), self.scenes[event.room.id]
        called = _called_by(event, cast)
        if not called and cast.personas and (how := _how_it_calls_the_bot(event, cast)):
            partner = self._partners.get((event.room.server, event.author.id))
            called = {min(cast, key=lambda one: (is_barred(one, event), one.id != partner)).id: how}
        now = self.scheduler.clock.now()
        state = self._state(event.room, cast, now)
        if is_new:
            state.pacing.count_line()
            if not event.author.is_bot:
                state.heat.absorb(called if len(fragments) == 1 else cast.named_in(fragments[-1]), now)
        earlier, thresholds = scene.before(fragments), cast.thresholds
        if reluctance := self.states.reluctance(event, now):
            thresholds = {key: value + reluctance.get(key, 0) for key, value in thresholds.items()}
        closed = self.why_closed(cast) or self.scenes.admission.access.refusal(event.author, event.room)
        objection = self._objection(cast, state, now)
        cue = Cue(event, earlier, cast, called, state.heat.read(now), thresholds, closed, objection, is_overdue)
        decisions = [decide(cue, persona) for persona in cast.personas.values()]
        scene.traces.append(trace := Trace(tuple([one.id for one in fragments]), event.at, decisions))
        if willing := [one for one in decisions if one.verdict is not Verdict.SILENT]:
            trace.decisions = take_turns(decisions, list(called))
            start(Turn(fragments, trace, is_prompted=any(one.is_prompted for one in willing)))
        elif not is_overdue and is_question(event.text) and _is_open(cue):
            state.wait_for(event, self.scheduler.at(now + OVERDUE_SECONDS, partial(self._come_back, event, start)))

    def summon(
        self, persona: str, fragments: Sequence[Event], origin: Origin, reason: str, *, guidance: str = ""
    ) -> Turn:
        """A turn that no new message asked for: a reroll, say, or a reminder."""
        event = fragments[-1]
        temperature = self.heat(event.room).read(self.scheduler.clock.now())[persona]
        threshold = self.casts.at(event.room).thresholds[persona]
        decision = Decision(persona, Verdict.SPEAK, "request", reason, temperature, threshold)
        self.scenes[event.room.id].traces.append(
            trace := Trace(tuple(one.id for one in fragments), event.at, [decision])
        )
        return Turn(fragments, trace, guidance=guidance, origin=origin)

    def why_closed(self, cast: Cast) -> str | None:
        if cast.mode == "off":
            return "this channel is switched off, or the bot may not post in it"
        return "this channel is muted" if cast.muted_until and cast.muted_until > self.scheduler.clock.now() else None

    async def ask_gate(self, turn: Turn) -> None:
        """Turn every `ask` in the turn's trace into `speak` or `silent`."""
        cast, now = self.casts.at(turn.room), self.scheduler.clock.now()
        asking = [one for one in turn.trace.decisions if one.verdict is Verdict.ASK and one.persona in cast.personas]
        if not asking:
            return
        state = self._state(turn.room, cast, now)
        answer: tuple[str | None, str] | None = None
        if objection := None if turn.is_prompted else self._objection(cast, state, now):
            answer = None, objection  # it arose while this turn waited
        elif self.gate:
            if not turn.is_prompted:
                state.pacing.count_gate_call(now)
            candidates = [cast.personas[one.persona] for one in asking]
            answer = await self.gate.choose(turn, candidates, self.scenes[turn.room.id].before(turn.fragments), cast)
        if not answer:
            is_likely = asking[0].is_likely
            guess = f"with no gate to ask, it is probably {'' if is_likely else 'not '}meant for it"
            answer = asking[0].persona if is_likely else None, guess
            adapter = asking[0].adapter
        else:
            adapter = "vote" if "vote" in cast.personas[asking[0].persona].chain else "llm"
        chosen, reason = answer
        for index, one in enumerate(turn.trace.decisions):
            if one.persona == chosen:
                turn.is_prompted = one.is_prompted
                turn.trace.decisions[index] = one._replace(verdict=Verdict.SPEAK, adapter=adapter, reason=reason)
            elif one.verdict is Verdict.ASK:
                why = "another speaks instead" if chosen else reason
                turn.trace.decisions[index] = one._replace(verdict=Verdict.SILENT, adapter=adapter, reason=why)

    def speakers(self, turn: Turn) -> Iterator[Persona]:
        """Each speaker in turn. Post one's reply before asking for the next, since it may call on another."""
        cast = self.casts.at(turn.room)
        lineup = [key for key in turn.trace.who(Verdict.SPEAK) if key in cast.personas]
        asked = len(lineup)
        for position, key in enumerate(lineup):  # it grows as we go
            seen, turn.is_banter = len(turn.replies), position >= asked
            yield cast.personas[key]
            now = self.scheduler.clock.now()
            state = self._state(turn.room, cast, now)
            state.heat.exert(key, now)
            if position == 0:
                self._partners[turn.room.server, turn.event.author.id] = key
            if turn.is_hidden:
                return
            if not turn.is_prompted:
                state.pacing.count_unprompted_post(now)
            elif turn.origin == "message" and turn.deadline - now >= SECONDS_TO_BANTER:
                for post in turn.replies[seen:]:
                    invite(lineup, position, post, cast, turn.trace, self.settings.posts_per_message)

    async def _come_back(self, asked: Event, start: Start) -> None:
        """Put a question that is still unanswered to the chain again, this time however cold the room."""
        scene = self.scenes[asked.room.id]
        if question := scene.find(asked.id):
            *earlier, last = scene.events
            lines = read_lines(last, earlier)
            since = lines[: next(index for index, line in enumerate(lines) if line.event is question)]
            if not is_answered(question, since):
                self.consider([question], start, is_new=False, is_overdue=True)

    def _objection(self, cast: Cast, state: _RoomState, now: float) -> str | None:
        if cast.mode == "mention":
            return "in this channel personas speak only when spoken to"
        return state.pacing.objection(now) if self.gate else "the utility model is too weak to be asked"

    def _state(self, room: Room, cast: Cast, now: float) -> _RoomState:
        try:
            state = self._rooms[room.id]
        except KeyError:
            state = self._rooms[room.id] = _RoomState(Heat(), Pacing(self.settings))
        state.heat.tune(cast.profiles, now)
        return state


def _called_by(event: Event, cast: Cast) -> dict[str, str]:
    """Whom the event addresses by name or by replying, and how."""
    called = dict.fromkeys(cast.named_in(event), "named in the message")
    if event.quote and (author := event.quote.author.persona) and author in cast.personas:
        called = {author: "the message replies to its post"} | called
    return called


def _how_it_calls_the_bot(event: Event, cast: Cast) -> str | None:
    if event.pings_bot:
        return "the bot was pinged"
    if event.room.is_dm:
        return "this is a private conversation"
    return "every message is answered in this channel" if cast.mode == "always" else None


def _is_open(cue: Cue) -> bool:
    text = cue.event.text
    if cue.called or cue.closed or cue.cast.mode == "mention" or cue.event.author.is_bot:
        return False
    return len(text.encode(errors="replace")) >= SHORTEST_QUESTION and not cue.lines[0].to and not is_engaged(cue.lines)
