"""Running the chain for a room's whole cast, and settling who speaks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.attention.adapters import LEFT_ALONE_SECONDS, MAY_FOLLOW, Adapter, Cue, decide, decide_as_directed, is_barred
from bot.attention.calls import Calls, Doubt, calls_in
from bot.attention.directors import Direction, Director, first_direction
from bot.attention.exchange import is_answered, is_engaged, read_lines
from bot.attention.gate import Gate
from bot.attention.heat import Heat
from bot.attention.lineup import after_the_gate, called_on, take_turns
from bot.attention.partners import Partners
from bot.attention.referee import Referee
from bot.attention.rooms import RoomState, RoomStates
from bot.attention.wording import is_question
from bot.clock import MINUTE
from bot.events import Event, Room, joined
from bot.mind import SelfStates
from bot.notifications import Notifier
from bot.personas import Cast, Casts, Persona
from bot.scenes import Journal, Scenes
from bot.scheduler import Scheduler
from bot.settings import Settings
from bot.turns import Decision, Origin, Reading, Trace, Turn, Verdict
from bot.turns.notifications import Decided
from bot.venue import Venue

SECONDS_TO_BANTER = 30  # of the turn's deadline must be left for one persona to answer another
OVERDUE_SECONDS = 2 * MINUTE
OVERDUE_LINES = 10  # after more, an answer may well be among them, and the gate would not see it
EDIT_SECONDS = 10 * MINUTE  # after that, a name added to a line calls nobody
SHORTEST_QUESTION = 15  # bytes; "what?" and "you sure?" are not put to the room

Start = Callable[[Turn], None]


@dataclass
class Attention:
    settings: Settings
    scheduler: Scheduler
    casts: Casts
    scenes: Scenes
    journal: Journal
    states: SelfStates
    gate: Gate | None  # None where the utility model is too weak to be asked
    adapters: Mapping[str, Adapter]  # of extensions
    notifier: Notifier
    venue: Venue
    directors: Sequence[Director] = ()

    def __post_init__(self) -> None:
        self._rooms = RoomStates(self.settings, self.scheduler.clock)
        self._partners = Partners(self.casts, self.journal)
        self._referee = Referee(self.gate, self.scenes, self.venue, self.scheduler.clock)

    def heat(self, room: Room) -> Heat:
        return self._rooms.of(room, self.casts.at(room)).heat

    async def meet(self, event: Event) -> None:
        """Look up whom the author last spoke with, where `consider` will need that. It then never has to wait."""
        if _how_it_calls_the_bot(event, self.casts.at(event.room)):
            await self._partners.look_up(event)

    def consider(
        self, fragments: Sequence[Event], start: Start, *, is_new: bool = True, is_overdue: bool = False
    ) -> None:
        """Warm the room with the last fragment if it is new, and run the chain. This calls no model."""
        event, now = joined(fragments), self.scheduler.clock.now()
        cast, earlier = self.casts.at(event.room), self.scenes[event.room.id].before(fragments)
        state = self._rooms.of(event.room, cast)
        calls = self._calls(event, cast, earlier, state)
        if is_new:
            state.pacing.count_line()
            if not event.author.is_bot:
                state.heat.absorb((calls if len(fragments) == 1 else calls_in(fragments[-1], cast, earlier)).sure, now)
        cue = self._cue(event, cast, earlier, calls, state, is_overdue=is_overdue)
        director, direction = first_direction(self.directors, cue) or ("", None)
        decisions = self._decide(cue, director, direction)
        if willing := [one for one in decisions if one.verdict is not Verdict.SILENT]:
            decisions = take_turns(decisions, list(calls.sure))
        trace = self._note(event, fragments, decisions)
        if willing:
            is_prompted, reading = any(one.is_prompted for one in willing), Reading(self.scenes.retracted)
            turn = Turn(fragments, trace, is_prompted, decisions=decisions, reading=reading)
            start(_as_directed(turn, director, direction) if direction else turn)
        # A question that turns out to be no follow-up is still open.
        is_taken_up = willing and any(one.verdict is Verdict.SPEAK or one.adapter != MAY_FOLLOW for one in willing)
        if not (is_taken_up or is_overdue or direction) and is_question(event.text) and _is_open(cue):
            state.wait_for(event, self.scheduler.at(now + OVERDUE_SECONDS, partial(self._come_back, event, start)))

    def is_called_by_edit(self, old: Event, new: Event) -> bool:
        """Whether an edit has added a name or a ping to a recent line that has had no answer."""
        cast, scene = self.casts.at(new.room), self.scenes[new.room.id]
        is_answered_already = any(new.id in one.events for one in scene.posts) or len(scene.with_answers([new.id])) > 1
        if is_answered_already or self.scheduler.clock.now() - old.at > EDIT_SECONDS:
            return False
        earlier = scene.before([new])
        was, now = (calls_in(replace(one, quote=None), cast, earlier) for one in (old, new))
        is_named = now.sure.keys() - was.sure or now.doubtful.keys() - was.doubtful.keys() - was.sure.keys()
        return bool(is_named) or (new.pings_bot and not old.pings_bot)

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
        trace, reading = self._note(event, fragments, decisions), Reading(self.scenes.retracted)
        return Turn(
            fragments, trace, guidance=guidance, origin=origin, script=script, decisions=decisions, reading=reading
        )

    def why_closed(self, cast: Cast) -> str | None:
        if cast.mode == "off":
            return "this channel is switched off, or the bot may not post in it"
        return "this channel is muted" if cast.muted_until and cast.muted_until > self.scheduler.clock.now() else None

    async def ask_gate(self, turn: Turn) -> Turn:
        """The turn with every `ask` turned into `speak` or `silent`."""
        cast = self.casts.at(turn.room)
        if not (asking := [one for one in turn.who(Verdict.ASK) if one.persona in cast.personas]):
            return turn
        turn = await self._settle(turn, asking, cast)
        turn.trace.add(decisions=turn.decisions)
        self.notifier.publish(Decided(turn.said, turn.decisions))
        return turn

    def speakers(self, turn: Turn) -> Iterator[Persona]:
        """Each speaker in turn. Post one's reply before asking for the next, since it may call on another."""
        cast = self.casts.at(turn.room)
        chosen = [one for one in turn.who(Verdict.SPEAK) if one.persona in cast.personas]
        if turn.origin != "errand":  # it may have been sent away while the turn waited
            chosen = [self._unless_barred(one, turn.room) for one in chosen]
        lineup = [one.persona for one in chosen if one.verdict is Verdict.SPEAK]
        for position, key in enumerate(lineup):  # it grows as we go
            if turn.origin == "message" and not all(self.scenes.knows(key, one) for one in turn.fragments):
                continue  # to answer it would be to learn it
            seen = len(turn.replies)
            yield cast.personas[key]
            now, state = self.scheduler.clock.now(), self.note_post(turn.room, key)
            if position == 0:
                self._partners.note(turn.said, key)
                _note_parting(turn, state, is_worried=self.scenes.worries.about(turn.said.author.id, now))
            if turn.is_hidden:
                return
            if not turn.is_prompted:
                state.pacing.count_unprompted_post(now)
            elif turn.origin == "message" and not turn.retake and turn.deadline - now >= SECONDS_TO_BANTER:
                for post in turn.replies[seen:]:
                    places_left = max(0, self.settings.posts_per_message - len(lineup))
                    if called := self._called_by(post, turn, lineup, position)[:places_left]:
                        lineup += [one.persona for one in called]
                        turn.trace.add(decisions=called)
                        self.notifier.publish(Decided(post, called))

    def note_post(self, room: Room, persona: str) -> RoomState:
        state = self._rooms.of(room, self.casts.at(room))
        state.heat.exert(persona, self.scheduler.clock.now())
        state.pacing.count_post()
        return state

    def _cue(
        self, event: Event, cast: Cast, earlier: Sequence[Event], calls: Calls, state: RoomState, *, is_overdue: bool
    ) -> Cue:
        now, bar, parting = self.scheduler.clock.now(), _bar(cast), state.partings.get(event.author.id)
        shifts, drawn = self.states.leanings(event, now)
        return Cue(
            event,
            earlier,
            cast,
            calls.sure,
            state.heat.read(now),
            {key: value + shifts.get(key, 0) for key, value in cast.thresholds.items()} if shifts else cast.thresholds,
            closed=self.why_closed(cast) or self.scenes.admission.why_unanswered(event),
            objection=bar or state.pacing.objection(now, is_overdue=is_overdue),
            is_overdue=is_overdue,
            doubtful=calls.doubtful,
            drawn=drawn,
            bar=bar,
            parted_at=parting.at if parting else None,
            may_doubt=state.pacing.may_ask_of_follow_up(),
        )

    def _decide(self, cue: Cue, director: str, direction: Direction | None) -> list[Decision]:
        if not direction:
            return [decide(cue, persona, self.adapters) for persona in cue.cast.personas.values()]
        decisions = (
            decide_as_directed(cue, persona, director, direction.opinions[key])
            if key in direction.opinions
            else decide(cue, persona, self.adapters)
            for key, persona in cue.cast.personas.items()
        )
        return [self._unless_barred(one, cue.event.room) for one in decisions]

    def _note(self, event: Event, fragments: Sequence[Event], decisions: Sequence[Decision]) -> Trace:
        self.scenes.note(event.room.id, trace := Trace(tuple([one.id for one in fragments]), event.at, decisions))
        self.notifier.publish(Decided(event, decisions))
        return trace

    def _unless_barred(self, decision: Decision, room: Room) -> Decision:
        for director in self.directors:
            if why := director.objection(room, decision.persona):
                return decision._replace(verdict=Verdict.SILENT, adapter=director.name, reason=why)
        return decision

    def _called_by(self, post: Event, turn: Turn, lineup: Sequence[str], position: int) -> list[Decision]:
        cast = self.casts.at(post.room)
        for director in self.directors:
            if (keys := director.called_by(post)) is not None:
                heat, why = self.heat(post.room).read(post.at), f"brought in by {post.author.name}"
                due = (key for key in keys if key not in lineup and not is_barred(cast.personas[key], turn.said))
                return [
                    Decision(key, Verdict.SPEAK, director.name, why, heat[key], cast.thresholds[key]) for key in due
                ]
        return [] if turn.director else called_on(post, cast, turn.decisions, lineup, position)

    async def _settle(self, turn: Turn, asking: Sequence[Decision], cast: Cast) -> Turn:
        director = next((one for one in self.directors if one.name == turn.director), None)
        if for_the_gate := [one for one in asking if one.adapter != turn.director]:
            gated = await self._referee.settle(turn, for_the_gate, cast, self._rooms.of(turn.room, cast))
            if not director or gated.who(Verdict.SPEAK):
                return replace(gated, director="", is_addressed=True) if director else gated
        assert director, "an `ask` is the gate's or a director's"
        speaker, reason = await director.settle(turn, [cast.personas[one.persona] for one in asking])
        return replace(turn, decisions=list(after_the_gate(turn.decisions, speaker, director.name, reason)))

    def _calls(self, event: Event, cast: Cast, earlier: Sequence[Event], state: RoomState) -> Calls:
        if not cast.personas or not (how := _how_it_calls_the_bot(event, cast)):
            parting = state.partings.get(event.author.id)
            is_hushed = parting is not None and event.at - parting.at < LEFT_ALONE_SECONDS
            return calls_in(event, cast, earlier, is_hushed=is_hushed)
        partner = self._partners.of(event) if event.room.is_dm else None
        calls = calls_in(event, cast, earlier, partner if partner in cast.personas else None)
        if calls.sure:
            return calls
        default = self._partners.choose(event, cast)
        if default == cast.host != self._partners.of(event):
            how += ", and it is this server's host"
        others = {key: Doubt(doubt.reason, False) for key, doubt in calls.doubtful.items() if key != default}
        if others and event.room.is_dm:  # the gate may hand over, and otherwise the two stay as they are
            return Calls({}, others | {default: Doubt(how, True)})
        return Calls({default: how}, {})

    async def _come_back(self, asked: Event, start: Start) -> None:
        """Put a question that is still unanswered to the chain again, this time however cold the room."""
        scene = self.scenes[asked.room.id]
        if question := scene.find(asked.id):
            *earlier, last = scene.events
            lines = read_lines(last, earlier)
            since = lines[: next(index for index, line in enumerate(lines) if line.event is question)]
            if len(since) <= OVERDUE_LINES and not is_answered(question, since):
                self.consider([question], start, is_new=False, is_overdue=True)


def _as_directed(turn: Turn, director: str, direction: Direction) -> Turn:
    turn = replace(turn, is_fiction=direction.is_fiction)
    if all(one.adapter == director for one in turn.who(Verdict.SPEAK)):
        return replace(turn, director=director, is_addressed=direction.is_addressed)
    return turn


def _bar(cast: Cast) -> str | None:
    if cast.mode == "mention":
        return "this channel is in mention mode, so personas speak only when spoken to"
    if cast.mode == "help":
        return "this is a help channel, so personas do not join in"
    return None


def _note_parting(turn: Turn, state: RoomState, *, is_worried: bool) -> None:
    if turn.origin != "message":
        return
    route = turn.life.spoken[0].reply.route if turn.life.spoken else None
    if is_worried:  # that goodbye must not be the end of it
        state.partings.pop(turn.said.author.id, None)
    elif route and "goodbye" in route.intents:
        state.part(turn.said)
    else:
        state.resume(turn.said)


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
