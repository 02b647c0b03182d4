"""Making passages of a room's messages. Each is understandable by itself, and goes with all whose words it holds."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from textwrap import shorten

from bot.api import Event, Room, Scenes, Source, Stretch, Written, redact
from bot.knowledge.kinds import Passage
from bot.knowledge.reading import Unreadable, read
from bot.knowledge.reading.sections import is_question
from bot.knowledge.words import WORDS

QUESTION_LENGTH = 300  # as it is repeated beside a reply

_BY_A_BOT = ("embed", "panel")
_HEADING = re.compile(r"^#{1,3} ", re.MULTILINE)


async def admitted(scenes: Scenes, stretch: Stretch) -> dict[str, Event]:
    """By id, those of its messages, and of the ones that they reply to, which may be kept."""
    own = [one.event for one in (*stretch.messages, stretch.opener) if one]
    events = {one.id: one for one in (*(event.quote for event in own), *own) if one}
    # Other bots pass as they do when quoted: here it is a manager who shows us their words.
    passed = await scenes.admission.sift(list(events.values()), in_scene=False, quoted=True)
    return {one.id: one for one in passed if _has_an_owner(one) and not scenes.retracted.is_deleted(one.id)}


def _has_an_owner(event: Event) -> bool:
    """Not so our own posts, nor a proxy's repost, whose writer is unknown and may have opted out."""
    return event.author.is_other_bot if event.author.is_bot else not event.author.is_repost


@dataclass
class Excerpting:
    room: Room
    stretch: Stretch
    admitted: Mapping[str, Event]
    link_to: Callable[[Room, str], str]
    only_pins: bool = False

    def __post_init__(self) -> None:
        written = [one for one in (*self.stretch.messages, self.stretch.opener) if one]
        self._official = {one.event.id for one in written if one.is_official}
        self._edited_at = {one.event.id: one.edited_at for one in written}
        self._opener = self.admitted.get(self.stretch.opener.event.id) if self.stretch.opener else None

    def passages(self) -> Iterator[tuple[Event, Passage]]:
        """The first message of a stretch that is not whole only leads up to the second."""
        messages, opener = self.stretch.messages, self.stretch.opener
        if opener and opener.event.room.id == self.room.id and not self.only_pins:
            yield from self._of(opener, None)
            messages = [one for one in messages if one.event.id != opener.event.id]
        for index in range(0 if self.stretch.is_whole else 1, len(messages)):
            yield from self._of(messages[index], messages[index - 1] if index and not self.only_pins else None)

    def _of(self, message: Written, previous: Written | None) -> Iterator[tuple[Event, Passage]]:
        if not (event := self.admitted.get(message.event.id)) or not (text := self._words(event)):
            return
        if event.id not in self._official and is_question(text) and not self.only_pins:
            return  # it would be the best match for whoever asks the same, and tell them nothing
        question = self._question(event, previous)
        if question and self._outranks(event, question) and self._edited_at.get(question.id, 0) > event.at:
            question = None  # or a "yes" would vouch for whatever the member has made of it since
        quoted = shorten(self._words(question), QUESTION_LENGTH, placeholder="…") if question else ""
        # A thread's title is the words of whoever began it.
        title = (redact(self.room.name),) if self._opener else ()
        asked: tuple[str, ...] = ()
        # Only in a forum is that sure to be the first message's author.
        if self._outranks(event, self._opener if self._opener and self._opener.room.id == self.room.id else None):
            asked, title = title, ()
        if quoted and self._outranks(event, question):
            asked, quoted = (*asked, quoted), ""
        authors = {one.id: one.author.id for one in (event, question, self._opener) if one}
        for section in _sections(text):
            passage = replace(
                section,
                text=WORDS.say("sources.reply", question=quoted, reply=section.text) if quoted else section.text,
                asked=asked,
                headings=(*title, *section.headings),
                link=self.link_to(event.room, event.id),
                standing="document" if event.id in self._official else "member",
                author=event.author.id,
                sources=tuple(map(Source._make, authors.items())),
            )
            yield event, passage

    def _outranks(self, event: Event, other: Event | None) -> bool:
        """Whether it is the staff's, and the other is not known to be."""
        return event.id in self._official and not (other and other.id in self._official)

    def _question(self, event: Event, previous: Written | None) -> Event | None:
        """What it replies to; or else a question just above it; or else what began its thread."""
        if event.reply_to and event.reply_to in self.admitted:
            return self.admitted[event.reply_to]
        above = self.admitted.get(previous.event.id) if previous and not event.reply_to else None
        if above and is_question(self._words(above)):
            return above
        return self._opener if self._opener and self._opener.id != event.id else None

    def _words(self, event: Event) -> str:
        """Masked here, so that what one person calls a password alters nobody else's words."""
        is_official = event.id in self._official
        kinds = (*_BY_A_BOT, "forwarded message") if is_official else _BY_A_BOT
        # Where anybody may write, a bot's plain text may be a member's, passed on by a bridge or a proxy.
        own = event.text if is_official or not event.author.is_bot else ""
        text = "\n".join([own, *(one.text for one in event.shown if one.kind in kinds)]).strip()
        return redact(text) if any(map(str.isalnum, text)) else ""


def _sections(text: str) -> list[Passage]:
    if _HEADING.search(text):
        with suppress(Unreadable):  # as when it is all headings
            return read("message.md", text.encode(errors="replace")).manuscripts[0].sections
    return [Passage(text=text)]
