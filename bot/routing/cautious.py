"""Answering under the cautious policy: the reflex has routed, code acts, and the model only writes."""

from dataclasses import dataclass, replace

from bot.judgements.routing import DISTRESS
from bot.personas import Persona
from bot.routing.briefing import Briefing
from bot.routing.care import Care
from bot.routing.plain_tools import PlainTools
from bot.routing.writer import Writer
from bot.turns import Draft, Reply, Turn
from bot.wording import say


@dataclass
class CautiousPath:
    briefing: Briefing
    writer: Writer
    care: Care
    tools: PlainTools | None  # None where reflective mode is off

    async def answer(self, turn: Turn, persona: Persona, draft: Draft) -> Reply:
        is_worried, seems_distress = self.care.is_worried(turn), bool(turn.route and turn.route.local.seems_distress)
        if DISTRESS in turn.intents or (is_worried and seems_distress):
            return Reply(say("notices.distress", help=self.care.help), turn.route)
        if self.tools and (line := await self.tools.use(turn, persona)) is not None:
            reply = Reply(line, turn.route, has_acted=bool(turn.outbox.results))
        else:
            brief = replace(await self.briefing.prepare(turn, persona), draft=draft)
            reply = await self.writer.at_once(brief)
        return replace(reply, citations=(self.care.help,)) if is_worried or seems_distress else reply
