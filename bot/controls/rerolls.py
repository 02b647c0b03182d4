"""Putting another version of a reply in its place: a fresh one, or one that was there before."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cachetools import FIFOCache

from bot.controls.results import RefusalError
from bot.engine import Engine
from bot.events import Author, Echo, Event, Room
from bot.memory.moments import Moments
from bot.personas import Casts
from bot.personas.greetings import as_posted
from bot.prompts import clip, render
from bot.scenes import Journal
from bot.scenes.journal import PostedReply
from bot.scenes.versions import MAX_VERSIONS, Versions
from bot.store import Choices
from bot.store.kinds import Version
from bot.text.echoes import Passage
from bot.turns import Reply, Trace, Turn
from bot.turns.notifications import Erased, Posted
from bot.turns.turn import Origin
from bot.turns.values import Retake
from bot.venue import Button, Venue
from bot.wording import say

OPENING, CUE = "opens a scene", "a cue, out of character"  # kinds of event, as a prompt shows them
REMEMBERED = 2000

_ORIGINS: dict[str, Origin] = {OPENING: "greeting", CUE: "cue"}


@dataclass(frozen=True, slots=True)
class OldReply:
    """A reply as it is before the change."""

    room: Room
    reply: PostedReply
    trace: Trace | None
    asked: Sequence[Event]
    posts: Sequence[Event]  # those that the window holds


@dataclass(frozen=True, slots=True)
class _Extras:
    """What a reply had that is in neither the window nor the store."""

    citations: tuple[str, ...] = ()
    has_files: bool = False


class Rerolls:
    """It asks for nobody's rights. Each change is a turn, so it is queued, posted and remembered as any reply is."""

    def __init__(
        self, engine: Engine, journal: Journal, casts: Casts, choices: Choices, venue: Venue, moments: Moments | None
    ) -> None:
        self._moments = moments
        self._engine = engine
        self._journal = journal
        self._casts = casts
        self._choices = choices
        self._venue = venue
        self.versions = Versions(journal.records)
        self._changing: set[str] = set()  # the ids of posts
        self._extras: FIFOCache[str, _Extras] = FIFOCache(REMEMBERED)  # by a reply's first post
        engine.notifier.subscribe(Posted, self._note_extras)

    async def afresh(self, room: Room, reply: PostedReply, asker: Author) -> None:
        with self._claiming(reply):
            old = await self._old_reply(room, reply, asker)
            versions, _ = await self._versions_of(old)
            kept = min(len(versions), MAX_VERSIONS - 1)
            turn = self._turn(old, await self._another_greeting(old) if old.asked[-1].kind == OPENING else "")
            if old.trace and old.trace.tools and old.posts:
                earlier = render("reroll", earlier=clip(" ".join(post.text for post in old.posts), 500))
                turn = replace(turn, guidance=earlier)
                turn.reading.add_events(old.posts)
        self._begin(old, turn, versions, place=kept)

    async def step(self, room: Room, reply: PostedReply, asker: Author, by: int) -> tuple[int, int]:
        """Return the number of the version that is to be shown, and how many there are. It goes round at the ends."""
        with self._claiming(reply):
            old = await self._old_reply(room, reply, asker)
            versions, place = await self._versions_of(old)
            if len(versions) < 2:
                raise RefusalError.because("conversation.no_versions", days=Version.DAYS_KEPT)
            wanted = versions[place := (place + by) % len(versions)]
            turn = self._turn(old, wanted.text)
            turn.reading.add(Passage(wanted.text, frozenset(wanted.echoes), wanted.at))
        self._begin(old, turn, versions, place=place, wanted=wanted)
        return place + 1, len(versions)

    async def remove(self, room: Room, post_ids: Sequence[str]) -> None:
        for post_id in post_ids:
            await self._venue.delete(room, post_id)
        await self._engine.deleted(room.id, post_ids)

    @contextmanager
    def _claiming(self, reply: PostedReply) -> Iterator[None]:
        """Claim its posts. Unless the block raises, they stay claimed until the change has ended."""
        if not self._changing.isdisjoint(reply.posts):
            raise RefusalError.because("conversation.already_rerolling")
        self._changing.update(reply.posts)
        try:
            yield
        except BaseException:
            self._changing.difference_update(reply.posts)
            raise

    async def _old_reply(self, room: Room, reply: PostedReply, asker: Author) -> OldReply:
        engine, cast = self._engine, self._casts.at(room)
        scene = engine.scenes[room.id]
        posts = [event for event in scene.events if event.id in reply.posts]
        trace = await self._journal.trace_of(room, posts[0].id if posts else reply.reply_to)
        asked = [event for key in (trace.events if trace else [reply.reply_to]) if (event := scene.find(key))]
        if trace and posts and (cue := _cue_behind(trace, posts[0], asker)):
            asked = [cue]
        elif not asked or asked[-1].id != reply.reply_to or asked[-1].author.persona:
            raise RefusalError.because("conversation.question_gone")
        is_barred = any(one.objection(room, reply.persona) for one in engine.attention.directors)
        if is_barred or reply.persona not in cast.personas or engine.attention.why_closed(cast):
            raise RefusalError.because("conversation.may_not_speak")
        asked = [await engine.scenes.with_quote(event) for event in asked]
        if engine.turns.is_answering(asked[-1]):
            raise RefusalError.because("conversation.already_rerolling")
        return OldReply(room, reply, trace, asked, posts)

    async def _versions_of(self, old: OldReply) -> tuple[list[Version], int]:
        if not old.posts or not self._choices.remembers(old.room.server):
            return [], 0
        first = old.posts[0]
        shown = Version(
            server=old.room.server,
            room=old.room.id,
            persona=old.reply.persona,
            account=old.reply.account,
            at=self._engine.clock.now(),
            text="\n".join(post.text for post in old.posts),
            echoes=frozenset[Echo]().union(*(post.echoes for post in old.posts)),
            citations=self._extras.get(first.id, _Extras()).citations,
            post=first.id,
            first_post=first.id,
        )
        return await self.versions.beside(shown)

    async def _another_greeting(self, old: OldReply) -> str:
        persona, shown = self._casts.at(old.room).personas[old.reply.persona], old.posts[0].text
        asker = old.asked[-1].author
        moment = await self._moments.at(old.room, asker, []) if self._moments else None
        greetings = (as_posted(one, persona, asker.label, moment) for one in persona.greetings)
        if not (others := [one for one in greetings if not one.startswith(shown)]):
            raise RefusalError.because("conversation.no_other_greeting", persona=persona.name)
        return random.choice(others)

    def _turn(self, old: OldReply, script: str) -> Turn:
        origin = _ORIGINS.get(old.asked[-1].kind, "reroll")
        why = "another version was asked for" if script else "a reroll was asked for"
        turn = self._engine.attention.summon(old.reply.persona, old.asked, origin, why, script=script)
        turn.trace.add(tools=old.trace.tools if old.trace else ())
        return turn

    def _begin(
        self, old: OldReply, turn: Turn, versions: Sequence[Version], *, place: int, wanted: Version | None = None
    ) -> None:
        """With no version that is wanted, a fresh one comes last."""
        has_files = any(post.attachments or self._extras.get(post.id, _Extras()).has_files for post in old.posts)
        rolls = tuple(roll for post in old.posts for roll in post.rolls)  # every version has the same
        written = Reply("", citations=tuple(wanted.citations if wanted else ()), rolls=rolls)
        retake = Retake(() if has_files else tuple(old.posts), self._make_way, written)
        if versions:
            number = say("conversation.version_number", number=place + 1, count=len(versions) if wanted else place + 1)
            steps = {"◀": "previous", "▶": "next"}
            buttons = (Button(mark, f"version message={versions[0].first_post} to={to}") for mark, to in steps.items())
            turn, retake = replace(turn, receipt=number), replace(retake, buttons=tuple(buttons))
        self._engine.turns.add(turn := replace(turn, retake=retake))
        self._engine.scheduler.soon(self._finish(old, turn, versions, place, is_fresh=not wanted))

    async def _make_way(self, posts: Sequence[Event]) -> None:
        await self._journal.make_way(posts)
        self._engine.notifier.publish(Erased(events=tuple(post.id for post in posts)))

    async def _finish(
        self, old: OldReply, turn: Turn, versions: Sequence[Version], place: int, *, is_fresh: bool
    ) -> None:
        """Only once there is a new answer, so that an outage loses nothing."""
        try:
            await turn.ended.wait()
            if not (posts := turn.replies):
                return
            await self._engine.afterwork.store_waiting()
            await self._journal.keep_facts(old.reply.posts, posts[0].id)
            kept = versions[len(versions) - place :] if is_fresh else versions
            if turn.is_kept and not turn.is_hidden:
                await self.versions.keep(kept, place, old.asked, posts)
            await self.versions.drop(versions)
            if spare := [key for key in old.reply.posts if key not in {post.id for post in posts}]:
                await self.remove(old.room, spare)
        finally:
            self._changing.difference_update(old.reply.posts)

    def _note_extras(self, posted: Posted) -> None:
        self._extras.pop(first := posted.posts[0].id, None)
        if posted.reply.citations or posted.reply.files:
            self._extras[first] = _Extras(posted.reply.citations, bool(posted.reply.files))


def _cue_behind(trace: Trace, post: Event, asker: Author) -> Event | None:
    """What stands for the command that a post came of, where it answered no message."""
    if not (kind := {"scene": OPENING, "cue": CUE}.get((key := trace.events[-1]).partition(":")[0])):
        return None
    text = render("cue_again", persona=post.author.name) if kind == CUE else ""  # a direction is kept nowhere
    return Event(id=key, room=post.room, author=asker, at=trace.at, text=text, kind=kind)
