"""Making chapters, off the reply path. What is due is worked out from the store, so a failure loses nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import structlog

from bot.api import Hearth, ModelError, Reading, Tag, clip
from bot.clock import MINUTE
from bot.llm import MalformedError, RefusedError
from bot.routing.briefing import SOURCE_PARTS
from bot.stories.kinds import Beat, Story, Witnessed
from bot.stories.log import LogChanged
from bot.stories.world import planning
from bot.stories.world.chronicle import Chronicle, position_of
from bot.stories.world.fitting import chosen, foremost, line_of
from bot.stories.world.judgements import CHAPTER, FOLD, Material, NewChapter
from bot.stories.world.kinds import Chapter
from bot.stories.world.outline import Outline, is_known_to_all

log = structlog.get_logger()

MOST_CALLS = 6  # for each message or deletion, so that a backlog is paid for little by little
TRIES = 3  # after so many unusable answers an excerpt stands in, so that one passage cannot hold up the rest
PAUSE = MINUTE  # after a failure
TEXT_TOKENS, NAME_TOKENS, STATE_TOKENS, MOST_CHANGES = 400, 20, 50, 20


class Chronicler:
    def __init__(self, hearth: Hearth, chronicle: Chronicle) -> None:
        self._hearth, self._records, self._gateway = hearth, hearth.records, hearth.gateway
        self._chronicle = chronicle
        self._working: dict[str, bool] = {}  # by story: whether more has happened since the work began
        self._not_before: dict[str, float] = {}
        self._failures = Counter[str]()  # by story, in a row
        self._folded = WeakKeyDictionary[Outline, int]()  # those with nothing to fold, and in how much room

    def follow(self, change: LogChanged) -> None:
        if change.has_lost:
            self._chronicle.forget()
            if not self._hearth.venue.room(change.story.room):  # it may be another process's, which would pay twice
                return
        self.wake(change.story)

    def wake(self, story: Story) -> None:
        if self._gateway.models.is_cautious or not self._hearth.choices.remembers(story.server):
            return  # a weak model's record is worse than the lines themselves
        if story.key in self._working:
            self._working[story.key] = True
        elif self._hearth.scheduler.clock.now() >= self._not_before.get(story.key, 0):
            self._working[story.key] = False
            self._hearth.scheduler.soon(self._work(story))

    async def _work(self, story: Story) -> None:
        try:
            for _ in range(MOST_CALLS):
                self._working[story.key] = False
                if not await self._step(story) and not self._working[story.key]:
                    break
        except ModelError as error:
            log.warning("chapter.postponed", cause=repr(error))
            self._not_before[story.key] = self._hearth.scheduler.clock.now() + PAUSE
        finally:
            del self._working[story.key]

    async def _step(self, story: Story) -> bool:
        """Return whether anything was due."""
        outline, share = await self._chronicle.outline(story), self._share(story)
        loose = await self._chronicle.beats(story, outside=outline)
        tokens = min(share * 2 // 3, self._gateway.prompt_tokens(utility=True) // 4)
        room = share * 3 // 5  # of the summary
        if batch := next(planning.batches(outline, loose, tokens), None):
            await self._write(story, outline, batch, words=_words(share // 8, 60))
        elif self._folded.get(outline) == room:
            return False
        elif parts := planning.fold(outline, room):
            await self._fold(story, parts, words=_words(share // 5, 120))
        elif parts := planning.digest(outline, room):
            leaves = {leaf for part in parts for leaf in part.covers}
            old = [one.id for one in outline.chapters if one.is_digest and not leaves.isdisjoint(one.covers)]
            await self._fold(story, parts, words=_words(share // 3, 200), digest_for=old)
        else:
            self._folded[outline] = room
            return False
        return True

    def _share(self, story: Story) -> int:
        """Of the prompt of whichever persona has the least room."""
        models = {tuple(persona.chat_model) for persona in self._hearth.casts.of(story.server)} or {()}
        return min(self._gateway.prompt_tokens(models=one) for one in models) // SOURCE_PARTS

    async def _write(self, story: Story, outline: Outline, beats: Sequence[Beat], words: int) -> None:
        lines, reading = [line_of(beat) for beat in beats], Reading(self._records.retracted)
        known = outline.before(position_of(beats[0])).only(lambda part: is_known_to_all(part, beats[0]))
        items = foremost(known.items, self._gateway.prompt_tokens(utility=True) // 10, "\n".join(lines))
        read: list[Witnessed] = [*{item.origin.id: item.origin for item in items}.values(), *beats]
        if await reading.add_records(self._records, read) != read:
            return
        case = Material(lines, [item.line for item in items], words)
        try:
            answer = await CHAPTER.ask(self._gateway, case, _tag(story, reading))
            text = _said(answer.what_happened)
        except (MalformedError, RefusedError) as error:
            answer, text = NewChapter(what_happened=""), self._excerpt(story, lines, error)
        changes = [
            (one.topic, _tidy(one.name, NAME_TOKENS), _tidy(one.state, STATE_TOKENS))
            for one in answer.changes[:MOST_CHANGES]
        ]
        chapter = replace(_chapter(beats[-1], beats[-1].id, text), beats=[one.id for one in beats], changes=changes)
        if await reading.add_records(self._records, beats) == list(beats):  # or one was edited meanwhile
            await self._keep(chapter, beats, reading)

    async def _fold(
        self, story: Story, parts: Sequence[Chapter], words: int, digest_for: Sequence[int] | None = None
    ) -> None:
        texts, reading = [part.text for part in parts], Reading(self._records.retracted)
        if await reading.add_records(self._records, parts) != list(parts):
            return
        try:
            answer = await FOLD.ask(self._gateway, Material(texts, words=words), _tag(story, reading))
            text = _said(answer.story_so_far)
        except (MalformedError, RefusedError) as error:
            text = self._excerpt(story, texts, error)
        fold = replace(
            _chapter(parts[-1], parts[-1].last, text),
            leaves=[leaf for part in parts for leaf in part.covers],
            level=max(part.level for part in parts) + 1,
            is_digest=digest_for is not None,
        )
        await self._keep(fold, parts, reading, replacing=digest_for or ())

    def _excerpt(self, story: Story, texts: Sequence[str], error: ModelError) -> str:
        """Raises the error while it is worth asking again."""
        self._failures[story.key] += 1
        if self._failures[story.key] < TRIES:
            raise error
        return " / ".join(text for _, text in chosen(texts, str, TEXT_TOKENS))

    async def _keep(
        self, chapter: Chapter, parents: Sequence[Witnessed], reading: Reading, replacing: Sequence[int] = ()
    ) -> None:
        chapter = replace(chapter, echoes=reading.echoes_in(chapter.words))
        ids = [one.id for one in parents]  # a reroll may have changed who knows them, as well as their words
        if await self._records.derive(chapter, parents=ids, replacing=replacing, as_read=parents):
            self._failures.pop(chapter.story, None)
            return
        self._failures[chapter.story] += 1
        if self._failures[chapter.story] >= TRIES:  # or somebody who edits without end could run up the bill
            raise ModelError("its words keep being taken back")


def _chapter(end: Witnessed, last: int, text: str) -> Chapter:
    return Chapter(
        server=end.server,
        at=end.at,
        text=text,
        story=end.story,
        seen_by=end.seen_by,
        missed_by=end.missed_by,
        last=last,
    )


def _tag(story: Story, reading: Reading) -> Tag:
    return Tag(server=story.server, member="", persona="", purpose="summary", is_prompted=False, check=reading.check)


def _words(tokens: int, most: int) -> int:
    return max(15, min(tokens // 2, most))


def _said(text: str) -> str:
    if not text.strip():
        raise MalformedError("the summary was empty")
    return _tidy(text, TEXT_TOKENS)


def _tidy(text: str, tokens: int) -> str:
    return clip(" ".join(text.split()), tokens)
