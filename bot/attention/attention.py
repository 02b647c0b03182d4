"""Running the chain for a room's whole cast, and settling who speaks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import LRUCache

from bot.attention.adapters import Adapter, Cue, decide, is_barred
from bot.attention.exchange import is_answered, is_engaged, read_lines
from bot.attention.gate import Gate
from bot.attention.heat import Heat
from bot.attention.lineup import after_the_gate, called_on, take_turns
from bot.attention.pacing import Pacing
from bot.attention.wording import is_question
from bot.clock import MINUTE, Cancel
from bot.events import Event, Room, joined
from bot.mind import SelfStates
from bot.notifications import Notifier
from bot.personas import MAX_ROOMS, Cast, Casts, Persona
from bot.scenes import Journal, Scenes
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.turns import Decision, Origin, Reading, Trace, Turn, Verdict
from bot.turns.notifications import Decided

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
    adapters: Mapping[str, Adapter]
    notifier: Notifier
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
        decisions = [decide(cue, persona, self.adapters) for persona in cast.personas.values()]
        if willing := [one for one in decisions if one.verdict is not Verdict.SILENT]:
            decisions = take_turns(decisions, list(called))
        scene.traces.append(trace := Trace(tuple([one.id for one in fragments]), event.at, decisions))
        self.notifier.publish(Decided(event, decisions))
        if willing:
            is_prompted, reading = any(one.is_prompted for one in willing), Reading(self.scenes.retracted)
            start(Turn(fragments, trace, is_prompted, decisions=decisions, reading=reading))
        elif not is_overdue and is_question(event.text) and _is_open(cue):
            state.wait_for(event, self.scheduler.at(now + OVERDUE_SECONDS, partial(self._come_back, event, start)))

    def summon(
        self,
        persona: str,
        fragments: Sequence[Event],
        origin: Origin,
        reason: str,
        *,
        guidance: str = "",
        script: str = "",
    ) -> Turn:
        """A turn that no new message asked for: a reroll, say, or a reminder."""
        event = fragments[-1]
        temperature = self.heat(event.room).read(self.scheduler.clock.now())[persona]
        threshold = self.casts.at(event.room).thresholds[persona]
        decisions = [Decision(persona, Verdict.SPEAK, "request", reason, temperature, threshold)]
        trace, reading = Trace(tuple(one.id for one in fragments), event.at, decisions), Reading(self.scenes.retracted)
        self.scenes[event.room.id].traces.append(trace)
        self.notifier.publish(Decided(event, decisions))
        return Turn(fragments, trace, True, guidance, origin, script, decisions=decisions, reading=reading)

    def why_closed(self, cast: Cast) -> str | None:
        if cast.mode == "off":
            return "this channel is switched off, or the bot may not post in it"
        return "this channel is muted" if cast.muted_until and cast.muted_until > self.scheduler.clock.now() else None

    async def ask_gate(self, turn: Turn) -> Turn:
        """The turn with every `ask` turned into `speak` or `silent`."""
        cast = self.casts.at(turn.room)
        if not (asking := [one for one in turn.who(Verdict.ASK) if one.persona in cast.personas]):
            return turn
        if answer := await self._gates_answer(turn, [cast.personas[one.persona] for one in asking], cast):
            (chosen, reason), adapter = answer, "vote" if "vote" in cast.personas[asking[0].persona].chain else "llm"
        else:
            chosen, adapter = asking[0].persona if asking[0].is_likely else None, asking[0].adapter
            reason = f"with no gate to ask, it is probably {'' if chosen else 'not '}meant for it"
        decisions = list(after_the_gate(turn.decisions, chosen, adapter, reason))
        turn.trace.add(decisions=decisions)
        self.notifier.publish(Decided(turn.said, decisions))
        is_prompted = next((one.is_prompted for one in decisions if one.persona == chosen), turn.is_prompted)
        return replace(turn, decisions=decisions, is_prompted=is_prompted)

    def speakers(self, turn: Turn) -> Iterator[Persona]:
        """Each speaker in turn. Post one's reply before asking for the next, since it may call on another."""
        cast = self.casts.at(turn.room)
        lineup = [one.persona for one in turn.who(Verdict.SPEAK) if one.persona in cast.personas]
        for position, key in enumerate(lineup):  # it grows as we go
            seen = len(turn.replies)
            yield cast.personas[key]
            now = self.scheduler.clock.now()
            state = self._state(turn.room, cast, now)
            state.heat.exert(key, now)
            if position == 0:
                self._partners[turn.room.server, turn.said.author.id] = key
            if turn.is_hidden:
                return
            if not turn.is_prompted:
                state.pacing.count_unprompted_post(now)
            elif turn.origin == "message" and turn.deadline - now >= SECONDS_TO_BANTER:
                for post in turn.replies[seen:]:
                    places_left = max(0, self.settings.posts_per_message - len(lineup))
                    if called := called_on(post, cast, turn.decisions, lineup, position)[:places_left]:
                        lineup += [one.persona for one in called]
                        turn.trace.add(decisions=called)
                        self.notifier.publish(Decided(post, called))

    async def _gates_answer(
        self, turn: Turn, candidates: Sequence[Persona], cast: Cast
    ) -> tuple[str | None, str] | None:
        now = self.scheduler.clock.now()
        state = self._state(turn.room, cast, now)
        if not turn.is_prompted:
            if objection := self._objection(cast, state, now):
                return None, objection  # it arose while this turn waited
            state.pacing.count_gate_call(now)
        earlier = self.scenes[turn.room.id].before(turn.fragments)
        return await self.gate.choose(turn, candidates, earlier, cast) if self.gate else None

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
