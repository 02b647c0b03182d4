"""The stored turns: keeping them, putting them right when words change, and looking them up."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bot.errors import OutdatedError
from bot.events import ANY_WORD, Event, Room
from bot.scenes.turn_records import dice_of, parts_of, posts_of, records_of, said_in
from bot.store import Choices, Records, Source, where
from bot.store.kinds import Fact, Lasting, Line, Remembered, Rolled, StoredTrace, ToAnswerLater, Version
from bot.store.posts import Posts, StoredPost
from bot.store.record import Kind, typed
from bot.store.where import Condition
from bot.text.echoes import echoes_in, keeps_its_words, telling_words
from bot.text.redaction import redact
from bot.turns import Trace, Turn

LINE, DECISION = Line.kind, StoredTrace.kind


class PostedReply(NamedTuple):
    persona: str
    account: str  # whom it answered
    reply_to: str
    posts: list[str]


class Journal:
    def __init__(self, records: Records, choices: Choices) -> None:
        self.records = records
        self._choices = choices
        self._posts = Posts(records.database)

    async def note(self, turn: Turn, *more: Turn) -> None:
        turns = (turn, *more)
        # What has been taken back is judged under the writer's lock. Whatever goes after that is erased after this.
        async with self.records.database.transaction() as connection:
            is_taken = self.records.retracted.takes_post
            hidden = {post.id for turn in turns for post in turn.replies if turn.is_hidden or is_taken(post)}
            posts = [post for turn in turns for post in posts_of(turn, remembers=self._remembers(turn))]
            await self._posts.keep_in(connection, posts, hidden)
            kept, retracted = [turn for turn in turns if turn.is_kept], self.records.retracted
            records = [one for turn in kept for one in records_of(turn, retracted, remembers=self._remembers(turn))]
            records += [one for turn in kept for one in dice_of(turn)]
            await self.records.keep_current_in(connection, records)

    async def flush(self) -> None:
        """Commit the small writes that a turn and its after-work have deferred."""
        await self.records.database.flush()

    async def forget(self, event_ids: Collection[str]) -> list[StoredPost]:
        """Erase all that came from these events, and return the posts that may no longer be read."""
        hidden = await self._posts.hide_drawn_from(event_ids)
        await self.records.take_back(events=event_ids)
        return hidden

    async def revise(self, event_id: str, text: str) -> list[StoredPost]:
        """As `forget`, for a message that now says this."""
        hidden = await self._posts.hide_outdated(event_id, telling_words(text))
        is_typo = False
        for line in await self.records.picked(Line, where.made_from(event_id), where.detail("to", None)):
            if event_id in (parts := parts_of(line)):
                is_typo = keeps_its_words(parts[event_id], redact(text))
                if parts[event_id] != text and self._choices.remembers(line.server):
                    # A new record, since an index and a vector are made of the old one.
                    new = said_in(line, parts | {event_id: text})
                    await self.records.derive(new, parents=[line.id], replacing=[line.id])
                    await self.records.database.scrub()
        if not is_typo:  # a fact may say in other words what has gone, so it is drawn afresh
            drawn = where.is_a(Fact) & where.detail("is_asked_for", None)
            await self.records.erase(drawn & where.made_from(event_id))
        await self.records.revise(event_id, text)
        return hidden

    async def amend(self, post: Event, others: Collection[Event]) -> None:
        """A persona's post now says this. `others` are the rest of its reply. What the member said and asked stays."""
        records, made_from_it = self.records, where.made_from(post.id)
        posts = sorted([post, *others], key=lambda one: (one.at, one.id))
        for line in await records.picked(Line, made_from_it, ~where.detail("to", None)):
            events = await records.source_events(line.id)
            sources = [Source(key, None if key in {one.id for one in posts} else line.account) for key in events]
            text = "\n".join(one.text for one in posts if one.id in events)
            passage = (await records.passages([line])).get(line.id)
            with suppress(OutdatedError):  # then the exchange is about to go
                if passage:  # a new record, since an index and a vector are made of the old one
                    await records.keep(
                        replace(line, id=0, text=text, sources=sources, echoes=echoes_in(text, [passage]))
                    )
            await records.erase(where.equal(id=line.id))
        stays = where.is_a(Remembered) | where.is_a(StoredTrace) | where.is_a(Lasting) | where.is_a(ToAnswerLater)
        await self._outdate(post, stays)

    async def _outdate(self, post: Event, stays: Condition) -> list[Kind]:
        """What was made from the post goes, unless it can take the new text. Return those that did."""
        records, made_from_it = self.records, where.made_from(post.id)
        found = map(typed, await records.find(made_from_it & ~stays))
        if kept := [new for one in found if isinstance(one, Kind) and (new := one.after_amending(post.id, post.text))]:
            await records.rewrite(*kept)
            await records.database.scrub()
            stays |= where.one_of("id", [one.id for one in kept])
        await records.erase(made_from_it & ~stays)  # such as a summary or a thought
        return kept

    async def make_way(self, posts: Collection[Event]) -> None:
        """These posts now hold another reply, whose turn is about to be noted. What the member told and asked stays."""
        stays = where.is_a(Fact) | where.is_a(Lasting) | where.is_a(ToAnswerLater) | where.is_a(Version)
        for post in posts:
            await self.records.erase(where.made_from(post.id) & where.is_a(Rolled))  # the turn has them too
            for copy in [one for one in await self._outdate(post, stays) if one.text == post.text]:
                await self.records.set_echoes(copy.id, post.echoes)
        await self._posts.drop([post.id for post in posts])

    async def keep_facts(self, old_posts: Collection[str], new_post: str) -> None:
        """One answer has replaced another. What the member told is as true as before."""
        await self.records.hand_over(where.of_kind(Fact), old_posts, new_post)

    async def wording_of(self, event_id: str) -> str:
        """What this message said, if it is remembered as a line of its own."""
        lines = await self.records.picked(Line, where.made_from(event_id), where.detail("event", event_id))
        passages = (await self.records.passages(lines)).values()
        return next((one.text for one in passages if any(echo.word == ANY_WORD for echo in one.echoes)), "")

    async def has_other_wording(self, event: Event) -> bool:
        """Whether this message is remembered as saying something else."""
        lines = await self.records.picked(Line, where.made_from(event.id), where.detail("to", None))
        text = redact(event.text)
        return any(parts_of(line).get(event.id, text) != text for line in lines)

    async def last_partner(self, event: Event) -> str | None:
        """The id of the persona that last answered this author on this server."""
        found = await self.records.of(StoredTrace, server=event.room.server, account=event.author.id, limit=1)
        return found[0].persona if found else None

    async def servers_of(self, account: str) -> set[str]:
        """Where this account was lately answered."""
        return {one.server for one in await self.records.of(StoredTrace, account=account, limit=50)}

    async def reply_with(self, room: Room, post_id: str) -> PostedReply | None:
        """The whole of the reply that this post is a part of."""
        for post in await self._posts.with_ids([post_id]):
            if post.room == room.id:
                return PostedReply(post.persona, post.account, post.reply_to, await self._posts.parts_of(post))
        return None

    async def trace_of(self, room: Room, event_id: str | None) -> Trace | None:
        """The stored decision that this message or post belongs to; with no id, the room's latest."""
        if event_id:
            found = await self.records.picked(StoredTrace, where.made_from(event_id))
            found = [one for one in found if (one.server, one.room) == (room.server, room.id)]
        else:
            found = await self.records.of(StoredTrace, server=room.server, room=room.id, limit=1)
        return Trace.from_json(found[0].details) if found else None

    async def decisions(self, limit: int, server: str | None) -> list[StoredTrace]:
        return await self.records.of(StoredTrace, *([where.equal(server=server)] if server else []), limit=limit)

    async def rooms_active_since(self, when: float) -> set[str]:
        return {record.room for record in await self.records.of(StoredTrace, where.since(when))}

    def _remembers(self, turn: Turn) -> bool:
        return self._choices.remembers(turn.room.server)
