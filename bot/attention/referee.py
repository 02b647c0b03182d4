"""Settling a turn's doubts: by the gate, within the room's limits, or else by what is likely."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.attention.adapters import MAY_BE_NAMED, MAY_FOLLOW, OVERDUE, PARTED, TOO_MANY_DOUBTS
from bot.attention.gate import Gate, Ruling
from bot.attention.lineup import after_the_gate
from bot.attention.rooms import RoomState
from bot.attention.ungated import who_joins_in
from bot.clock import Clock
from bot.personas import Cast
from bot.scenes import Scenes
from bot.turns import Decision, Turn
from bot.venue import Venue, VenueError


@dataclass
class Referee:
    gate: Gate | None
    scenes: Scenes
    venue: Venue
    clock: Clock

    async def settle(self, turn: Turn, asking: Sequence[Decision], cast: Cast, state: RoomState) -> Turn:
        """The turn with every `ask` turned into `speak` or `silent`."""
        first = asking[0]
        ruling, adapter = self._spend_a_call(turn, first, state), first.adapter
        if not ruling and self.gate:
            candidates = [cast.personas[one.persona] for one in asking]
            if ruling := await self.gate.rule(turn, candidates, self.scenes[turn.room.id].before(turn.fragments), cast):
                adapter = "vote" if "vote" in candidates[0].chain else "llm"
                ruling = await self._carry_out(ruling, turn, asking, state)
        if not (ruling or self.gate or turn.is_prompted or first.is_likely):
            ruling, adapter = who_joins_in(turn.said, asking, cast), "heuristic"
        ruling = ruling or _by_likelihood(first, "without asking a model")
        if turn.room.is_dm and first.adapter == MAY_BE_NAMED and not ruling.speaker:
            ruling = Ruling(first.persona, "nobody else was brought into this private conversation")
        decisions = list(after_the_gate(turn.decisions, ruling.speaker, adapter, ruling.reason))
        is_prompted = next((one.is_prompted for one in decisions if one.persona == ruling.speaker), turn.is_prompted)
        return replace(turn, decisions=decisions, is_prompted=is_prompted)

    def _spend_a_call(self, turn: Turn, first: Decision, state: RoomState) -> Ruling | None:
        """Or rule without one, where a limit has been reached. That may have happened while the turn waited."""
        pacing, now = state.pacing, self.clock.now()
        if not turn.is_prompted and (objection := pacing.objection(now, is_overdue=first.reason == OVERDUE)):
            return Ruling(None, objection)
        if first.adapter == MAY_FOLLOW:
            if turn.said.author.id in state.partings:
                return Ruling(None, PARTED)
            if not pacing.may_ask_of_follow_up():
                return Ruling(None, TOO_MANY_DOUBTS)
            pacing.count_follow_up_call()
        elif first.adapter == MAY_BE_NAMED:
            if not pacing.may_ask_of_name(now):
                return _by_likelihood(first, "with this hour's questions to the model used up")
            pacing.count_name_call(now)
        elif self.gate and not turn.is_prompted:
            pacing.count_gate_call(now)
        return None

    async def _carry_out(self, ruling: Ruling, turn: Turn, asking: Sequence[Decision], state: RoomState) -> Ruling:
        if not turn.is_prompted:  # what people say to each other is no goodbye to the cast, and needs no nod
            if not ruling.speaker and asking[0].adapter != MAY_FOLLOW:
                state.heat.rebuff([one.persona for one in asking], self.clock.now())
            return ruling
        if turn.room.is_dm:  # it will be answered in words
            return ruling
        if self.scenes.worries.about(turn.said.author.id, self.clock.now()):
            is_leaving = not ruling.speaker and (ruling.is_goodbye or ruling.reaction)
            return (
                Ruling(asking[0].persona, "this member may need more than a reaction just now")
                if is_leaving
                else ruling
            )
        if ruling.is_goodbye:
            state.part(turn.said)
        if ruling.reaction and not ruling.speaker:
            turn.life.commit()
            with suppress(VenueError):
                await self.venue.react(turn.room, turn.said.id, ruling.reaction)
                return ruling._replace(reason=f"the cast only reacted, with {ruling.reaction}. {ruling.reason}")
        return ruling


def _by_likelihood(asking: Decision, why: str) -> Ruling:
    if asking.is_likely:
        return Ruling(asking.persona, f"{why}, the message is probably meant for it")
    return Ruling(None, f"{why}, the message is probably not meant for it")
