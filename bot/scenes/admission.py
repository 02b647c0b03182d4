"""The one filter on what personas may see: live events, refills, quotes, history and imports alike."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from bot.events import DICE, Event, Shown
from bot.scenes.access import Access
from bot.store import Choices, Database
from bot.store.posts import Posts
from bot.text.asides import without_asides

Namer = Callable[[Event], str | None]
"""Gives the character that a member was playing when they wrote this, if any. It must not wait."""


class Admission:
    def __init__(self, database: Database, choices: Choices, access: Access, namers: Sequence[Namer] = ()) -> None:
        self.posts = Posts(database)
        self._choices = choices
        self.access = access
        self._namers = namers

    def admits(self, event: Event) -> bool:
        """Enough for a live event, which nobody can have hidden yet."""
        if event.author.persona:
            return True
        return (self.access.hears(event.author) or self._is_watched(event)) and not _is_aside(event)

    def as_seen(self, event: Event) -> Event:
        """An admitted event without its asides, and under the name that its author was playing."""
        author = event.author
        if author.persona:
            return event
        if (text := without_asides(event.text) or "") != event.text:
            event = _cut_to(event, text)
        for namer in () if author.is_bot or author.character else self._namers:
            if name := namer(event):
                return replace(event, author=replace(author, character=name, is_playing=True))
        return event

    def why_unanswered(self, event: Event) -> str | None:
        """Why nobody may answer an admitted event, if so."""
        if event.author.is_other_bot and not self.access.hears(event.author):
            return "personas read this bot's messages, but never reply to them"
        return self.access.refusal(event.author, event.room)

    def may_quote(self, event: Event) -> bool:
        """A member who replies to another bot shows us its message. Not so our notices, which may quote anybody."""
        is_another_bots = event.author.is_other_bot and not self.access.shuts_out(event.author)
        return self.admits(event) or (is_another_bots and not _is_aside(event))

    async def sift(self, events: Sequence[Event], *, in_scene: bool = True, quoted: bool = False) -> list[Event]:
        """Those of one room's earlier events that may be seen, with our own posts put down to their personas."""
        if not events:
            return []
        hidden = await self.posts.hidden_among([event.id for event in events])
        began = in_scene and self._choices.own(events[0].room.server, events[0].room.id).scene_began
        visible = [event for event in events if event.id not in hidden and not (began and event.at < began)]
        admits = self.may_quote if quoted else self.admits
        passed = (event for event in await self.attribute(visible) if admits(event) and not self.access.erased(event))
        return [self.as_seen(event) for event in passed]

    async def attribute(self, events: Sequence[Event]) -> list[Event]:
        """Mark which persona wrote each of our own posts, in answer to what, whose words it repeats, and its dice."""
        ids = [event.id for event in events if event.author.is_bot]
        posts = {post.id: post for post in await self.posts.with_ids(ids)} if ids else {}
        dice = await self.posts.dice_of(posts) if posts else {}
        return [
            replace(
                event,
                author=replace(event.author, persona=post.persona),
                reply_to=post.reply_to,
                echoes=post.echoes,
                shown=(Shown(DICE, dice[post.id]),) if post.id in dice else event.shown,
            )
            if (post := posts.get(event.id))
            else event
            for event in events
        ]

    async def hide(self, server: str, event_ids: Collection[str]) -> None:
        """With the cast's answers to them, which may well repeat them."""
        await self.posts.hide(server, event_ids)

    def _is_watched(self, event: Event) -> bool:
        """Whether it is by a bot that a manager lets the cast see."""
        author = event.author
        is_chosen = author.is_other_bot and self._choices.at(event.room).bots.get(author.id, False)
        return is_chosen and not self.access.shuts_out(author)


def _is_aside(event: Event) -> bool:
    return without_asides(event.text) is None


def _cut_to(event: Event, text: str) -> Event:
    """What came of an aside goes with it. A preview does not say which link it is of."""
    has_lost_a_link = text.count("://") < event.text.count("://")
    return replace(
        event,
        text=text,
        pinged=tuple(name for name in event.pinged if f"@{name}" in text),
        shown=tuple(one for one in event.shown if not (has_lost_a_link and one.kind in ("link preview", "embed"))),
    )
