"""Changing what a persona has posted: in the venue, in the window and in its memory."""

from dataclasses import dataclass, replace

from bot.events import Event, Room
from bot.notifications import Notifier
from bot.personas import Casts
from bot.scenes import Afterwork, Journal, Scenes
from bot.speech.dice import small_print
from bot.turns.notifications import Erased
from bot.venue import Face, FindsMessages, Post, Venue
from bot.wording import WordedError


@dataclass
class Amending:
    """Rewrites or removes a persona's post, together with what is remembered of it.

    It asks for nobody's rights. Each method may raise VenueError, or a WordedError that tells a member why not.

    Get a post with `hearth.amending.post`, and change it with `amend`. Older posts need a venue that FindsMessages.
    """

    venue: Venue
    casts: Casts
    scenes: Scenes
    journal: Journal
    afterwork: Afterwork
    notifier: Notifier

    async def post(self, room: Room, post_id: str) -> Event:
        """A persona's finished post as it stands, even one that is kept out of prompts."""
        await self.afterwork.store_waiting()
        if not await self.journal.reply_with(room, post_id) or not (post := await self._find(room, post_id)):
            raise WordedError.because("conversation.not_a_post")
        return post

    async def amend(self, post: Event, text: str, note: str = "") -> Event:
        """Return the post with this text. The note takes the place of its small print, but for its dice."""
        room, note = post.room, small_print(post.rolls, note)
        if not 0 < len(text := text.strip()) <= (most := self.venue.max_length - len(note)):
            raise WordedError.because("conversation.bad_post_length", most=most)
        reply = await self.journal.reply_with(room, post.id)
        others = [await self._find(room, key) for key in (reply.posts if reply else ()) if key != post.id]
        name = next((one.name for one in self.casts.of(room.server) if one.id == post.author.persona), post.author.name)
        await self.venue.edit(room, post.id, Post(text=text, face=Face(name), footnote=note, reply_to=self._link(post)))
        await self.scenes.update(new := replace(post, text=text))
        await self.journal.amend(new, [one for one in others if one])
        self.notifier.publish(Erased(events=(post.id,)))
        return new

    async def _find(self, room: Room, post_id: str) -> Event | None:
        if post := self.scenes[room.id].find(post_id):
            return post
        found = await self.venue.message(room, post_id) if isinstance(self.venue, FindsMessages) else None
        return (await self.scenes.admission.attribute([found]))[0] if found else None

    def _link(self, post: Event) -> str | None:
        """What it answers, unless that is known to be right above the reply."""
        earlier = self.scenes[post.room.id].before([post])
        above = next((one.id for one in reversed(earlier) if not one.author.persona), None)
        return None if post.reply_to in (above, post.id) else post.reply_to
