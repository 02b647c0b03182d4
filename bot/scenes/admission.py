"""The one filter on what personas may see: live events, refills, quotes, history and imports alike."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.events import Event
from bot.scenes.access import Access
from bot.store import Choices, Database
from bot.store.posts import Posts

OUT_OF_CHARACTER = ("//", "((")


class Admission:
    def __init__(self, database: Database, choices: Choices, access: Access) -> None:
        self.posts = Posts(database)
        self._choices = choices
        self.access = access

    def admits(self, event: Event) -> bool:
        """Enough for a live event, which nobody can have hidden yet."""
        if event.author.persona:
            return True
        return self.access.hears(event.author) and not _is_aside(event)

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
        return [event for event in await self.attribute(visible) if admits(event) and not self.access.erased(event)]

    async def attribute(self, events: Sequence[Event]) -> list[Event]:
        """Mark which persona wrote each of our own posts, in answer to what, and whose words it repeats."""
        ids = [event.id for event in events if event.author.is_bot]
        posts = {post.id: post for post in await self.posts.with_ids(ids)} if ids else {}
        return [
            replace(
                event, author=replace(event.author, persona=post.persona), reply_to=post.reply_to, echoes=post.echoes
            )
            if (post := posts.get(event.id))
            else event
            for event in events
        ]

    async def hide(self, server: str, event_ids: Collection[str]) -> None:
        """With the cast's answers to them, which may well repeat them."""
        await self.posts.hide(server, event_ids)


def _is_aside(event: Event) -> bool:
    return event.text.lstrip().startswith(OUT_OF_CHARACTER)
