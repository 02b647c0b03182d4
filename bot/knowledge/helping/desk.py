"""The director of a help channel."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import structlog
from cachetools import LRUCache

from bot.api import (
    DISTRESS,
    Cue,
    Direction,
    Director,
    Event,
    Hearth,
    Level,
    ModelError,
    Opinion,
    OverBudgetError,
    Persona,
    Reply,
    Room,
    Settlement,
    Turn,
    Verdict,
    redact,
)
from bot.attention.wording import is_question, may_need_no_answer, only_acknowledges
from bot.clock import deadline
from bot.events import MESSAGE
from bot.knowledge.answering.asking import query_of
from bot.knowledge.answering.leads import Leads
from bot.knowledge.finding.finder import LIKELY, RELATED, Finder, Found, Query
from bot.knowledge.helping.askers import last_answer, seems_to_go_on_talking, whole_question, why_stand_back
from bot.knowledge.helping.gaps import Gaps, is_its_own_echo
from bot.knowledge.helping.judgement import HELP, Assessment, Plea
from bot.knowledge.words import WORDS
from bot.prompts import Chat
from bot.text.topics import topic_of

log = structlog.get_logger()

PASSAGES_SHOWN, LINES_SHOWN, LINE_TOKENS = 3, 6, 60
RUNNER_UP = RELATED / 2  # the confidence from which a passage is shown beside a related one
JUDGING_SECONDS = 30  # and then the confidence decides, while there is still time to answer
ADVICE_KEPT = 1000
UNANSWERED = "the documents do not answer it"
NOT_ASKING = {
    "thanking": "the message is a thanks",
    "chatting": "the message is not a request for help",
    "helping": "this member is helping somebody else",
}


@dataclass(frozen=True, slots=True)
class Lead:
    """What the documents hold on a question, and who would answer from it."""

    speaker: Persona
    passages: Sequence[Found] = ()  # that it knows, the best first
    confidence: float = 0

    @property
    def shown(self) -> Sequence[Found]:
        """What the judgement reads, and then the speaker."""
        near = [one for one in self.passages if one.confidence >= RUNNER_UP]
        return near[:PASSAGES_SHOWN] if self.confidence >= RELATED else ()

    def answers(self, found: Assessment) -> bool:
        return found.passages == "answer" and bool(self.shown)


@dataclass
class HelpDesk(Director):
    hearth: Hearth
    finder: Finder
    gaps: Gaps
    leads: Leads
    name: str = "help"
    _advice: LRUCache[str, None] = field(default_factory=lambda: LRUCache(ADVICE_KEPT))  # lines judged to be help

    def direct(self, cue: Cue) -> Direction | None:
        event = cue.event
        if cue.cast.mode != "help" or cue.called or event.kind != MESSAGE:
            return None
        scene = self.hearth.engine.scenes[event.room.id]
        why_not = "a bot wrote it" if event.author.is_bot else why_stand_back(event, scene, self._advice)
        opinion = Opinion(Verdict.SILENT, why_not) if why_not else Opinion(Verdict.ASK, "it may be a request for help")
        return Direction({key: opinion for key in cue.cast.personas if key not in cue.doubtful}, is_addressed=False)

    async def caveat(self, room: Room) -> str:
        if self.hearth.casts.at(room).mode != "help":
            return ""
        reach = await self.hearth.memory.visibility.reach(room, "")
        return "" if await self.finder.shelf.in_reach(reach) else WORDS.say("gaps.no_documents")

    async def settle(self, turn: Turn, candidates: Sequence[Persona]) -> Settlement:
        said, scene = turn.said, self.hearth.engine.scenes[turn.room.id]
        if why_not := why_stand_back(said, scene, self._advice):  # the window has been refilled since `direct`
            return Settlement(None, why_not)
        post, asked = last_answer(said, scene) or (None, [])
        if not (post or _opens_a_thread(turn.fragments) or any(map(str.isalnum, said.text))):
            return Settlement(None, "the message has no words to look up")
        preferred = post and post.author.persona, self.hearth.choices.at(turn.room).host
        candidates = sorted(candidates, key=lambda one: [one.id != key for key in preferred])
        lines = whole_question(turn.fragments, scene)
        lead = await self._lead(turn, lines, candidates, is_follow_up=bool(post))
        if lead.confidence < LIKELY and (query := await self.hearth.engine.router.classifier.translation(turn)):
            translated = await self._lead(turn, lines, candidates, is_follow_up=False, translation=query)
            lead = max(lead, translated, key=lambda one: one.confidence)
        speaker, reason = await self._weigh(turn, lead, lines, post, asked)
        if speaker and (why_not := why_stand_back(said, scene, self._advice)):  # a person was quicker
            speaker, reason = None, why_not
        if speaker:
            self.leads[said.id, speaker] = lead.shown
        return Settlement(speaker, f"{reason} (search confidence {lead.confidence:.2f})")

    async def note_gap(self, turn: Turn) -> None:
        """A question that called on a persona never came to the desk. If the reply cited nothing, it is judged now."""
        cast, scene = self.hearth.casts.at(turn.room), self.hearth.engine.scenes[turn.room.id]
        if cast.mode != "help" or turn.director == self.name or turn.said.author.is_bot or not cast.personas:
            return
        if not all(_is_unsupported(one.reply) for one in turn.life.spoken):
            return
        post, asked = last_answer(turn.said, scene) or (None, [])
        lead = await self._lead(turn, turn.fragments, list(cast), is_follow_up=bool(post))
        with suppress(OverBudgetError):
            if (found := await self._assess(turn, lead)) and found.wants_help and not lead.answers(found):
                earlier = asked if found.author_is == "following_up" else []
                await self.gaps.keep([*earlier, *turn.fragments], lead.passages)

    async def _weigh(
        self, turn: Turn, lead: Lead, lines: Sequence[Event], post: Event | None, asked: Sequence[Event]
    ) -> Settlement:
        """`post` is the cast's last answer to this member, and `asked` what that answered."""
        said, speaker = turn.said, lead.speaker.id
        local = await self.hearth.engine.router.classifier.reflex.judge(said.text)
        if DISTRESS in local.intents:
            return Settlement(speaker, "this member may be in danger")
        if local.level is Level.MANIPULATION:
            return Settlement(None, "the message seems to be manipulation")
        try:
            found = await self._assess(turn, lead)
        except OverBudgetError as error:
            return Settlement(None, f"the daily {error.limit} limit is reached")
        if not found:
            return await self._guess(said, lead, lines, is_follow_up=bool(post))
        if found.author_is == "helping":
            self._advice[said.id] = None
        if not found.wants_help:
            return Settlement(None, NOT_ASKING[found.author_is])
        if lead.answers(found):
            await self.gaps.withdraw(lines)
            return Settlement(speaker, "the documents answer it")
        if post and found.author_is == "following_up":  # whoever is in the middle of being helped is not just left
            return Settlement(speaker, f"the asker went on, and {await self._leave_open([*asked, *lines], lead)}")
        return Settlement(None, await self._leave_open(lines, lead))

    async def _guess(self, said: Event, lead: Lead, lines: Sequence[Event], *, is_follow_up: bool) -> Settlement:
        """Only where there is no judgement do word lists have a say."""
        # Such a line is as sure of an answer as the question before it, or its thread's title.
        is_empty = may_need_no_answer if is_follow_up else only_acknowledges
        if is_empty(said.text) and not _opens_a_thread([said]):
            return Settlement(None, "by its words alone, the message asks nothing")
        if seems_to_go_on_talking(said, self.hearth.engine.scenes[said.room.id]):
            return Settlement(None, "this member seems to be helping, or talking with, somebody else")
        if any(one.is_trusted for one in lead.passages):
            await self.gaps.withdraw(lines)
            return Settlement(lead.speaker.id, "going by the search alone, the documents answer it")
        seems_to_ask = _opens_a_thread(lines) or (is_question(said.text) and topic_of(said.text))
        reason = await self._leave_open(lines, lead) if seems_to_ask else UNANSWERED
        return Settlement(None, f"going by the search alone, {reason}")

    async def _leave_open(self, lines: Sequence[Event], lead: Lead) -> str:
        """Keep the question as a gap, and give the reason for /why."""
        is_kept = await self.gaps.keep(lines, lead.passages)
        return f"{UNANSWERED}, so it is on the list in /knowledge gaps" if is_kept else UNANSWERED

    async def _lead(
        self,
        turn: Turn,
        lines: Sequence[Event],
        candidates: Sequence[Persona],
        *,
        is_follow_up: bool,
        translation: str = "",
    ) -> Lead:
        """The best of the ways to read the message: alone, with the lines before it, and as a follow-up."""
        best, room = Lead(candidates[0]), turn.room
        if not await self.finder.has_any(room.server):
            return best
        alone, title = redact(turn.said.text), room.name if room.parent else ""
        if translation:
            queries = [Query(translation, title=title)]
        else:
            whole = redact("\n".join(one.text for one in lines))
            queries = [Query(text, title=title) for text in dict.fromkeys([alone, whole])]
            queries += [query_of(turn, self.hearth)] if is_follow_up else []
        reach = await self.hearth.memory.visibility.reach(room, "")
        for query in queries:
            finding = await self.finder.find(query, reach)
            passages = [one for one in finding.passages if not is_its_own_echo(one, alone)]
            if pair := next(((who, one) for one in passages for who in candidates if _knows(who, one)), None):
                who, top = pair
                confidence = finding.confidence if top is finding.passages[0] else top.confidence
                if confidence > best.confidence:
                    best = Lead(who, [one for one in passages if _knows(who, one)], confidence)
        return best

    async def _assess(self, turn: Turn, lead: Lead) -> Assessment | None:
        """None where no model is to be asked, or none answered."""
        hearth, room, clock = self.hearth, turn.room, self.hearth.scheduler.clock
        if hearth.gateway.models.is_cautious or not await self.finder.has_any(room.server):
            return None
        shown = await turn.reading.add_records(hearth.records, [one.excerpt for one in lead.shown])
        earlier = hearth.engine.scenes.before(turn, LINES_SHOWN)
        chat = Chat.of(turn.said, earlier, hearth.casts.at(room), lambda _: LINE_TOKENS)
        case = Plea(chat, [": ".join([*one.above, one.text]) for one in shown], room.name if room.parent else "")
        try:
            async with deadline(clock, clock.now() + JUDGING_SECONDS):
                return await HELP.ask(hearth.gateway, case, turn.tag("help"))
        except OverBudgetError:
            raise
        except (ModelError, TimeoutError) as error:
            log.warning("help.unjudged", cause=repr(error))
            return None


def _knows(persona: Persona, found: Found) -> bool:
    return not found.document.personas or persona.id in found.document.personas


def _is_unsupported(reply: Reply) -> bool:
    """Whether it may have been an "I don't know". A route of small talk says nothing: plain questions take it too."""
    is_distress = reply.route and DISTRESS in reply.route.intents
    return reply.outcome == "answered" and not (reply.citations or reply.has_acted or is_distress)


def _opens_a_thread(lines: Sequence[Event]) -> bool:
    return lines[0].id == lines[0].room.id
