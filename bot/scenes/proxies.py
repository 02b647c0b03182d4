"""Proxy bots, such as PluralKit, repost a person's message under a character's name and then delete the original."""

from collections import deque
from dataclasses import replace
from itertools import takewhile

from cachetools import LRUCache

from bot.events import Event
from bot.personas import MAX_ROOMS

MATCH_SECONDS = 10
HOLD_SECONDS = 2  # for the repost to arrive
LONGEST_TAGS = 40  # that an original may have around its text, such as "k:" or brackets
REMEMBERED = 2000


class Proxies:
    def __init__(self) -> None:
        # Kept apart from the windows, since an original may be hidden, or deleted before its repost comes.
        self._latest: deque[Event] = deque(maxlen=REMEMBERED)
        self._users: LRUCache[tuple[str, str], bool] = LRUCache(MAX_ROOMS)

    def unmask(self, event: Event) -> tuple[Event, Event | None]:
        """For a repost, return it under the account that wrote it, and the original. Anything else comes back as is."""
        author = event.author
        if not author.character:
            if not author.is_bot:
                self._latest.append(event)
                while event.at - self._latest[0].at > MATCH_SECONDS:
                    self._latest.popleft()
            return event, None
        recent = takewhile(lambda one: event.at - one.at <= MATCH_SECONDS, reversed(self._latest))
        # The shortest has the least besides the repost's text: "hi" is in "k: hi", but also in "is this right?".
        original = min((one for one in recent if _is_reposted(one, event)), key=lambda one: len(one.text), default=None)
        if not original:
            return event, None
        self._latest.remove(original)
        self._users[event.room.server, original.author.id] = True
        author = replace(original.author, character=author.character)
        text = _bare(event.text) if original.reply_to else event.text
        return replace(event, author=author, text=text, reply_to=original.reply_to, quote=original.quote), original

    def hold(self, event: Event) -> float:
        """How long to wait before answering: only for somebody who has been seen to use a proxy."""
        is_user = not event.author.character and (event.room.server, event.author.id) in self._users
        return HOLD_SECONDS if is_user else 0


def _is_reposted(original: Event, repost: Event) -> bool:
    text = _bare(repost.text) if original.reply_to else repost.text
    has_same_content = text in original.text if text else bool(original.attachments and repost.attachments)
    return original.room.id == repost.room.id and has_same_content and len(original.text) - len(text) <= LONGEST_TAGS


def _bare(text: str) -> str:
    """Without the quote that stands in for a reply, which a webhook cannot make."""
    lines = text.split("\n")
    while len(lines) > 1 and lines[0].startswith("> "):
        del lines[0]
    return "\n".join(lines)
