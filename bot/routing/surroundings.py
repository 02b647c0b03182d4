"""Telling a persona the hour, where it is, who else is there, and what it can do."""

from dataclasses import dataclass

from bot.clock import HOUR, Clock
from bot.llm import Gateway
from bot.memory.zones import Zones
from bot.personas import Casts, Persona
from bot.prompts import clip, labels, render
from bot.routing.plain_tools import TOOL_NAMES
from bot.scenes import Scenes
from bot.text.echoes import Passage
from bot.tools import Toolbox
from bot.turns import Turn

TOPIC_TOKENS, MAX_PEOPLE = 80, 8


@dataclass
class Surroundings:
    gateway: Gateway
    clock: Clock
    casts: Casts
    scenes: Scenes
    zones: Zones
    toolbox: Toolbox

    async def brief(self, turn: Turn, persona: Persona, _tokens: int) -> str:
        if self.gateway.has_weak_writer(persona.chat_model):  # it would only recite this
            return ""
        room, author, cast, now = turn.room, turn.said.author, self.casts.at(turn.room), self.clock.now()
        local = await self.zones.of(author.id, room.server)
        recent = [
            event for event in self.scenes.known(persona.id, self.scenes[room.id].events) if now - event.at < HOUR
        ]
        lately = [event.author for event in reversed(recent)]
        # In the transcript's order, so that namesakes have the same numbers.
        names = labels([*self.scenes.history(turn, persona.id), turn.event, turn.said, *recent], cast)
        # In a DM the rest of the cast is absent until the member brings one in.
        present = {one.persona for one in lately} if room.is_dm else set(cast.personas)
        present = {one for one in present if one and self.scenes.knows(one, turn.said)}
        people = dict.fromkeys(names[one] for one in lately if not one.is_bot and not one.is_same(author))
        is_cautious = self.gateway.models.is_cautious
        tools = [
            one for one in self.toolbox.offer(persona, turn) if not is_cautious or one.spec.name in TOOL_NAMES.values()
        ]
        turn.reading.add(*map(Passage, (room.name, room.server_name, room.topic)))
        return render(
            "surroundings",
            now=local.at(now),
            whose_time=local.whose,
            room=room,
            topic=clip(room.topic, TOPIC_TOKENS),
            member=names[author],
            people=list(people)[:MAX_PEOPLE],
            company=[other.name for other in cast if other.id != persona.id and other.id in present],
            tools={name for tool in tools for name in (tool.spec.name, *tool.groups)},
        )
